package al2023_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/al2023"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestEveryKeyResolves(t *testing.T) {
	if names := al2023.Unresolved(); names != nil {
		t.Errorf("the tables name %v", names)
	}
}

func TestEveryRuleFires(t *testing.T) {
	testkit.EveryRowFires(t, al2023.KeyRules)
}
