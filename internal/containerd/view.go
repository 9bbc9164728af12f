package containerd

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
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
	// edited is true if a command, or something that is not known yet, may change the result.
	edited bool
	// The files beside the main one: those that are merged over it, that replace its CRI tables, that nothing reads,
	// and that only a host's own config may import.
	imported                    []*file
	replacing, unread, doubtful []node.Change
}

// isWhole reports whether the view has every key, so that one which it lacks is not on the node.
func (v *view) isWhole() bool { return v.base != nil && !v.edited && !v.set.MaySet(Domain) }

// isHostsOwn reports whether a key that the view lacks has the value of a host that the user made.
func (v *view) isHostsOwn(slashed string) bool {
	return v.base == nil && !v.edited && !v.set.MaySet(keyOf(slashed)...) && !v.MayChangeMore()
}

func (v *view) entry(slashed string) *setting.Entry { return v.get(keyOf(slashed)) }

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
func (v *view) value(slashed string) value.Value { return v.valueAt(keyOf(slashed)) }

func (v *view) valueAt(key setting.Key) value.Value {
	switch e := v.get(key); {
	case e != nil:
		return e.Value
	case v.base == nil || v.edited || v.set.MaySet(key...):
		return value.UnknownValue
	}
	return v.base[strings.Join(key[1:], "/")]
}

// onMajor2 is the code for what fails on containerd 2 alone, or nil if the node has containerd 1.
func (s *Settings) onMajor2() *problem.Code {
	return map[int64]*problem.Code{0: problem.RuntimeVersion, 2: problem.RuntimeCombination}[s.major()]
}

// onMajor1 is the code for what fails on containerd 1 alone, or nil if the node has containerd 2.
func (v *view) onMajor1() *problem.Code {
	if v.v3At != nil || v.own != nil && v.own.declaresV3 { // containerd 1 would not read that at all
		return nil
	}
	return map[int64]*problem.Code{0: problem.RuntimeVersion, 1: problem.RuntimeCombination}[v.major()]
}
