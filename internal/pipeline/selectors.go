package pipeline

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Selector is an input that picks which rules apply, such as the target. No rule ever sees one
// unknown: the configuration is checked with each value that it could take.
type Selector struct {
	Path []string
	// IsValid judges a known value, and reports one that is not.
	IsValid func(value.Cursor, *problem.List) bool
	// Choices has a value for each way in which the rules differ. The earlier selectors are known in config.
	Choices func(config value.Value) []value.Value
	// IsVersion marks the version of a program, or the build of an image. Its choices may depend only on the first selector.
	IsVersion bool
}

// OneOf is a selector with a fixed list of words.
func OneOf(path []string, words ...string) Selector {
	return Selector{
		Path: path,
		IsValid: func(c value.Cursor, problems *problem.List) bool {
			return c.OneOf(problem.ValueUnusable, problems, words...)
		},
		Choices: func(value.Value) []value.Value { return value.Strings(words...).Items },
	}
}

// OrNull adds null to the choices, for a selector that has no default among them.
func (s Selector) OrNull() Selector {
	choices := s.Choices
	s.Choices = func(config value.Value) []value.Value { return append(choices(config), value.Value{}) }
	return s
}

// Version selects by kubernetes_version.
var Version = Selector{
	Path:      []string{"kubernetes_version"},
	IsValid:   kubelet.IsVersion,
	IsVersion: true,
	Choices: func(value.Value) []value.Value {
		var versions []value.Value
		// One past the newest stands for all that come later.
		for minor := kubelet.Oldest; minor <= kubelet.Newest+1; minor++ {
			version := kubelet.Version{Minor: minor}.String()
			versions = append(versions, value.Str(version+".0"), value.Str(version))
		}
		return versions
	},
}

// ContainerdVersion selects by runtime.containerd_version.
var ContainerdVersion = Selector{
	Path:      []string{"runtime", "containerd_version"},
	IsValid:   containerd.IsRelease,
	IsVersion: true,
	// A minor release has every problem of its major version that does not ask for one.
	Choices: func(value.Value) []value.Value {
		return []value.Value{{}, value.Float(1.7), value.Float(2.2), value.Float(2.4)}
	},
}

// withoutInvalid makes each invalid selector unknown, so that the other problems are found beside it.
func (t Type) withoutInvalid(config value.Value, problems *problem.List) value.Value {
	for _, s := range t.Selectors {
		c := value.Cursor{Value: config}.Attr(s.Path...)
		if c.IsKnown() && !s.IsValid(c, problems) {
			config = config.Replace(value.UnknownValue, s.Path...)
		}
	}
	return config
}
