package bottlerocket

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// requirement is a key that each entry of a table must have.
type requirement struct {
	// table is the path to the entries, and keys what each needs.
	table string
	keys  []string
	// otherwise says what becomes of an entry without one of them.
	otherwise string
	// excuses, if not nil, picks the entries that may do without.
	excuses func(b *builder, entry []string) bool
}

const doesNothing = "it would do nothing"

// defaultBootstrapImage: no earlier release has an image for a bootstrap container that names none
// (bottlerocket, sources/shared-defaults/aws-bootstrap-container.toml, which was written after 1.30).
const defaultBootstrapImage = "1.31.0"

var requirements = []requirement{
	// Fields that are no Option. The request is decoded before any default applies, so a built-in entry needs them too
	// (bottlerocket-settings-sdk: CredentialProvider, OciDefaultsResourceLimit and HugepageConfig).
	{table: "kubernetes/credential-providers", keys: []string{"enabled", "image-patterns"}, otherwise: stopsBoot},
	{table: "oci-defaults/resource-limits", keys: []string{"soft-limit", "hard-limit"}, otherwise: stopsBoot},
	{table: "kernel/hugepages/static", keys: []string{"count"}, otherwise: stopsBoot, excuses: named("essential")},

	// Fields that the entry's own service asks for (bottlerocket-core-kit: the main.rs of bootstrap-commands,
	// bootstrap-containers, host-containers, certdog and static-pods).
	{table: "bootstrap-commands", keys: []string{"mode"}, otherwise: doesNothing},
	{table: "bootstrap-containers", keys: []string{"mode"}, otherwise: doesNothing},
	{
		table: "bootstrap-containers", keys: []string{"source"}, otherwise: "it could not start: this release has no default image",
		excuses: func(b *builder, _ []string) bool { return !b.release.before(defaultBootstrapImage) },
	},
	{table: "host-containers", keys: []string{"source", "enabled"}, otherwise: doesNothing, excuses: named("admin", "control")},
	{table: "pki", keys: []string{"data"}, otherwise: doesNothing},
	{table: "kubernetes/static-pods", keys: []string{"enabled"}, otherwise: doesNothing},
	{
		table: "kubernetes/static-pods", keys: []string{"manifest"}, otherwise: "the service that writes static pods would fail",
		excuses: func(b *builder, entry []string) bool { return !b.valueOf(append(entry, "enabled")...).IsTrue() },
	},
}

func named(names ...string) func(*builder, []string) bool {
	return func(_ *builder, entry []string) bool { return slices.Contains(names, entry[len(entry)-1]) }
}

func (b *builder) checkRequirements() {
	for _, r := range requirements {
		table := strings.Split(r.table, "/")
		for _, id := range b.entriesOf(table) {
			b.checkRequirement(r, slices.Clip(slices.Concat(table, []string{id})))
		}
	}
}

// entriesOf lists the names in a table. An empty entry of the existing data sets nothing, and still reaches the node.
func (b *builder) entriesOf(table []string) []string {
	var ids []string
	for _, e := range b.Set.Under(keyOf(table...)...) {
		if len(e.Key) > len(table)+2 {
			ids = append(ids, e.Key[len(table)+1])
		}
	}
	for id, entry := range b.existing.Get(table...).Fields {
		if entry.Kind == value.Map && entry.IsEmpty() {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (b *builder) checkRequirement(r requirement, entry []string) {
	if r.excuses != nil && r.excuses(b, entry) {
		return
	}
	where := b.first(entry...)
	if len(b.Set.Under(keyOf(entry...)...)) == 0 && r.otherwise != doesNothing {
		where = value.Cursor{Value: b.existing, Path: b.existingAt}.Attr(entry...).At()
	}
	for _, key := range r.keys {
		if where != nil && b.valueOf(append(entry, key)...).IsNull() {
			b.reportMissing(where, entry[len(entry)-1], key, r.otherwise)
		}
	}
}

func (b *builder) reportMissing(where *problem.Path, id, key, otherwise string) {
	b.Problems.Add(problem.ValueMissing, where, "The entry %q needs %s too, or %s.", problem.Clip(id), key, otherwise)
}

// checkReservations judges one source's table, which becomes a kubelet field as a whole
// (KubernetesMemoryReservation, modeled-types/src/kubernetes.rs).
func (b *builder) checkReservations(table value.Cursor) {
	for numa, entry := range table.Pairs() {
		if entry.Kind == value.Map && isGiven(entry.Value) && entry.Get("enabled").IsNull() {
			b.reportMissing(entry.At(), numa, "enabled", stopsBoot)
		}
	}
}
