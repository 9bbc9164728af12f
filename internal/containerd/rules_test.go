package containerd_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestEveryRuleFires(t *testing.T) {
	t.Run("releases", func(t *testing.T) { testkit.EveryItemFires(t, containerd.IgnoredKeys) })
	testkit.EveryRowFires(t, containerd.ValueRules)
	testkit.EveryItemFires(t, containerd.Combinations)
}
