package provider

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
)

func TestOpeningAStateAddsWhatItLacksAndKeepsTheRest(t *testing.T) {
	r := newRenderer(func() schema.Block { return nestedBlocks }, nil)
	for stored, want := range map[string]string{
		`{"outer":null}`: `{"findings":[],"outer":{"inner":{},"many":[]}}`,
		`{"findings":[1],"n":18446744073692774399,"outer":{"many":[{"a":["x"]}]}}`: `{"findings":[1],"n":18446744073692774399,"outer":{"inner":{},"many":[{"a":["x"],"inner":{}}]}}`,
	} {
		state, diagnostics := openState(r, 0, &tfprotov6.RawState{JSON: []byte(stored)})
		if diagnostics != nil {
			t.Fatalf("%s: %s", stored, diagnostics[0].Detail)
		}
		if string(state.JSON) != want {
			t.Errorf("%s opens as %s, not %s", stored, state.JSON, want)
		}
	}
}

func TestANewerOrDamagedStateIsRefused(t *testing.T) {
	r := newRenderer(func() schema.Block { return nestedBlocks }, nil)
	for _, c := range []struct {
		version         int64
		stored, summary string
	}{
		{stateVersion + 1, `{}`, "State from a newer provider"},
		{0, `{"outer":{"many":"text"}}`, "Unreadable state"},
	} {
		state, diagnostics := openState(r, c.version, &tfprotov6.RawState{JSON: []byte(c.stored)})
		if state != nil || len(diagnostics) != 1 || diagnostics[0].Summary != c.summary {
			t.Errorf("version %d of %s is not refused with %q", c.version, c.stored, c.summary)
		}
	}
}
