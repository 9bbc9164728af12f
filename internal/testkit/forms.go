package testkit

import (
	"hash/crc32"
	"slices"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Form is another way to give a configuration.
type Form struct {
	Name  string
	Build func(config value.Value) pipeline.Result
}

// Forms lists the ways to give a configuration as layers of settings.
func (s Suite) Forms() []Form {
	return []Form{
		{"one layer", func(config value.Value) pipeline.Result {
			return s.Build(value.MapOf(value.Fields{layer.Input: config}))
		}},
		{"layers and typed inputs", func(config value.Value) pipeline.Result {
			typed, layers := value.MapOf(nil), Apart(config)
			for i, one := range layers {
				if i%3 == 0 && one.Get(layer.Input).IsNull() {
					typed, layers[i] = Merge(typed, one), value.Value{}
				}
			}
			return s.Build(typed.Replace(value.ListOf(layers...), layer.Input))
		}},
	}
}

// Apart gives each input of a configuration a layer of its own.
func Apart(config value.Value) (layers []value.Value) {
	for _, key := range config.Keys() {
		layers = append(layers, value.MapOf(value.Fields{key: config.Fields[key]}))
	}
	return layers
}

// RunForms requires that every case has the same problems and outputs in each form, with unknown values too.
func (s Suite) RunForms(t *testing.T, forms ...Form) {
	t.Helper()
	every := uint32(12)
	if testing.Short() {
		every = 60
	}
	for _, c := range s.Cases(t) {
		t.Run(c.ID(), func(t *testing.T) {
			t.Parallel()
			variants := slices.DeleteFunc(Variants(s.Block, c.Config, 1, 50), func(v Variant) bool {
				return crc32.ChecksumIEEE([]byte(c.Name+v.Name))%every != 0 || v.Config.Get(layer.Input).HasUnknown() || v.Config.Get(layer.Unset).HasUnknown()
			})
			for _, v := range append(variants, Variant{"nothing", c.Config}) {
				want := s.Build(v.Config)
				for _, form := range forms {
					SameResult(t, "as "+form.Name+", with "+v.Name+" unknown", form.Build(v.Config), want)
				}
			}
		})
	}
}

// SameResult fails unless two results have the same problems and outputs.
func SameResult(t testing.TB, what string, got, want pipeline.Result) {
	t.Helper()
	same := func(a, b problem.Problem) bool { return a.Equal(b) && a.Warning == b.Warning }
	if !slices.EqualFunc(got.Problems, want.Problems, same) {
		t.Errorf("%s, the problems are\n%v\nand not\n%v", what, got.Problems, want.Problems)
		return
	}
	for name, output := range want.Outputs {
		if !value.Equal(got.Outputs[name], output) {
			t.Errorf("%s, %s is %s, and not %s", what, name, got.Outputs[name].Show(), output.Show())
		}
	}
}
