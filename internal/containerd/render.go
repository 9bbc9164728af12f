package containerd

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// NeedsV3 reports whether the config must be in schema version 3, on a target that takes only one.
func (s *Settings) NeedsV3() bool {
	if s.v3At != nil || s.v2At != nil {
		return s.v3At != nil
	}
	return s.major() == 2 || slices.ContainsFunc(s.Set.Pending(Domain), func(e *setting.Entry) bool { return criKeyOf(e.Key).majors() == "2" })
}

// Render returns the keys that the existing data lacks, in schema version 2 or 3.
func (s *Settings) Render(v3 bool) value.Value {
	return s.render(v3, func(string) bool { return true })
}

func (s *Settings) render(v3 bool, keep func(majors string) bool) value.Value {
	tree := value.MapOf(nil)
	for _, e := range s.Set.Pending(Domain) {
		keys, row := e.Key[1:], criKeyOf(e.Key)
		if !keep(row.majors()) {
			continue
		}
		if row != nil {
			plugin, path := grpcPlugin, keys[1:]
			if _, renamed := row.renamed(); v3 && renamed != nil {
				path = renamed
			}
			if v3 && row.plugin() != "" {
				plugin = row.plugin()
			}
			keys = append([]string{"plugins", plugin}, path...)
		}
		tree.Put(e.Value, keys...)
	}
	return tree
}
