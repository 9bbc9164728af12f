// Package hostfile judges the files that the sources write: whether anything reads them, and whether a later step undoes them.
package hostfile

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Check runs the rules that need nothing from a target but its image.
func Check(n *node.Node) {
	checkLateWrites(n)
	checkFolders(n)
	checkLineEnds(n)
	checkTrusted(n)
	checkUnread(n)
}

// AddCommandWrites brings into the merge the commands that change a file which an input stands for.
// Call it once the inputs are read.
func AddCommandWrites(n *node.Node) {
	inputs := n.Set.From(setting.Input, node.Files)
	if len(inputs) == 0 {
		return
	}
	written := map[string]int{}
	for _, w := range n.Timeline.Writes {
		if !w.Appends {
			written[w.Path] = w.Step
		}
	}
	for _, c := range timeline.From(n.Timeline.AllChanges(), timeline.ExistingData) {
		if c.Command == nil {
			continue
		}
		matches := n.Set.From(setting.Input, node.Files, c.Path)
		if head, _, computed := strings.Cut(c.Path, shell.Computed); computed {
			tail := c.Path[strings.LastIndex(c.Path, shell.Computed)+len(shell.Computed):]
			matches = slices.DeleteFunc(slices.Clone(inputs), func(e *setting.Entry) bool {
				return !strings.HasPrefix(e.Leaf(), head) || !strings.HasSuffix(e.Leaf(), tail)
			})
		}
		for _, e := range matches {
			if isWrittenAgain := c.Step < written[e.Leaf()]; isWrittenAgain {
				continue
			}
			if c.Command.Overwrites {
				n.Timeline.AddWrite(c.Write)
			} else {
				n.Problems.AddFor(problem.ExistingComputed, c.At, e.Name, "This may change %s at boot, and undo %s.", e.Leaf(), e.At)
			}
		}
	}
}

// checkLateWrites finds script blocks that replace a file which an input stands for.
func checkLateWrites(n *node.Node) {
	for _, c := range timeline.From(n.Timeline.AllChanges(), timeline.ScriptBlock) {
		// mv and sponge are how a script fills in a file that is meant as a template.
		byCommand := c.Command != nil && c.Command.Overwrites && !slices.Contains([]string{"mv", "sponge"}, c.Command.From.Program())
		e := n.Set.Get(node.Files, c.Path)
		if e == nil || !e.IsPending() || e.Value.HasUnknown() {
			continue
		}
		if (c.Replaces || byCommand) && node.FileOf(e).Content != c.Content {
			n.Problems.Add(problem.Overwritten, c.At, "This replaces %s, which %s writes first. Remove one of them.", c.Path, e.At)
		}
	}
}

// checkFolders reports a file whose folder another source writes as a file.
func checkFolders(n *node.Node) {
	for _, e := range n.Set.Under(node.Files) {
		for dir := path.Dir(e.Leaf()); len(dir) > 1; dir = path.Dir(dir) {
			if other := n.Set.Get(node.Files, dir); other != nil && !onlyItsOwnWriteFails(n, other, e) {
				e.Report(n.Problems, problem.Conflict, "%s needs %s to be a folder, but %s writes a file there.", e.Name, dir, other.At)
			}
		}
	}
}

// onlyItsOwnWriteFails is true where an existing script writes to the name of a folder that the existing
// data's own files have made by then. The file in the folder stays.
func onlyItsOwnWriteFails(n *node.Node, atFolder, inFolder *setting.Entry) bool {
	if atFolder.IsPending() || inFolder.IsPending() {
		return false
	}
	isByScript := func(e *setting.Entry) bool {
		return slices.ContainsFunc(n.Timeline.Changes(e.Leaf()), func(c timeline.Change) bool { return c.ByScript })
	}
	return isByScript(atFolder) && !isByScript(inFolder)
}

// checkLineEnds reports a script that is written byte for byte as a Windows editor has saved it.
// Linux takes the carriage return for a part of the interpreter's name, and a shell for a part of each line.
func checkLineEnds(n *node.Node) {
	for _, c := range timeline.LastPerFile(n.Timeline.ChangesWithPath()) {
		text, hasMark := strings.CutPrefix(c.Content, blob.BOM)
		first, _, _ := strings.Cut(text, "\n")
		hasInterpreter := strings.HasPrefix(first, "#!")
		hidesInterpreter := hasMark && hasInterpreter
		if !strings.HasSuffix(first, "\r") && !hidesInterpreter {
			continue
		}
		mode, _ := strconv.ParseUint(c.Mode, 8, 12)
		isProgram := hasInterpreter && mode&0o111 != 0
		isRun := n.Timeline.RunsFile(c.Path)
		if (isProgram || isRun) && !n.MayChangeMore() && !n.Timeline.RunsCommandWith("dos2unix", path.Base(c.Path)) {
			n.Problems.Add(problem.Flaw{Error: problem.ScriptInvalid, Warning: problem.ScriptSyntax}, c.At,
				`%s is a script with Windows' line ends (CRLF) or a byte order mark, so Linux could not run it. Save it with LF and no mark, or use replace(file(...), "\r\n", "\n").`, c.Path)
		}
	}
}

// checkTrusted holds the files in the trust store's folder to the rules of trusted_cas. One in DER is not text, and is left alone.
func checkTrusted(n *node.Node) {
	for _, c := range timeline.LastPerFile(n.Timeline.Changes(n.Image.Trust.Dir + "/")) {
		if !c.Replaces || c.Command != nil || !utf8.ValidString(c.Content) || !strings.HasSuffix(c.Path, n.Image.Trust.Ending) {
			continue
		}
		var faults problem.List
		certs.Parse(value.Cursor{Value: value.Str(c.Content)}, &faults)
		for _, fault := range faults.All() {
			n.Problems.Add(problem.Flaw{Error: problem.Certificate, Warning: problem.NoEffect}, c.At, "The host would not trust %s. %s", c.Path, fault.Detail)
		}
	}
}
