package al2023

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var runtimeSpecShape = sync.OnceValue(func() *shape.Shape {
	s := shape.Parse("process/rlimits/[]/type string\nprocess/rlimits/[]/soft number\nprocess/rlimits/[]/hard number")
	for _, key := range strings.Fields(`ociVersion root hostname domainname mounts hooks annotations linux process/terminal process/consoleSize
		process/user process/args process/env process/cwd process/capabilities process/noNewPrivileges process/apparmorProfile
		process/oomScoreAdj process/scheduler process/selinuxLabel process/ioPriority process/execCPUAffinity`) {
		s.Add(strings.Split(key, "/"), "any")
	}
	return s
})

func (b *builder) readRuntimeSpec(c value.Cursor, rank setting.Rank, hcl bool) {
	if c.HasUnknown() && rank == setting.Existing { // it is worked out at boot
		b.Set.AddUnreadable(specKey()...)
		return
	}
	if c.HasUnknown() {
		b.Set.AddUnknown(specKey()...)
		b.Set.AddUnknown(unit.Rlimits)
	}
	shape.Walker{Problems: b.Problems, Unknown: "containerd would ignore it", HCL: hcl, Leaf: func(keys []string, known *shape.Shape, c value.Cursor) {
		if len(keys) == 0 {
			return
		}
		if strings.Join(keys, "/") == "process/rlimits" {
			b.readRlimits(c, rank)
			return
		}
		b.readSpecKey(keys, known, c, rank)
	}}.Walk(runtimeSpecShape(), c)
}

func (b *builder) readSpecKey(keys []string, known *shape.Shape, c value.Cursor, rank setting.Rank) {
	if known != nil { // any other has been reported
		containerd.CheckSpec(value.Value{}.Replace(c.Value, keys...), c.At(), b.Problems)
	}
	if rank == setting.Input {
		c.Value = withImageItems(keys, c.Value)
	}
	b.Set.Add(setting.Entry{Key: specKey(keys...), Value: c.Value, At: c.At(), Name: problem.At(append(key("base_runtime_spec"), keys...)...), Rank: rank})
}

func mount(destination, kind, source string, options ...string) value.Value {
	return value.MapOf(value.Fields{"destination": value.Str(destination), "type": value.Str(kind), "source": value.Str(source), "options": value.Strings(options...)})
}

func namespace(kind string) value.Value { return value.StringMap(map[string]string{"type": kind}) }

// imageLists are the lists of the image's spec that no container can do without. nodeadm lets any list
// replace the image's (nodeadm/internal/containerd/base_runtime_spec.go).
var imageLists = [...]struct {
	keys []string
	// identity is the key that tells one item from another.
	identity string
	items    []value.Value
}{
	{[]string{"mounts"}, "destination", []value.Value{
		mount("/dev", "tmpfs", "tmpfs", "nosuid", "strictatime", "mode=755", "size=65536k"),
		mount("/dev/mqueue", "mqueue", "mqueue", "nosuid", "noexec", "nodev"),
		mount("/dev/pts", "devpts", "devpts", "nosuid", "noexec", "newinstance", "ptmxmode=0666", "mode=0620", "gid=5"),
		mount("/proc", "proc", "proc", "nosuid", "noexec", "nodev"),
		mount("/sys", "sysfs", "sysfs", "nosuid", "noexec", "nodev", "ro"),
	}},
	{[]string{"linux", "namespaces"}, "type", []value.Value{
		namespace("ipc"), namespace("mount"), namespace("network"), namespace("pid"), namespace("uts"),
	}},
}

func specKey(keys ...string) setting.Key { return append(key("containerd.baseRuntimeSpec"), keys...) }

// lacking lists the image's items that a list has nothing in place of.
func lacking(list value.Value, identity string, own []value.Value) []value.Value {
	return slices.DeleteFunc(slices.Clone(own), func(item value.Value) bool {
		return slices.ContainsFunc(list.Items, func(other value.Value) bool { return path.Clean(other.Get(identity).Text) == item.Get(identity).Text })
	})
}

// withImageItems is the list that the node needs for one that the configuration gives.
func withImageItems(keys []string, list value.Value) value.Value {
	for _, own := range imageLists {
		if slices.Equal(keys, own.keys) && list.Kind == value.List && !list.HasUnknown() {
			list.Items = insertLacking(list.Items, lacking(list, own.identity, own.items), own.identity)
		}
	}
	return list
}

// insertLacking puts the image's items first, but a mount after one of the folder that it lies in, which would hide it.
func insertLacking(items, lacks []value.Value, identity string) []value.Value {
	items = slices.Clone(items)
	for _, own := range slices.Backward(lacks) {
		parent := slices.IndexFunc(items, func(item value.Value) bool {
			return path.Clean(item.Get(identity).Text) == path.Dir(own.Get(identity).Text) && path.IsAbs(own.Get(identity).Text)
		})
		items = slices.Insert(items, parent+1, own)
	}
	return items
}

// checkLists reports a list of the existing data that takes away what every container needs.
func (b *builder) checkLists() {
	if e := b.Set.Get(specKey("mounts")...); e != nil && e.Rank == setting.Existing {
		if lacks := containerd.LacksMounts(e.Value); len(lacks) > 0 {
			e.Report(b.Problems, problem.RuntimeCombination, "This list replaces the image's, so containers would have no %s, and none could start. Move it to al2023.base_runtime_spec, which keeps the image's mounts.", strings.Join(lacks, ", "))
		}
	}
	if e := b.Set.Get(specKey("linux", "namespaces")...); e != nil && e.Rank == setting.Existing && len(lacking(e.Value, "type", []value.Value{namespace("mount")})) > 0 {
		e.Report(b.Problems, problem.RuntimeCombination, "This list replaces the image's, so containers would have no mount namespace, and none could start. Move it to al2023.base_runtime_spec, which keeps the image's namespaces.")
	}
}
