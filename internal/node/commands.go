package node

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// command is something that runs on the node: a command of a shell script, or a whole script in another language.
type command struct {
	words []string
	at    *problem.Path
}

// inert are the programs whose words change nothing on the node. What they write to a file is followed as a change.
var inert = strings.Fields("echo printf logger true : cat mkdir test [ ls rm chmod chown stat which grep")

func (n *Node) noteCommand(c shell.Call, at *problem.Path) {
	if !slices.Contains(inert, c.Program()) {
		n.commands = append(n.commands, command{append([]string{c.Words[0].Text}, c.Args()...), at})
	}
}

func (c command) has(piece string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return strings.Contains(word, piece) })
}

func (c command) hasAll(pieces []string) bool {
	return !slices.ContainsFunc(pieces, func(piece string) bool { return !c.has(piece) })
}

// allCommands adds the units that are written, whose commands systemd runs.
func (n *Node) allCommands() []command {
	all := slices.Clip(n.commands)
	for _, c := range n.changes {
		if path.Ext(c.Path) == ".service" || n.Image.DropInOf(c.Path) != "" {
			all = append(all, command{[]string{c.Content}, c.At})
		}
	}
	return all
}

// RunsCommandWith reports whether a command of any source has all of some pieces of text.
func (n *Node) RunsCommandWith(pieces ...string) bool {
	return slices.ContainsFunc(n.allCommands(), func(c command) bool { return c.hasAll(pieces) })
}

// RunsBeforeKubelet is RunsCommandWith for the commands that may run before the kubelet.
func (n *Node) RunsBeforeKubelet(pieces ...string) bool {
	return slices.ContainsFunc(n.allCommands(), func(c command) bool { return n.PhaseOf(c.at).Text != AfterKubelet && c.hasAll(pieces) })
}

// PreparesBeforeKubelet reports whether a command that may run before the kubelet has any of some pieces of text.
// Only such a command lifts a check on what the host must have.
func (n *Node) PreparesBeforeKubelet(pieces ...string) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return n.RunsBeforeKubelet(piece) })
}

// AnyFileContains reports whether a file of any source has a piece of text.
func (n *Node) AnyFileContains(piece string) bool {
	return slices.ContainsFunc(n.changes, func(c Change) bool { return strings.Contains(c.Content, piece) })
}

// checkLineEnds reports a script that is written byte for byte as a Windows editor has saved it.
// Linux takes the carriage return for a part of the interpreter's name, and a shell for a part of each line.
func (n *Node) checkLineEnds() {
	for _, c := range n.Last(n.AllChanges()) {
		text, hasMark := strings.CutPrefix(c.Content, blob.BOM)
		first, _, _ := strings.Cut(text, "\n")
		hasInterpreter := strings.HasPrefix(first, "#!")
		hidesInterpreter := hasMark && hasInterpreter
		if !strings.HasSuffix(first, "\r") && !hidesInterpreter {
			continue
		}
		mode, _ := strconv.ParseUint(c.Mode, 8, 12)
		isProgram := hasInterpreter && mode&0o111 != 0
		isRun := slices.ContainsFunc(n.commands, func(run command) bool { return run.words[0] == c.Path })
		if (isProgram || isRun) && !n.MayChangeMore() && !n.RunsCommandWith("dos2unix", path.Base(c.Path)) {
			n.Problems.Add(problem.Flaw{Error: problem.ScriptInvalid, Warning: problem.ScriptSyntax}, c.At,
				`%s is a script with Windows' line ends (CRLF) or a byte order mark, so Linux could not run it. Save it with LF and no mark, or use replace(file(...), "\r\n", "\n").`, c.Path)
		}
	}
}
