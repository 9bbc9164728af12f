package node

import (
	"fmt"
	"path"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/secret"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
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
		file, content := n.filePath(name), n.fileContent(block)
		e := FileEntry(file, content, hostos.Public, block)
		if mode.IsNull() && secret.IsIn(content.Text) {
			e.Value.Fields["mode"] = value.Str(hostos.Private)
		}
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
			n.Timeline.AddFileBlock(FileOf(&e), e.At)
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

// addWrite adds the settings of a file of the existing data: the file itself, or what an earlier rendering keeps in it.
func (n *Node) addWrite(w timeline.Write) {
	if path.Dir(w.Path) == CommandsDir {
		n.Set.Add(CommandEntry(w.Content, w.Origin(), setting.Existing))
	}
	if hostos.IsOwn(w.Path) {
		n.readOwnScript(w)
		return
	}
	e := FileEntry(w.Path, value.Str(w.Content), w.Mode, value.Cursor{})
	e.At, e.Name, e.Rank = w.Origin(), problem.At("file").Key(w.Path), setting.Existing
	if shell.IsComputed(w.Content) {
		e.Value.Fields["content"], e.Show = value.Str("(worked out at boot)"), setting.Plain
	}
	if w.Appends {
		e.Value.Fields["appends"] = value.Str("to the file")
	}
	if earlier := n.Set.From(setting.Existing, e.Key...); w.Appends && len(earlier) > 0 {
		n.Set.Forget(setting.Existing, e.Key)
		e.Value = earlier[0].Value.Replace(value.Str(FileOf(earlier[0]).Content+FileOf(&e).Content), "content")
	}
	n.Set.Add(e)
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
