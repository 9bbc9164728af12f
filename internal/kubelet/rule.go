package kubelet

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// rule is what a field's values must meet. The checks and the reference both come from it.
type rule struct {
	// judge gets one known value that a source gave: a field, or one key of a map.
	judge func(*checker, item)
	// takes says what passes, in Markdown. It is empty if the field's meaning has that.
	takes func(*Field, Version) string
}

// lister lists the choices or keys that a version has.
type lister func(Version) []string

func always(list ...string) lister { return func(Version) []string { return list } }

// shown leaves out the empty choice, which only stands for unset.
func (n lister) shown(version Version) []string {
	return slices.DeleteFunc(slices.Clone(n(version)), func(s string) bool { return s == "" })
}

func (n lister) markdown(version Version) string { return problem.Spans("or", n.shown(version)...) }

func described(takes string, judge func(*checker, item)) rule {
	return rule{judge, func(*Field, Version) string { return takes }}
}

func keyed(keys lister, judge func(*checker, item)) rule {
	return rule{judge, func(_ *Field, version Version) string { return "as keys, " + keys.markdown(version) }}
}

func each(element rule) rule {
	return rule{
		judge: func(c *checker, list item) {
			for _, v := range list.Items {
				if it := list; v.IsKnown() {
					it.Value = v
					element.judge(c, it)
				}
			}
		},
		takes: func(f *Field, version Version) string {
			if takes := element.takes(f, version); takes != "" {
				return "as items, " + takes
			}
			return ""
		},
	}
}

func between(low, high int64) rule {
	span := func(f *Field) string {
		show := func(n int64) string {
			if f.Type == "duration" {
				return time.Duration(n).String()
			}
			return strconv.FormatInt(n, 10)
		}
		switch {
		case high != noLimit:
			return fmt.Sprintf("from %s to %s", show(low), show(high))
		case low == 1 && f.Type == "duration":
			return "above zero"
		}
		return "at least " + show(low)
	}
	return rule{
		judge: func(c *checker, it item) {
			if n, ok := it.number(); ok && (n < low || n > high) {
				c.bad(it, "is out of range: %s must be %s.", it.name(), span(it.field))
			}
		},
		takes: func(f *Field, _ Version) string {
			if f.Type == "duration" {
				return "a duration, " + span(f)
			}
			return "a whole number, " + span(f)
		},
	}
}

func oneOf(choices ...string) rule { return oneOfIn(always(choices...)) }

func oneOfIn(choices lister) rule {
	return rule{
		judge: func(c *checker, it item) {
			if !slices.Contains(choices(c.Version), it.Text) {
				named := choices.shown(c.Version)
				c.badChoice(it, named, problem.OneOf(named...))
			}
		},
		takes: func(_ *Field, version Version) string { return choices.markdown(version) },
	}
}
