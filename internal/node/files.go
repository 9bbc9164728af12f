package node

import (
	"fmt"
	"path"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Files is the domain of files, by path.
const Files = "files"

// FileOf reads an entry of the Files domain.
func FileOf(e *setting.Entry) hostos.File {
	return hostos.File{Path: e.Leaf(), Content: e.Value.Get("content").Text, Mode: e.Value.Get("mode").Text}
}

// FileEntry makes an entry for a file that an input stands for.
func FileEntry(name string, content value.Value, mode string, from value.Cursor) setting.Entry {
	return setting.Entry{
		Key: setting.Key{Files, name}, Value: value.MapOf(value.Fields{"content": content, "mode": value.Str(mode)}),
		At: from.At(), Name: from.Path, Rank: setting.Input, Show: setting.Digest,
	}
}

// ReadFiles reads the file blocks.
func (n *Node) ReadFiles() {
	list := n.Config.Attr("file")
	if list.IsUnknown() {
		n.Set.AddUnknown(Files)
	}
	for block := range list.Each() {
		name, mode := block.Attr("path"), block.Attr("mode")
		e := FileEntry(n.filePath(name), n.fileContent(block), hostos.Public, block)
		if clean, ok := hostos.CleanMode(mode.Text); mode.IsKnown() && !ok {
			n.Problems.Add(problem.ValueUnusable, mode.At(), `%s is not a mode in octal, such as "0644".`, mode.Show())
		} else if mode.MayBeSet() {
			e.Value.Fields["mode"] = mode.MapStrings(func(string) string { return clean })
		}
		e.Name = problem.At("file").Key(name.Text)
		if name.IsUnknown() {
			n.Set.AddUnknown(Files)
			continue
		}
		n.Set.Add(e)
		if !e.Value.HasUnknown() {
			n.addChange(Written{File: FileOf(&e), At: e.At}, FileBlock)
		}
	}
}

func (n *Node) filePath(c value.Cursor) string {
	clean, fault := n.Image.CleanPath(c.Text)
	if !c.IsKnown() {
		return clean
	}
	if fault != "" {
		n.Problems.Add(problem.ValueUnusable, c.At(), "%s %s.", c.Show(), fault)
	} else if hostos.IsOwn(clean + "/") {
		n.Problems.Add(problem.ValueUnusable, c.At(), "The provider keeps its own scripts in %s. Choose another folder.", hostos.Home)
	}
	return clean
}

func (n *Node) fileContent(block value.Cursor) value.Value {
	text, encoded := block.Attr("content"), block.Attr("content_base64")
	switch {
	case text.IsUnknown() || encoded.IsUnknown():
		return value.UnknownValue
	case text.MayBeSet() == encoded.MayBeSet():
		n.Problems.Add(problem.ValueUnusable, block.At(), "Set exactly one of content and content_base64.")
	case len(text.Text) > blob.MaxSize || len(encoded.Text) > 2*blob.MaxSize:
		n.Problems.AddSyntax(block.Path, blob.TooLarge())
	case encoded.MayBeSet():
		decoded, ok := blob.FromBase64(encoded.Text)
		if !ok {
			n.Problems.Add(problem.ValueUnusable, encoded.At(), "This is not base64. Give plain text as content.")
		}
		return value.Str(decoded)
	}
	return text.Or(value.Str(""))
}

func (n *Node) checkFiles() {
	n.checkLateWrites()
	for _, e := range n.Set.Under(Files) {
		for dir := path.Dir(e.Leaf()); len(dir) > 1; dir = path.Dir(dir) {
			if other := n.Set.Get(Files, dir); other != nil {
				e.Report(n.Problems, problem.Conflict, "%s needs %s to be a folder, but %s writes a file there.", e.Name, dir, other.At)
			}
		}
	}
}

// Written is a file that the existing data writes.
type Written struct {
	hostos.File
	// At is the part, and Line the content's first line in the document, or zero if it is encoded.
	At   *problem.Path
	Line int
	// Step is its place among the existing data's commands.
	Step int
	// ByScript marks a write that comes after cloud-init's write_files.
	ByScript, Append bool
}

// Origin is the place to report for the file as a whole.
func (w Written) Origin() *problem.Path { return w.At.Line(w.Line) }

// Source is where a parser's problems go, and the number of the content's first line there.
func (w Written) Source() (at *problem.Path, firstLine int) {
	if w.Line == 0 {
		return w.At.In(w.Path), 1
	}
	return w.At, w.Line
}

// AddWritten adds a file of the existing data, and the settings that it is known to carry.
func (n *Node) AddWritten(w Written) {
	w.Mode, _ = hostos.CleanMode(strings.Repeat("0", max(3-len(w.Mode), 0)) + w.Mode)
	if w.Mode == "0000" {
		w.Mode = hostos.Public
	}
	n.Written = append(n.Written, w)
	if path.Dir(w.Path) == CommandsDir {
		n.Set.Add(CommandEntry(w.Content, w.Origin(), setting.Existing))
	}
	if n.readOwnScript(w) {
		return
	}
	n.addChange(w, ExistingData)
	n.readSysctlFile(w)
	n.readDropIn(w)
	e := FileEntry(w.Path, value.Str(w.Content), w.Mode, value.Cursor{})
	e.At, e.Name, e.Rank = w.Origin(), problem.At("file").Key(w.Path), setting.Existing
	if shell.IsComputed(w.Content) {
		e.Value.Fields["content"], e.Show = value.Str("(worked out at boot)"), setting.Plain
	}
	if w.Append {
		e.Value.Fields["appends"] = value.Str("to the file")
	}
	if !w.Append || !n.Set.Has(setting.Existing, e.Key) {
		n.Set.Add(e)
	}
}

// FreePath returns the path, or a sibling that sorts after it if the existing data has that file.
func (n *Node) FreePath(name string) string {
	ext := path.Ext(name)
	free := name
	for i := 2; n.Set.Get(Files, free) != nil; i++ {
		free = fmt.Sprintf("%s_%03d%s", strings.TrimSuffix(name, ext), i, ext)
	}
	return free
}
