package containerd_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestEveryRuleFires(t *testing.T) {
	testkit.EveryRowFires(t, containerd.ValueRules)
	testkit.EveryItemFires(t, containerd.Combinations)
}
