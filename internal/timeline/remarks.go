package timeline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Remark is one thing that existing data has or does, and its place. It never has a value, which may be a secret.
type Remark struct {
	At   *problem.Path
	Text string
}

var programName = regexp.MustCompile(`^[\w./\\:+-]+$`)

// RemarkOn is the remark on a command. A first word that is no program's name is data, and is not shown.
func RemarkOn(at *problem.Path, program string) Remark {
	if shell.IsComputed(program) {
		return Remark{at, "a command that is worked out at boot"}
	}
	if !programName.MatchString(program) {
		return Remark{at, "a statement"}
	}
	return Remark{at, "the command " + problem.Clip(program)}
}

// AddRemark notes something that the envelope does by itself, and that is neither a file nor a command.
func (t *Timeline) AddRemark(at *problem.Path, text string) {
	t.remarks = append(t.remarks, Remark{at, text})
}

// traceless are the commands that leave nothing on the node, unless their output goes to a file.
var traceless = strings.Fields(`: [ cat cd echo exit export false printf return set shift test true unset`)

// Rest lists what the existing data does beyond the files that it gives whole. isConverted picks the commands to leave out.
func (t *Timeline) Rest(isConverted func(shell.Call) bool) []Remark {
	rest := slices.Clone(t.remarks)
	for _, u := range t.unread {
		rest = append(rest, Remark{u.At, "a part that is not read"})
	}
	for _, script := range t.Scripts {
		var writes bool
		var changed string
		script.Replay(
			func(shell.Write) { writes = true },
			func(c shell.Change) { changed = cmp.Or(changed, c.Path) },
			func(c shell.Call) {
				remark := RemarkOn(c.Origin(script.At), c.Program())
				if len(c.Wrappers) > 0 && !programName.MatchString(c.Program()) && !shell.IsComputed(c.Program()) { // as in sh -s - --label a=b
					remark = RemarkOn(remark.At, c.Wrappers[0].Text)
				}
				if changed != "" {
					remark.Text += ", which changes " + problem.Clip(strings.ReplaceAll(changed, shell.Computed, "..."))
				}
				actsOtherwise := !writes && !slices.Contains(traceless, c.Program())
				if (changed != "" || actsOtherwise) && !isConverted(c) {
					rest = append(rest, remark)
				}
				writes, changed = false, ""
			})
	}
	return rest
}
