package bottlerocket_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/bottlerocket"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestEveryKeyResolves(t *testing.T) {
	if names := bottlerocket.Unresolved(); names != nil {
		t.Errorf("the tables name %v", names)
	}
}

func TestEveryRuleFires(t *testing.T) {
	testkit.EveryRowFires(t, bottlerocket.Grammars)
	testkit.EveryRowFires(t, bottlerocket.NameRules)
	testkit.EveryRowFires(t, bottlerocket.LaterChoices)
	testkit.EveryRowFires(t, bottlerocket.OptionMinors)
	testkit.EveryItemFires(t, bottlerocket.Requirements)
	testkit.EveryItemFires(t, bottlerocket.IdleRules)
}
