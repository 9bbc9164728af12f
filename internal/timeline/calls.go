package timeline

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Call is a command with the script that it stands in, so that a target can read it and add to it.
type Call struct {
	shell.Call
	Script Script
}

// At is the place to report.
func (c Call) At() *problem.Path { return c.Origin(c.Script.At) }

// Calls lists the commands that match, in the existing data and in the script blocks.
func (t *Timeline) Calls(match func(shell.Call) bool) (existing, inBlocks []Call) {
	return callsIn(t.Scripts, match), callsIn(t.Blocks, match)
}

// callsIn lists a command once, though a loop or a function repeats it.
func callsIn(scripts []Script, match func(shell.Call) bool) []Call {
	var found []Call
	for _, script := range scripts {
		var last shell.Call
		for _, call := range script.Calls {
			sameBranch := !last.Conditional || call.Once.Offset == last.Once.Offset
			repeats := call.Place == last.Place && slices.Equal(call.Words, last.Words) && sameBranch
			if !repeats && match(call) {
				found = append(found, Call{call, script})
				last = call
			}
		}
	}
	return found
}

// Reached is the last step that has run when the provider's lines before a call do.
func (t *Timeline) Reached(c Call) int {
	if c.Script.IsEditable {
		return c.Closest.Step
	}
	return t.start
}

// anything is the text of something that fetches or unpacks more.
const anything = shell.Computed

// AddUnread adds text of the existing data that the node acts on, and that is not followed.
func (t *Timeline) AddUnread(text string, at *problem.Path) {
	t.unread = append(t.unread, Text{Content: text, At: at})
}

// AddOpaque is AddUnread for something that may do anything at all.
func (t *Timeline) AddOpaque(at *problem.Path) { t.AddUnread(anything, at) }

// HiddenCall is a place where the existing data may run a program without a call that shows it, or nil.
func (t *Timeline) HiddenCall(program string) *problem.Path {
	for _, u := range t.unread {
		if u.Content == anything || strings.Contains(u.Content, program) {
			return u.At
		}
	}
	for _, script := range slices.Backward(t.Scripts) {
		for _, c := range slices.Backward(script.Calls) {
			hasComputedVerb := c.Program() == program && len(c.Words) > 1 && c.Words[1].Text == shell.Computed
			if hasComputedVerb || runsUnknown(c) {
				return c.Origin(script.At)
			}
		}
	}
	return nil
}

// runsUnknown is true for a command that is worked out at boot, a shell that reads a pipe, and a script that the data does not hold.
func runsUnknown(c shell.Call) bool {
	program := c.Words[0].Text
	isJoinScript := strings.Contains(program, "/") && strings.Contains(c.Program(), "join")
	isScript := strings.HasSuffix(program, ".sh") || isJoinScript
	readsPipe := slices.Contains([]string{"bash", "sh", "-", "-s"}, c.Program()) && !slices.Contains(c.Args(), "-c")
	return shell.IsComputed(c.Program()) || readsPipe || (isScript && !c.Followed)
}
