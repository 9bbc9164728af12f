package cloudinit

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Call is a command of the existing data.
type Call struct {
	shell.Call
	Script Script
}

// At is the place to report.
func (c Call) At() *problem.Path { return c.Origin(c.Script.At) }

// Calls lists the commands that match, in the existing data and then in the script blocks.
// A command that a loop or a function repeats is listed once.
func (d *Document) Calls(n *node.Node, match func(shell.Call) bool) (existing, input []Call) {
	collect := func(into []Call, script Script) []Call {
		var last shell.Call
		for _, call := range script.Calls {
			repeats := call.Place == last.Place && slices.Equal(call.Words, last.Words) && (!last.Conditional || call.Once.Offset == last.Once.Offset)
			if !repeats && match(call) {
				into, last = append(into, Call{call, script}), call
			}
		}
		return into
	}
	for _, script := range d.Scripts {
		existing = collect(existing, script)
	}
	for _, script := range n.InputCalls {
		input = collect(input, Script{Script: shell.Script{Calls: script.Calls}, At: script.At})
	}
	return existing, input
}

// IsEKSBootstrap matches a call of AL2's bootstrap script.
func IsEKSBootstrap(c shell.Call) bool {
	unnamed := c.Program() == "bootstrap.sh" || shell.IsComputed(c.Words[0].Text)
	return strings.HasSuffix(c.Words[0].Text, "/etc/eks/bootstrap.sh") ||
		unnamed && slices.ContainsFunc(c.Args(), func(a string) bool { return a == "--kubelet-extra-args" || a == "--b64-cluster-ca" })
}

func (c Call) takesLines() bool { return c.Script.Part != nil || c.Script.runcmd != nil }

// Reached is the last step that has run when the lines of InsertBefore do.
func (d *Document) Reached(c Call) int {
	if c.takesLines() {
		return c.Closest.Step
	}
	return d.start
}

// InsertBefore puts lines before each call. It reports whether all are in places that can be edited;
// if not, the caller must run the lines before every script too.
func InsertBefore(calls []Call, lines string) (all bool) {
	all = true
	done := map[*problem.Path][]shell.Gap{}
	calls = slices.Clone(calls)
	// From the end, so that the offsets of the others stay right.
	slices.SortStableFunc(calls, func(a, b Call) int { return b.Closest.Offset - a.Closest.Offset })
	for _, c := range calls {
		gap := c.Closest
		gap.Step = 0
		switch s := c.Script; {
		case !c.takesLines():
			all = false
		case slices.Contains(done[s.At], gap):
		case s.Part != nil:
			s.Part.Body = shell.Apply(s.Part.Body, []shell.Edit{gap.Fill(lines)})
		default:
			s.insertCommand(gap, lines)
		}
		done[c.Script.At] = append(done[c.Script.At], gap)
	}
	return all
}

func (s Script) insertCommand(gap shell.Gap, lines string) {
	i, _ := slices.BinarySearch(s.items, gap.Offset+1)
	i--
	gap.Offset -= s.items[i]
	s.runcmd.Body = asCloudConfig(yaml.Edit(s.runcmd.Body, func(keys []string, list value.Value) (value.Value, bool) {
		if !slices.Equal(keys, []string{"runcmd"}) || i >= len(list.Items) {
			return list, false
		}
		if list.Items[i].Kind == value.String {
			list.Items[i].Text = shell.Apply(list.Items[i].Text, []shell.Edit{gap.Fill(lines)})
		} else {
			list.Items = slices.Insert(list.Items, i, value.Str(gap.Fill(lines).Text))
		}
		return list, true
	}))
}

func asCloudConfig(body string) string {
	return "#cloud-config\n" + strings.TrimPrefix(body, "#cloud-config\n")
}
