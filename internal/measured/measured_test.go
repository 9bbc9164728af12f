package measured_test

import (
	"maps"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
)

func TestColumnsReadBack(t *testing.T) {
	columns := []measured.Column{
		{"gone": "ga", "back": "alpha"},
		{"gone": "ga", "new": "alpha"},
		{"new": "beta", "back": "alpha"},
	}
	table := measured.Read(measured.Write("a gate; its stage", 29, columns))
	for i, want := range append(columns, columns[2]) { // one past the newest is like it
		if got := table.Column(29 + i); !maps.Equal(got, want) {
			t.Errorf("1.%d has %v, not %v", 29+i, got, want)
		}
	}
	for name, want := range map[string]measured.Span{"gone": {29, 30}, "new": {30, measured.Open}, "never": {}} {
		if got, ok := table.Span(name); got != want || ok == (name == "never") {
			t.Errorf("%s spans %v, not %v", name, got, want)
		}
	}
	if table.Newest != 31 {
		t.Errorf("the newest is %d", table.Newest)
	}
}
