package provider

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// nestedBlocks has a single block inside a single one, and another inside a repeated one.
var nestedBlocks = func() schema.Block {
	attrs := []schema.Attr{schema.Texts("a", "", "")}
	inner := schema.Block{Name: "inner", Attrs: attrs}
	many := schema.Block{Name: "many", Repeat: true, Attrs: attrs, Blocks: []schema.Block{inner}}
	return schema.Block{Blocks: []schema.Block{{Name: "outer", Attrs: attrs, Blocks: []schema.Block{inner, many}}}}
}()

func TestOnlyABlockThatSetsNothingIsDropped(t *testing.T) {
	for given, want := range map[string]string{
		"{outer: {inner: {}, many: []}}":        "{}",
		"{outer: {inner: {a: [x]}}}":            "{outer: {inner: {a: [x]}}}",
		"{outer: {a: [], inner: {}}}":           "{outer: {a: []}}",
		"{outer: {many: [{inner: {}}]}}":        "{outer: {many: [{}]}}",
		"{outer: {inner: {a: (unknown)}}}":      "{outer: {inner: {a: (unknown)}}}",
		"{outer: {inner: {}, many: (unknown)}}": "{outer: {many: (unknown)}}",
		"{outer: (unknown)}":                    "{outer: (unknown)}",
	} {
		config := testkit.Config(t, nestedBlocks, given)
		dropEmptyBlocks(nestedBlocks, config)
		if !value.Equal(config, testkit.Config(t, nestedBlocks, want)) {
			t.Errorf("%s gives %s, not %s", given, config.JSON(), want)
		}
	}
}
