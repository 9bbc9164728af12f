package timeline

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Command is one command of a shell script, from any source.
type Command struct {
	shell.Call
	Source Source
	Phase  Phase

	script *problem.Path
	// changesBefore is the number of changes that had been added when it ran.
	changesBefore int
}

// At is the place to report.
func (c Command) At() *problem.Path { return c.Origin(c.script) }

// Commands lists the commands of every source. The caller must not change the list.
func (t *Timeline) Commands() []Command { return t.commands }

// inert are the programs whose words change nothing on the node. What they write to a file is followed as a change.
var inert = strings.Fields("echo printf logger true : cat mkdir test [ ls rm chmod chown stat which grep")

func (c Command) acts() bool { return !slices.Contains(inert, c.Program()) }

func (c Command) has(piece string) bool {
	return slices.ContainsFunc(c.Words, func(w shell.Word) bool { return strings.Contains(w.Text, piece) })
}

// runsWith looks at the shell's commands, at each script in another language as a whole, and at the units that are written.
func (t *Timeline) runsWith(counts func(Phase) bool, pieces []string) bool {
	hasAll := func(has func(piece string) bool) bool {
		return !slices.ContainsFunc(pieces, func(piece string) bool { return !has(piece) })
	}
	textHasAll := func(text string) bool {
		return hasAll(func(piece string) bool { return strings.Contains(text, piece) })
	}
	inCommand := func(c Command) bool { return counts(c.Phase) && hasAll(c.has) && c.acts() }
	inForeign := func(script Text) bool { return counts(script.phase) && textHasAll(script.Content) }
	inUnit := func(c Change) bool {
		isUnit := path.Ext(c.Path) == ".service" || t.image.DropInOf(c.Path) != ""
		return isUnit && counts(c.Phase) && textHasAll(c.Content)
	}
	return slices.ContainsFunc(t.commands, inCommand) || slices.ContainsFunc(t.foreign, inForeign) || slices.ContainsFunc(t.changes, inUnit)
}

// RunsCommandWith reports whether a command of any source has all of some pieces of text.
func (t *Timeline) RunsCommandWith(pieces ...string) bool {
	return t.runsWith(func(Phase) bool { return true }, pieces)
}

// RunsBeforeKubelet is RunsCommandWith for the commands that may run before the kubelet.
func (t *Timeline) RunsBeforeKubelet(pieces ...string) bool {
	return t.runsWith(func(p Phase) bool { return p != AfterKubelet }, pieces)
}

// PreparesBeforeKubelet reports whether a command that may run before the kubelet has any of some pieces of text.
// Only such a command lifts a check on what the host must have.
func (t *Timeline) PreparesBeforeKubelet(pieces ...string) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return t.RunsBeforeKubelet(piece) })
}

// RunsFile reports whether a command is a file, by its whole path.
func (t *Timeline) RunsFile(name string) bool {
	return slices.ContainsFunc(t.commands, func(c Command) bool { return c.Words[0].Text == name && c.acts() })
}

// writers are the programs whose arguments do not show that a file is read.
var writers = strings.Fields("cat tee sed yq perl jq echo cp mv ln install curl wget aws sponge chmod chown mkdir touch rm grep")

// readerHas reports whether a word matches, in a command that does more than write a file.
func (t *Timeline) readerHas(match func(shell.Word) bool) bool {
	return slices.ContainsFunc(t.commands, func(c Command) bool {
		return slices.ContainsFunc(c.Words, match) && !slices.Contains(writers, c.Program())
	})
}

// CommandMayRead reports whether a command is given a file, alone or after an option.
func (t *Timeline) CommandMayRead(file string) bool {
	return t.readerHas(func(w shell.Word) bool {
		start := strings.Index(w.Text, "/")
		return start >= 0 && w.Text[start:] == file
	})
}

// MayInstallDocker reports whether a command names Docker.
func (t *Timeline) MayInstallDocker() bool {
	return t.readerHas(func(w shell.Word) bool { return strings.HasPrefix(w.Text, "docker") })
}

// MayReboot reports whether a command of the existing data restarts the node.
func (t *Timeline) MayReboot() bool {
	return slices.ContainsFunc(t.commands, func(c Command) bool {
		byArgument := slices.Contains([]string{"systemctl", "shutdown", "init", "telinit"}, c.Program()) &&
			slices.ContainsFunc(c.Args(), func(a string) bool { return slices.Contains([]string{"reboot", "kexec", "-r", "--reboot", "6"}, a) })
		return c.Source == ExistingData && (c.Program() == "reboot" || byArgument)
	})
}

// HasForeignScriptWith reports whether a script in another language than the shell's, which may run before the kubelet, has a piece of text.
func (t *Timeline) HasForeignScriptWith(piece string) bool {
	return slices.ContainsFunc(t.foreign, func(script Text) bool { return script.phase != AfterKubelet && strings.Contains(script.Content, piece) })
}
