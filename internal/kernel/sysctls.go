package kernel

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Sysctls is the domain of kernel settings.
const Sysctls = "sysctls"

var sysctlName = regexp.MustCompile(`^[a-z][a-z0-9_]*([./][\w:@*-]+)+$`)

// Slashes stand for dots, unless a name has both: then they are the dots of an interface's name.
func dotted(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return strings.ReplaceAll(name, "/", ".")
}

// AddSysctl adds one kernel setting.
func AddSysctl(n *node.Node, name string, c value.Cursor, rank setting.Rank) {
	n.Set.Add(sysctlEntry(name, c, rank))
}

func sysctlEntry(name string, c value.Cursor, rank setting.Rank) setting.Entry {
	name = dotted(name)
	return setting.Entry{
		Key: setting.Key{Sysctls, name}, Value: c.Value, At: c.At(), Name: problem.At(Sysctls).Key(name), Rank: rank, Show: setting.Plain,
		Same: func(a, b value.Value) bool { return slices.Equal(strings.Fields(a.Text), strings.Fields(b.Text)) },
	}
}

// ReadSysctls reads the sysctls map.
func ReadSysctls(n *node.Node) {
	for name, c := range n.Pairs(n.Config.Attr(Sysctls), Sysctls) {
		if c.IsUnknown() {
			AddSysctl(n, name, c, setting.Input)
			continue
		}
		switch {
		case len(name) > 256 || !sysctlName.MatchString(name):
			n.Problems.Add(problem.ValueUnusable, c.At(), "%q is not a sysctl's name, such as vm.max_map_count.", problem.Clip(name))
		case strings.ContainsFunc(c.Text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
			n.Problems.Add(problem.ValueUnusable, c.At(), "A sysctl's value must be one line.")
		}
		AddSysctl(n, name, c, setting.Input)
	}
}
