package setting_test

import (
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// BenchmarkOverrides merges labels that each conflict with the existing data, and each have an override.
func BenchmarkOverrides(b *testing.B) {
	for _, count := range []int{200, 2000} {
		var sources, overrides []string
		for i := range count {
			sources = append(sources, fmt.Sprintf("existing labels/l%d=old", i), fmt.Sprintf("input labels/l%d=new", i))
			overrides = append(overrides, fmt.Sprintf("labels.l%d", i))
		}
		policy := setting.Policy{Overrides: value.Cursor{Value: value.Strings(overrides...)}}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if problems := merge(policy, sources...).Problems.All(); len(problems) > 0 {
					b.Fatal(problems[0])
				}
			}
		})
	}
}
