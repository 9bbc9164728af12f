package al2023

import (
	"math"
	"strconv"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// written is a number as nodeadm writes it. It decodes the kubelet's config and the OCI spec into float64s,
// and prints their shortest form (nodeadm/internal/util/merge.go).
func written(number value.Value) value.Value {
	f, err := strconv.ParseFloat(number.Text, 64)
	if number.Kind != value.Number || err != nil || math.Abs(f) < 1<<53 {
		return number
	}
	return value.Float(f)
}

// firstRounded finds a number in a tree that nodeadm would change.
func firstRounded(v value.Value) (number value.Value, found bool) {
	if v.Kind == value.Number {
		return v, !value.Equal(v, written(v))
	}
	for _, inner := range children(v) {
		if number, found = firstRounded(inner); found {
			return number, true
		}
	}
	return value.Value{}, false
}

func children(v value.Value) []value.Value {
	inner := append([]value.Value{}, v.Items...)
	for _, key := range v.Keys() {
		inner = append(inner, v.Fields[key])
	}
	return inner
}

// allWritten is a tree with each number as nodeadm writes it.
func allWritten(v value.Value) value.Value {
	v = v.Clone()
	for i, item := range v.Items {
		v.Items[i] = allWritten(item)
	}
	for key, field := range v.Fields {
		v.Fields[key] = allWritten(field)
	}
	return written(v)
}

const rounds = "nodeadm rounds large numbers, and would write %s as %s"

// checkNumbers reports the numbers of the NodeConfigs that do not reach the node as they are.
func (b *builder) checkNumbers() {
	for _, e := range b.Set.Under(specKey()...) {
		b.checkSpecNumber(e)
	}
	for _, e := range b.Set.Under(kubelet.Fields) {
		if !e.FromFlag && !e.IsRouted() {
			b.checkKubeletNumber(e)
		}
	}
}

func (b *builder) checkSpecNumber(e *setting.Entry) {
	number, found := firstRounded(e.Value)
	if !found {
		return
	}
	var refusals problem.List
	containerd.CheckSpec(value.Value{}.Replace(allWritten(e.Value), e.Key[len(specKey()):]...), e.At, &refusals)
	if refusals.Has(problem.ValueType, e.At) {
		e.Report(b.Problems, problem.RuntimeCombination, rounds+", with which the CRI plugin would fail to load. Use a number below 2^53.", number.Text, written(number).Text)
		return
	}
	e.Report(b.Problems, problem.Lost, rounds+". Use a number below 2^53.", number.Text, written(number).Text)
}

func (b *builder) checkKubeletNumber(e *setting.Entry) {
	number, found := firstRounded(e.Value)
	if _, isInteger := number.Int64(); !found || !isInteger { // the kubelet's own rules refuse a larger one
		return
	}
	if _, fits := written(number).Int64(); !fits {
		e.Report(b.Problems, problem.KubeletValue, rounds+", on which the kubelet exits. Use a number below 2^53.", number.Text, written(number).Text)
		return
	}
	e.Report(b.Problems, problem.Lost, rounds+". Use a number below 2^53.", number.Text, written(number).Text)
}
