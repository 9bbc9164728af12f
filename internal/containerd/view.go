package containerd

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// view is the config that containerd will run with, from every source.
type view struct {
	*Settings
	// set is the layers stacked, and base what lies under them. base is nil where that is the host's own config.
	set    *setting.Set
	layers []*setting.Set
	base   Config
	// own is the user's file that is the whole config, if there is one.
	own *file
	// mainOfInput is the main file, if a file or script block writes it. Unlike own, no import takes its place.
	mainOfInput *file
	// files are those that containerd reads, in its order: mainOfInput, if there is one, and every import.
	files []*file
	// edited is true if a command, or something that is not known yet, may change the result.
	edited bool
	// The files beside the main one: those that are merged over it, that replace its CRI tables, that nothing reads,
	// and that only a host's own config may import.
	imported                    []*file
	replacing, unread, doubtful []timeline.Change
}

// mayChange reports whether something that the plan cannot read may change any key of the view.
func (v *view) mayChange() bool { return v.edited || v.set.MaySet(Domain) }

// isWhole reports whether the view has every key, so that one which it lacks is not on the node.
func (v *view) isWhole() bool { return v.base != nil && !v.mayChange() }

// isHostsOwn reports whether a key that the view lacks has the value of a host that the user made.
func (v *view) isHostsOwn(slashed string) bool {
	return v.base == nil && !v.edited && !v.set.MaySet(KeyOf(slashed)...) && !v.MayChangeMore()
}

func (v *view) entry(slashed string) *setting.Entry { return v.get(KeyOf(slashed)) }

// get is nil for a key that containerd would ignore.
func (v *view) get(key setting.Key) *setting.Entry {
	if e := v.set.Get(key...); e != nil && (!e.Dormant || e.IsPending()) {
		return e
	}
	return nil
}

func (v *view) under(key setting.Key) []*setting.Entry {
	return slices.DeleteFunc(v.set.Under(key...), func(e *setting.Entry) bool { return e.Dormant && !e.IsPending() })
}

// value is what a key will be on the node. It is unknown if that cannot be told.
func (v *view) value(slashed string) value.Value { return v.valueAt(KeyOf(slashed)) }

func (v *view) valueAt(key setting.Key) value.Value {
	switch e := v.get(key); {
	case e != nil:
		return e.Value
	case v.base == nil || v.edited || v.set.MaySet(key...):
		return value.UnknownValue
	}
	return v.base[strings.Join(key[1:], "/")]
}

// failsOn is the check for what stops one major version of containerd, or nil if the node has the other.
func (s *Settings) failsOn(major int64) problem.Check {
	switch s.major() {
	case 0:
		return byVersion
	case major:
		return problem.RuntimeCombination
	}
	return nil
}

func (s *Settings) onMajor2() problem.Check { return s.failsOn(2) }

func (v *view) onMajor1() problem.Check {
	if v.usesVersion3() { // containerd 1 would not read that at all
		return nil
	}
	return v.failsOn(1)
}

func (v *view) usesVersion3() bool { return v.v3At != nil || (v.own != nil && v.own.declaresV3) }

// byHost is the check for what works only if a host that the user made has been prepared for it,
// and byImage for what only an image that is not the stock one has.
var (
	byHost  = problem.Doubt{Code: problem.KeyUnchecked}
	byImage = problem.Doubt{Code: problem.HostTrap}
)

// mayDefine reports whether a change to the config that cannot be read may add a handler or a snapshotter.
// One that only prints containerd's defaults, or edits them without the name, does not.
func (v *view) mayDefine(name string) bool {
	mayAdd := func(c timeline.Change) bool {
		if c.Command == nil {
			return shell.IsComputed(c.Content) || strings.Contains(c.Content, name)
		}
		if edit := c.Command.From; edit.Program() == "sed" {
			return slices.ContainsFunc(edit.Args(), func(arg string) bool { return strings.Contains(arg, name) })
		}
		return !c.Command.Fresh
	}
	changes := v.Timeline.Changes(append([]string{v.template, v.Image.RuntimeConfig}, importDirs...)...)
	return v.MayChangeMore() || v.Set.WaitsForApply(Domain) || v.Timeline.RunsBeforeKubelet(name, path.Dir(v.Image.RuntimeConfig)) || slices.ContainsFunc(changes, mayAdd)
}
