package containerd

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// faultOn is why a release cannot parse a text, or nil. Each has the go-toml of its go.mod:
// 1.9 in containerd 1, 2.2 in containerd 2.2, and from containerd 2.4 one that takes TOML 1.1.
func faultOn(r Release, text string, firstLine int) *problem.Syntax {
	if r.Major == 1 {
		_, fault := toml.ParseAsGoTOML1(text, firstLine)
		return fault
	}
	if _, fault := toml.Parse(text, firstLine); fault != nil || r.Minor >= V24.Minor {
		return fault
	}
	return toml.FaultIn10(text, firstLine, true)
}

// parseFile reads a text that reaches containerd as it is. The node may have a release that takes what is no TOML.
func (s *Settings) parseFile(text string, firstLine int) (value.Value, *problem.Syntax) {
	doc, fault := toml.Parse(text, firstLine)
	if fault != nil && !fault.TooLarge && s.major() != 2 {
		if doc, other := toml.ParseAsGoTOML1(text, firstLine); other == nil {
			return doc, nil
		}
	}
	return doc, fault
}

// checkSyntax judges a file that reaches containerd as it is. result says what then happens.
func (s *Settings) checkSyntax(text string, at *problem.Path, firstLine int, result string) {
	releases := (&view{Settings: s}).releases()
	faults := map[Release]*problem.Syntax{}
	for _, r := range releases {
		faults[r] = faultOn(r, text, firstLine)
	}
	parses := func(r Release) bool { return faults[r] == nil }
	for _, r := range releases {
		fault := faults[r]
		if fault == nil {
			continue
		}
		if slices.ContainsFunc(releases, parses) {
			s.Problems.Add(byVersion, at.Line(fault.Line), "containerd %s %s. %s, or set runtime.containerd_version if the node has another.", r, result, fault.Message)
		} else {
			s.Problems.Add(problem.RuntimeCombination, at.Line(fault.Line), "containerd %s %s. %s.", r, result, fault.Message)
		}
		return
	}
}
