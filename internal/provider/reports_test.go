package provider

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestReportsAreNeverAPlansOnlyChange(t *testing.T) {
	block := schema.Block{Attrs: []schema.Attr{
		schema.Text("name", "", ""), schema.Text("rendered", "", ""), schema.Text("preview", "", ""), schema.Texts("findings", "", ""),
	}}
	parse := func(text string) value.Value { return testkit.Config(t, block, text) }
	prior := parse("{name: a, rendered: x, preview: old, findings: [old]}")
	for _, c := range []struct{ name, planned, held string }{
		{"nothing changes", "{name: a, rendered: x, preview: old, findings: [old]}", "{}"},
		{"only reports change", "{name: a, rendered: x, preview: new, findings: []}", "{preview: old, findings: [old]}"},
		{"an input changes", "{name: b, rendered: x, preview: new, findings: []}", "{}"},
		{"an output is corrected", "{name: a, rendered: z, preview: new, findings: []}", "{}"},
		{"an input may stay", "{name: (unknown), rendered: x, preview: old, findings: []}", "{findings: (unknown)}"},
	} {
		if got := value.MapOf(heldReports(prior, parse(c.planned))); !value.Equal(got, parse(c.held)) {
			t.Errorf("%s: the plan holds %s, not %s", c.name, got.JSON(), c.held)
		}
	}
}
