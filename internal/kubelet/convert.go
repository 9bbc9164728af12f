package kubelet

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/cpuset"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var integerRanges = map[string][2]int64{
	"int32": {math.MinInt32, math.MaxInt32}, "uint32": {0, math.MaxUint32}, "int64": {math.MinInt64, math.MaxInt64},
}

func kindOf(typeName string) value.Kind {
	switch outer, _, _ := strings.Cut(typeName, ":"); outer {
	case "bool":
		return value.Bool
	case "string", "duration", "quantity":
		return value.String
	case "list":
		return value.List
	case "map", "struct":
		return value.Map
	}
	return value.Number
}

// convert checks a value against a type of field f, and returns it with upstream's keys.
// A wrong value comes back as given, for a user who has switched the check off.
func (s source) convert(f *Field, typeName string, c value.Cursor) value.Value {
	want := kindOf(typeName)
	if s.hcl || typeName == "quantity" {
		c = c.With(c.Convert(want))
	}
	if !s.is(f, c, want) {
		return c.Value
	}
	outer, inner, _ := strings.Cut(typeName, ":")
	out := value.Value{Kind: c.Kind, Text: c.Text}
	switch outer {
	case "list":
		for item := range c.Each() {
			out.Items = append(out.Items, s.convert(f, inner, item))
		}
	case "map":
		for k, item := range c.Pairs() {
			out.Put(s.convert(f, inner, item), k)
		}
	case "struct":
		for name, item := range c.Attrs() {
			if child := s.field(f, name, item); child != nil {
				out.Put(s.convert(child, child.Type, item), child.upstream())
			} else {
				out.Put(item.Value, name)
			}
		}
	case "duration":
		if _, err := time.ParseDuration(c.Text); err != nil {
			s.report(problem.KubeletValue, f, c, `%s is not a duration. Give a number and a unit from ns, us, ms, s, m and h, such as "90s" or "168h".`, c.Show())
		}
	case "quantity":
		if _, ok := ParseQuantity(c.Text); !ok {
			s.report(problem.KubeletValue, f, c, "%s %s", c.Show(), notQuantity)
		}
	case "int32", "uint32", "int64":
		limits := integerRanges[outer]
		if n, ok := c.Int64(); !ok || n < limits[0] || n > limits[1] {
			s.report(problem.KubeletValue, f, c, "%s is not a whole number that fits the kubelet's %s.", c.Show(), outer)
		}
	}
	return out
}

func (s source) is(f *Field, c value.Cursor, want value.Kind) bool {
	if c.IsKnown() && c.Kind != want {
		hint := ""
		if c.Convert(want).Kind == want && want == value.String {
			hint = " Put it in quotes."
		} else if c.Convert(want).Kind == want {
			hint = " Remove the quotes."
		}
		s.report(problem.ValueType, f, c, "The kubelet needs %s for %s, and this is %s.%s", want, f.Path, c.Kind, hint)
	}
	return c.Kind == want
}

const notQuantity = "is not a quantity. The suffixes are Ki, Mi, Gi, Ti and k, M, G, T, and m for thousandths; there is no MB, K or %."

// The parsers take time and memory in proportion to the numbers that they are given.
func longestNumber(text string) int {
	longest := 0
	for digits := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		longest = max(longest, len(digits))
	}
	return longest
}

// ParseQuantity reads a quantity such as 512Mi.
func ParseQuantity(text string) (resource.Quantity, bool) {
	exponent := strings.IndexAny(text, "eE")
	hasLongExponent := exponent >= 0 && longestNumber(text[exponent:]) > 2
	if len(text) > 64 || hasLongExponent {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}

func parseCPUs(text string) (cpuset.CPUSet, bool) {
	if len(text) > 4096 || longestNumber(text) > 4 {
		return cpuset.CPUSet{}, false
	}
	set, err := cpuset.Parse(text)
	return set, err == nil
}

// quantitiesAsText are the fields whose strings are quantities or percentages.
var quantitiesAsText = []*Field{ContainerLogMaxSize, EvictionHard, EvictionSoft, EvictionMinimumReclaim, KubeReserved, SystemReserved, QOSReserved}

// Same reports whether two values of the field, or of one key of it, mean the same.
func (f *Field) Same(a, b value.Value) bool {
	switch {
	case value.Equal(a, b):
		return true
	case a.Kind != b.Kind:
		return false
	case f.Type == "duration" || f == EvictionSoftGracePeriod:
		x, errX := time.ParseDuration(a.Text)
		y, errY := time.ParseDuration(b.Text)
		return errX == nil && errY == nil && x == y
	case f == ReservedSystemCPUs:
		x, okX := parseCPUs(a.Text)
		y, okY := parseCPUs(b.Text)
		return okX && okY && x.Equals(y)
	case f.Type == "list:string" && f != ClusterDNS:
		return slices.Equal(slices.Sorted(slices.Values(a.Texts())), slices.Sorted(slices.Values(b.Texts())))
	case f.Type == "list:struct":
		return slices.EqualFunc(a.Items, b.Items, func(x, y value.Value) bool { return value.Equal(plainStruct(x), plainStruct(y)) })
	case f.Type == "quantity" || slices.Contains(quantitiesAsText, f):
		return a.Kind == value.String && plainQuantity(a.Text) == plainQuantity(b.Text)
	}
	return false
}

// plainStruct leaves out the numbers that are zero, as they are when unset.
func plainStruct(v value.Value) value.Value {
	v = v.MapStrings(plainQuantity)
	maps.DeleteFunc(v.Fields, func(_ string, field value.Value) bool { return field.Kind == value.Number && field.Text == "0" })
	return v
}

// plainQuantity gives equal quantities and equal percentages one spelling.
func plainQuantity(text string) string {
	if p, ok := parsePercent(text); ok {
		if p == 100 && text == "100%" { // both switch a signal off
			p = 0
		}
		return value.Float(p).Text + "%"
	}
	if q, ok := ParseQuantity(text); ok {
		return resource.NewDecimalQuantity(*q.AsDec(), resource.DecimalExponent).String()
	}
	return text
}
