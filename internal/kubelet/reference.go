package kubelet

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed meanings.tsv
var meaningTable string

var meanings = func() map[*Field]string {
	byField := map[*Field]string{}
	for line := range strings.Lines(meaningTable) {
		if path, meaning, isRow := strings.Cut(strings.TrimSpace(line), "\t"); isRow {
			byField[Lookup(path)] = meaning
		}
	}
	return byField
}()

// Doc is the field's description in the schema. The reference pages add Takes, GateNeeded and each target's default,
// which would slow every start of the provider.
func (f *Field) Doc() string {
	doc := meanings[f] + " Upstream: `" + f.Path + "`"
	if f.Flag != nil {
		doc += ", `--" + f.Flag.Name + "`"
	}
	if f.Since > Oldest {
		doc += fmt.Sprintf(", from Kubernetes 1.%d", f.Since)
	}
	return doc + "."
}

// Takes says which values pass in one version. It is empty if the field's type says all.
func (f *Field) Takes(version Version) string {
	switch r, hasRule := f.rule(); {
	case hasRule:
		return r.takes(f, version)
	case f.Type == "duration":
		return "a duration"
	case f.Type == "quantity":
		return "a quantity such as `1Mi`"
	}
	return ""
}

// GateNeeded is the feature gate that must be turned on before the field can be set in one version, if there is one.
func (f *Field) GateNeeded(version Version) string {
	for _, g := range gated {
		if state := GateIn(g.gate, version); g.field == f && state != "" && !state.IsOn() {
			return g.gate
		}
	}
	return ""
}

// DefaultOn is what a node with a target's own settings has while the field is unset. It is null where that is the zero.
func (f *Field) DefaultOn(own Values, version Version) value.Value {
	if f == SerializeImagePulls { // the rules work this one out from maxParallelImagePulls
		return own[f].Or(value.Boolean(true))
	}
	return own[f].Or(f.DefaultIn(version))
}
