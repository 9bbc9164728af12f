package bottlerocket

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// alias is a key that the model takes under two names.
type alias struct{ table, key, other string }

// aliases are the model's serde aliases (bottlerocket-settings-sdk, settings-extensions/container-registry
// and container-runtime; bottlerocket, BootSettings in sources/models/src/lib.rs).
var aliases = []alias{
	{"boot", "init-parameters", "init"},
	{"boot", "kernel-parameters", "kernel"},
	{"container-registry", "credentials", "creds"},
	{"container-runtime", "concurrent-download-chunk-size", "concurrent-layer-fetch-buffer"},
}

// memoryPolicyAliases reach the kubelet in its own spelling (KubernetesMemoryManagerPolicy, modeled-types/src/kubernetes.rs).
var memoryPolicyAliases = value.Fields{"none": value.Str("None"), "static": value.Str("Static")}

const bothNames = "%s is another name for %s. With both, " + stopsBoot + ". Use one of them."

func withAliases(root *shape.Shape) *shape.Shape {
	for _, a := range aliases {
		root.Find(a.table).Children[a.other] = root.Find(a.table, a.key)
	}
	return root
}

// canonical gives a key the one name under which sources are merged.
func canonical(keys []string) []string {
	for _, a := range aliases {
		if at(keys, a.table, a.other) {
			return slices.Concat([]string{a.table, a.key}, keys[2:])
		}
	}
	return keys
}

// readSpellings notes the names that one source uses. The first source decides, since serde refuses a document with both.
func (b *builder) readSpellings(root value.Cursor) {
	for _, a := range aliases {
		usual, other := root.Attr(a.table, a.key), root.Attr(a.table, a.other)
		if isGiven(usual.Value) && isGiven(other.Value) {
			b.Problems.Add(problem.ValueInvalid, other.At(), bothNames, a.other, a.key)
			continue
		}
		if b.spellings[a] != "" {
			continue
		}
		switch {
		case usual.IsKnown():
			b.spellings[a] = a.key
		case other.IsKnown():
			b.spellings[a] = a.other
		}
	}
}

func isGiven(v value.Value) bool { return v.IsKnown() && !v.IsOnlyUnknown() }

// spelt returns a key of the merge as the document has it.
func (b *builder) spelt(keys []string) []string {
	for a, spelling := range b.spellings {
		if at(keys, a.table, a.key) {
			return slices.Concat([]string{a.table, spelling}, keys[2:])
		}
	}
	return keys
}

// checkTrustPolicy is for the one alias below a name that the user chooses, which has a row of its own
// (VerifierPluginConfig, settings-extensions/image-verifier-plugins).
func (b *builder) checkTrustPolicy(e *setting.Entry) {
	if b.beside(e, "trustpolicy").IsKnown() {
		e.Report(b.Problems, problem.ValueInvalid, bothNames, e.Leaf(), "trustpolicy")
	}
}
