package setting

import (
	"cmp"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// InForce is a value that a program on the node runs with, whether a source gave it or not.
type InForce struct {
	// Name is the input that would set it.
	Name *problem.Path
	// Value is as far as it may be seen. It is unknown if the node works it out at boot.
	Value value.Value
	// Entry is nil for a default, and DefaultOf then says whose that is.
	Entry     *Entry
	DefaultOf string
}

// The owners of a default.
const (
	ImageDefault   = "image"
	KubeletDefault = "kubelet"
	// Unread is for a default that a part of the existing data which cannot be read may change.
	Unread = "existing_user_data"
)

// InForce describes an entry that holds.
func (e *Entry) InForce() InForce {
	shown := e.Shown()
	if e.Value.HasUnknown() || e.Value.ComesAtBoot() {
		shown = value.UnknownValue
	}
	return InForce{Name: e.Name, Value: shown, Entry: e}
}

// IsBefore reports whether s is an entry that was added before another. One that an input only implies comes last.
func (s InForce) IsBefore(other InForce) bool {
	if s.Entry == nil || other.Entry == nil {
		return s.Entry != nil
	}
	return cmp.Or(cmp.Compare(other.Entry.Rank, s.Entry.Rank), s.Entry.order-other.Entry.order) < 0
}
