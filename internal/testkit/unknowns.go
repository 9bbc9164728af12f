package testkit

import (
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Variant is a configuration in which some inputs are not known yet.
type Variant struct {
	Name   string
	Config value.Value
}

// place is one input of a configuration, given or absent.
type place struct {
	name  string
	given bool
	// hide returns the configuration with that input unknown. It leaves its argument alone.
	hide func(value.Value) value.Value
}

func hidden(value.Value) value.Value { return value.UnknownValue }

func (p place) inKey(key string) place {
	return place{key + "." + p.name, p.given, func(v value.Value) value.Value {
		if v.IsUnknown() {
			return v
		}
		return v.Replace(p.hide(v.Get(key)), key)
	}}
}

func (p place) inItem(i int) place {
	return place{strconv.Itoa(i) + "." + p.name, p.given, func(v value.Value) value.Value {
		if !v.IsUnknown() {
			v.Items = slices.Clone(v.Items)
			v.Items[i] = p.hide(v.Items[i])
		}
		return v
	}}
}

// valuePlaces lists a value, everything in it, and a further element that will turn out to be null.
func valuePlaces(v value.Value) []place {
	places := []place{{"", v.IsKnown(), hidden}}
	for _, key := range v.Keys() {
		for _, p := range valuePlaces(v.Fields[key]) {
			places = append(places, p.inKey(key))
		}
	}
	for i, item := range v.Items {
		for _, p := range valuePlaces(item) {
			places = append(places, p.inItem(i))
		}
	}
	if v.Kind == value.Map && !v.IsEmpty() {
		places = append(places, place{"", false, hidden}.inKey("k8s.io/no such key"))
	}
	if v.Kind == value.List && !v.IsEmpty() {
		places = append(places, place{"a further item", false, func(v value.Value) value.Value {
			v.Items = append(slices.Clip(v.Items), value.UnknownValue)
			return v
		}})
	}
	return places
}

// blockPlaces lists every input that a block has or could have. Hiding one inside an absent single
// block gives what the CLI sends for a dynamic block that turns out to be absent.
func blockPlaces(b schema.Block, v value.Value) []place {
	var places []place
	add := func(name string, inner ...place) {
		for _, p := range inner {
			places = append(places, p.inKey(name))
		}
	}
	for _, a := range b.Attrs {
		if !a.Output {
			add(a.Name, valuePlaces(v.Get(a.Name))...)
		}
	}
	for _, child := range b.Blocks {
		field := v.Get(child.Name)
		add(child.Name, place{"", field.IsKnown(), hidden})
		if !child.Repeat {
			add(child.Name, blockPlaces(child, field)...)
		}
		for i, item := range field.Items {
			for _, p := range blockPlaces(child, item) {
				add(child.Name, p.inItem(i))
			}
		}
	}
	return places
}

// Variants returns a configuration with each input unknown in turn, with all of them unknown, and with
// some seeded mixtures. Of the inputs that it lacks, it takes one in every, by the seed.
func Variants(b schema.Block, config value.Value, seed uint64, every int) []Variant {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // the same in every run
	places := blockPlaces(b, config)
	combine := func(name string, pick func(place) bool) Variant {
		v := Variant{Name: name, Config: config}
		for _, p := range places {
			if pick(p) {
				v.Config = p.hide(v.Config)
				v.Name += " " + p.name
			}
		}
		v.Name = problem.Clip(v.Name)
		return v
	}
	variants := []Variant{
		combine("all given:", func(p place) bool { return p.given }),
		combine("all absent:", func(p place) bool { return !p.given }),
	}
	for _, p := range places {
		if p.given || random.IntN(every) == 0 {
			variants = append(variants, Variant{p.name, p.hide(config)})
		}
	}
	for range 1 + 40/every {
		variants = append(variants, combine("a mixture:", func(p place) bool {
			if p.given {
				return random.IntN(8) == 0
			}
			return random.IntN(150) == 0
		}))
	}
	return variants
}

// HoldsWhileUnknown fails if a configuration that passes has a further problem while some of it is
// unknown, or an output that apply would then contradict.
func (s Suite) HoldsWhileUnknown(t testing.TB, config value.Value, variants []Variant) {
	t.Helper()
	final := s.Build(config)
	outputs := Outputs(t, final)
	for _, v := range variants {
		planned := s.Build(v.Config)
		for _, p := range planned.Problems {
			if !slices.ContainsFunc(final.Problems, func(q problem.Problem) bool { return q.Code == p.Code }) {
				t.Errorf("with %s unknown: %s", v.Name, p)
			}
		}
		for name, output := range planned.Outputs {
			if !allows(output, outputs.Get(name)) {
				t.Errorf("with %s unknown, %s is planned as %s, and is %s at apply", v.Name, name, output.Show(), outputs.Get(name).Show())
			}
		}
	}
}

// allows is the CLI's test of an applied value against the planned one.
func allows(planned, applied value.Value) bool {
	if planned.IsUnknown() {
		return true
	}
	if !planned.HasUnknown() {
		return value.Equal(planned, applied)
	}
	for key, field := range planned.Fields {
		if !allows(field, applied.Get(key)) {
			return false
		}
	}
	for key := range applied.Fields {
		if _, isPlanned := planned.Fields[key]; !isPlanned {
			return false
		}
	}
	return planned.Kind == applied.Kind && slices.EqualFunc(planned.Items, applied.Items, allows)
}

// RunUnknown takes every case that renders through HoldsWhileUnknown. NODECONFIG_ALL=1 tries every absent input,
// and -short only a quarter of the variants.
func (s Suite) RunUnknown(t *testing.T) {
	t.Helper()
	every := 10
	if os.Getenv("NODECONFIG_ALL") != "" {
		every = 1
	}
	for _, c := range s.Cases(t) {
		if c.Config.HasUnknown() || s.Build(c.Config).Outputs == nil {
			continue
		}
		t.Run(c.ID(), func(t *testing.T) {
			t.Parallel()
			variants := Variants(s.Block, c.Config, uint64(crc32.ChecksumIEEE([]byte(c.Name))), every)
			if testing.Short() {
				variants = slices.DeleteFunc(variants, func(v Variant) bool { return crc32.ChecksumIEEE([]byte(c.Name+v.Name))%4 != 0 })
			}
			s.HoldsWhileUnknown(t, c.Config, variants)
		})
	}
}
