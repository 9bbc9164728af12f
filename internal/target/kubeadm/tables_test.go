package kubeadm_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestEveryKeyResolves(t *testing.T) {
	if names := kubeadm.Unresolved(); names != nil {
		t.Errorf("the tables name %v", names)
	}
}

func TestEveryRuleFires(t *testing.T) {
	t.Run("values", func(t *testing.T) { testkit.EveryRowFires(t, kubeadm.ValueRules) })
	t.Run("phases", func(t *testing.T) { testkit.EveryItemFires(t, kubeadm.AppliedBy) })
	t.Run("roles", func(t *testing.T) { testkit.EveryItemFires(t, kubeadm.RoleInputs) })
}
