package kubelet

import (
	"maps"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Profile is what a target does to the kubelet before any user's setting, and how it can pass settings on.
type Profile struct {
	// Base is the target's own configuration, over upstream's defaults.
	Base Values
	// ManagedFields and ManagedFlags have the reason why a setting must be left to the node's bootstrap.
	ManagedFields map[*Field]string
	ManagedFlags  map[string]string
	// OwnFlags are the fields that the target gives as flags, which beat any file. Another such flag takes the place of the target's.
	OwnFlags []*Field
	// KeepsSpaces marks a target that hands each flag to the kubelet as one word, whatever is in it.
	KeepsSpaces bool
	// NoConfig and NoFlags mark a target that lacks that way to the kubelet.
	NoConfig, NoFlags bool
	// NoGates marks a target that cannot set feature gates.
	NoGates bool
	// SignsInByIAM marks a node that has no client certificate, and whose cluster would give it none.
	SignsInByIAM bool
	// FlagsFirst marks a target that overwrites parts of the config file.
	FlagsFirst bool
	// MainFile marks a target that patches the main file, where a partial evictionHard drops the
	// other signals and an empty list is lost.
	MainFile bool
	// DropIn marks a target that puts the config into --config-dir.
	DropIn bool
	// HasNoMainFile marks one of those that gives the kubelet no --config.
	HasNoMainFile bool
	// ExistingIsMain marks one of those whose existing data has its settings in the main file.
	ExistingIsMain bool
	// JoinsTaints marks a node that adds the new taints to its own as the kubelet starts.
	JoinsTaints bool
	// StandardFlags has the value that the bootstrap gives a managed flag anyway.
	StandardFlags map[string]string
	// ReservedElsewhere ends the advice to set a reservation, where a party wants to know of it.
	ReservedElsewhere string
	// ReservesByInstance marks a target whose reserved memory ignores the user's pod limit.
	ReservesByInstance bool
	Windows, CgroupV1  bool
}

// Values gives some fields a value each.
type Values map[*Field]value.Value

// ByInstance stands for a default that the node works out at boot.
var ByInstance = value.UnknownValue

// With returns a copy with other values laid over it.
func (v Values) With(others ...Values) Values {
	all := Values{}
	maps.Copy(all, v)
	for _, other := range others {
		maps.Copy(all, other)
	}
	return all
}

// At is the value for a key of the merge, which may be that of one element of a map.
func (v Values) At(e *setting.Entry) value.Value {
	f := FieldOf(e)
	if f == nil {
		return value.Value{}
	}
	return v[f].Get(e.Key[len(f.key):]...)
}

// Tree is the values as a config file has them.
func (v Values) Tree() value.Value {
	tree := value.MapOf(nil)
	for f, leaf := range v {
		tree.Put(leaf.Clone(), f.Keys()...)
	}
	return tree
}
