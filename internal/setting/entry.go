// Package setting is the one merge. Every source is reduced to entries of key, value and origin;
// a Set finds the conflicts between them and says which entries still have to be rendered.
//
// An entry is certain to exist. An input that may still turn out to be null makes none: the Set only
// notes that its key is unknown. So a rule over entries reports nothing that apply could disprove.
package setting

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Rank is the kind of source that an entry came from.
type Rank uint8

// Baseline loses to the others without a conflict. Input beats Existing only by an override.
const (
	Baseline Rank = iota
	Existing
	Input
)

// Show says how much of a value may appear in previews and messages.
type Show uint8

// The zero Show hides the value, so that a new kind of setting cannot leak by default.
const (
	Masked Show = iota
	Plain
	Digest
	// Proxy is for a URL that may have a password in it, with any characters.
	Proxy
	// Whole is Digest in messages. A preview has all of it, since the user has said that it holds no secret.
	Whole
)

// Key identifies a setting, whichever source it came from. The first element is its domain.
type Key []string

// Entry is one source's value for one setting.
type Entry struct {
	Key   Key
	Value value.Value
	// At is where the value was written.
	At *problem.Path
	// Name is the input that stands for the setting, such as kubelet.max_pods for --max-pods.
	Name *problem.Path
	Rank Rank
	Show Show
	// Source names the typed input that gave it, where a rule has to tell that from a passthrough with the same setting.
	Source string
	// FromFlag marks a value that was given on a command line.
	FromFlag bool
	// Same compares two values of the setting. Nil means value.Equal.
	Same func(a, b value.Value) bool
	// Required marks a value that cannot be null, so that it makes an entry even while it is unknown.
	Required bool
	// Dormant marks a value that the existing data holds and does not apply. An equal input still has to be rendered.
	Dormant bool

	// repeatedAt is an input that has the same value as this entry of the existing data, or nil.
	repeatedAt *problem.Path

	order int
	state state
}

// state is what Resolve has found out about the entry that holds.
type state uint8

const (
	// undecided waits for apply, which may show that the existing data has the same value.
	undecided state = iota
	pending
	inPlace
	// routed reaches the node through an input of the party that starts it.
	routed
)

// IsPending reports whether the entry is certain to need rendering.
func (e *Entry) IsPending() bool { return e.state == pending }

// IsInPlace reports whether the node is certain to get the value with nothing rendered for it.
func (e *Entry) IsInPlace() bool { return e.state == inPlace || e.state == routed }

// IsRouted reports whether another party is to give the node the value, in place of the user data.
func (e *Entry) IsRouted() bool { return e.state == routed }

// Leaf is the last element of the key.
func (e *Entry) Leaf() string { return e.Key[len(e.Key)-1] }

// Cursor is the value at its origin.
func (e *Entry) Cursor() value.Cursor {
	c := value.Cursor{Value: e.Value, Path: e.At}
	c.Line = 0 // At has it
	return c
}

// Order is the entry's position among all entries added.
func (e *Entry) Order() int { return e.order }

// Shown is the value as far as it may be seen.
func (e *Entry) Shown() value.Value {
	switch e.Show {
	case Plain:
		return e.Value.WithoutCredentials()
	case Digest:
		return value.Str(e.digest())
	case Proxy:
		return e.Value.ProxyHost()
	case Whole:
		return e.Value
	default:
		return value.Str(value.Mask)
	}
}

func (e *Entry) digest() string {
	content := e.Value.Get("content").Or(e.Value).Text
	text := fmt.Sprintf("%d bytes, sha256 %x", len(content), sha256.Sum256([]byte(content)))
	for _, k := range e.Value.Keys() {
		if k != "content" {
			text = k + " " + e.Value.Fields[k].Text + ", " + text
		}
	}
	return text
}

// Text is the value for a message.
func (e *Entry) Text() string {
	switch e.Show {
	case Plain, Proxy:
		return problem.Clip(e.Shown().JSON())
	case Masked:
		return value.Mask
	default:
		return "(" + e.digest() + ")"
	}
}

// Origin is where the value was asked for: an input that repeats the existing data, or else At. It is nil for a nil entry.
func (e *Entry) Origin() *problem.Path {
	if e == nil {
		return nil
	}
	return cmp.Or(e.repeatedAt, e.At)
}

// Report adds a problem where the entry was written. A flaw of the existing data is lost to an input that repeats it too.
func (e *Entry) Report(problems *problem.List, check problem.Check, format string, args ...any) {
	at := e.At
	if _, isFlaw := check.(problem.Flaw); isFlaw {
		at = e.Origin()
	}
	problems.AddFor(check, at, e.Name, format, args...)
}

// Is reports whether v means the same as the entry's value.
func (e *Entry) Is(v value.Value) bool {
	return value.Equal(e.Value, v) || (e.Same != nil && e.Same(e.Value, v))
}

// differs is false while either value is unknown.
func (e *Entry) differs(other *Entry) bool {
	return !e.Value.HasUnknown() && !other.Value.HasUnknown() && !e.Is(other.Value)
}

// clears marks an empty map, which removes what lower layers put in that map.
func (e *Entry) clears() bool { return e.Value.Kind == value.Map && e.Value.IsEmpty() }

// Tree nests entries by their keys, less the first skip elements.
func Tree(entries []*Entry, skip int) value.Value {
	tree := value.MapOf(nil)
	for _, e := range entries {
		tree.Put(e.Value.Clone(), e.Key[skip:]...)
	}
	return tree
}

// Then returns the key with the steps of a path after it.
func (k Key) Then(path, separator string) Key {
	longer := make(Key, 0, len(k)+strings.Count(path, separator)+1)
	return slices.AppendSeq(append(longer, k...), strings.SplitSeq(path, separator))
}
