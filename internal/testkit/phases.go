package testkit

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Snapshot is a digest of everything that v leads to, unexported fields included. Lists of problems
// are left out, since every phase adds to them.
func Snapshot[T any](v T) uint64 {
	s := snapshot{}
	total := s.sum(reflect.ValueOf(v))
	for _, sum := range s {
		total += sum
	}
	return total
}

var snapshotSeed = maphash.MakeSeed()

// snapshot has the digest of what each pointer leads to, so that the order of visits does not matter.
type snapshot map[pointer]uint64

type pointer struct {
	address uintptr
	to      reflect.Type
}

func (s snapshot) pair(a, b uint64) uint64 { return maphash.Comparable(snapshotSeed, [2]uint64{a, b}) }

func (s snapshot) sum(v reflect.Value) (sum uint64) {
	switch v.Kind() {
	case reflect.Invalid, reflect.Func:
		return 0
	case reflect.Pointer:
		if v.Type() == reflect.TypeFor[*problem.List]() {
			return 0
		}
		p := pointer{v.Pointer(), v.Type()}
		if _, known := s[p]; !known {
			s[p] = 0 // for a cycle
			s[p] = s.pair(uint64(p.address), s.sum(v.Elem()))
		}
		return uint64(p.address)
	case reflect.Interface:
		return s.sum(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			sum = s.pair(sum, s.sum(v.Field(i)))
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			sum = s.pair(sum, s.sum(v.Index(i)))
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			sum += s.pair(s.sum(key), s.sum(item))
		}
	case reflect.String:
		return maphash.String(snapshotSeed, v.String())
	case reflect.Int, reflect.Int32, reflect.Int64:
		return uint64(v.Int())
	case reflect.Uint8:
		return v.Uint()
	default:
		return maphash.String(snapshotSeed, fmt.Sprint(v))
	}
	return sum
}

// Leaves fails the test if a phase changes anything that v leads to.
func Leaves[T any](t testing.TB, phase string, v T, run func()) {
	t.Helper()
	before := Snapshot(v)
	run()
	if Snapshot(v) != before {
		t.Errorf("%s changed what an earlier phase made", phase)
	}
}

// watched is a reader whose lowering is watched.
type watched[L pipeline.Checker] struct {
	pipeline.Reader[L]
	t       testing.TB
	node    *node.Node
	sources uint64
}

func (w *watched[L]) sourcesNow() (sum uint64) {
	for _, rank := range []setting.Rank{setting.Baseline, setting.Existing, setting.Input} {
		for _, e := range w.node.Set.From(rank) {
			sum += Snapshot(e.Key) + Snapshot(e.Value)
		}
	}
	return sum
}

func (w *watched[L]) Read() {
	Leaves(w.t, "reading", w.node.Config, w.Reader.Read)
	w.sources = w.sourcesNow()
}

func (w *watched[L]) Lower() watchedCheck[L] {
	if w.sourcesNow() != w.sources {
		w.t.Error("the merge changed what was read")
	}
	checker := watchedCheck[L]{t: w.t}
	Leaves(w.t, "lowering", w.Reader, func() { checker.lowered = w.Reader.Lower() })
	return checker
}

type watchedCheck[L pipeline.Checker] struct {
	t       testing.TB
	lowered L
}

func (w watchedCheck[L]) Check() { Leaves(w.t, "checking", w.lowered, w.lowered.Check) }

// RunWatched is pipeline.Run. It fails the test if a phase changes what an earlier one made.
func RunWatched[L pipeline.Checker](t testing.TB, n *node.Node, r pipeline.Reader[L]) L {
	t.Helper()
	return pipeline.Run(n, &watched[L]{Reader: r, t: t, node: n}).lowered
}

// RendersTwice fails the test unless rendering changes nothing, and gives the same outputs again.
func RendersTwice(t testing.TB, checked pipeline.Checked) {
	t.Helper()
	var first value.Fields
	Leaves(t, "rendering", checked, func() { first = checked.Render() })
	if !value.Equal(value.MapOf(first), value.MapOf(checked.Render())) {
		t.Error("a second rendering differs")
	}
}
