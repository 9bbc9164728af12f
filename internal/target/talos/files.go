package talos

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// This file follows WriteUserFiles in internal/app/machined/pkg/runtime/v1alpha1/v1alpha1_sequencer_tasks.go.

const manifestsDir = "/etc/kubernetes/manifests"

var fileList = inMachine("files")

// talosOwn are the names in /etc that an EtcFileConfig cannot have (pkg/machinery/config/types/runtime/etc_file.go).
var talosOwn = strings.Fields(`apparmor apparmor.d ca-certificates cni cri extensions.yaml hosts iscsi kubernetes localtime lvm
machine-id nvme os-release pki resolv.conf selinux ssl xattr.conf`)

// etcName is a file's name as an EtcFileConfig, if it can be one.
func (b *builder) etcName(file string) (name string, can bool) {
	name, isInEtc := strings.CutPrefix(file, "/etc/")
	first, _, _ := strings.Cut(name, "/")
	return name, isInEtc && b.hasKubeletDocuments() && !slices.Contains(talosOwn, first) && !strings.HasPrefix(name, ".")
}

// modeOf reads a number as YAML does, and gives it in octal.
func (b *builder) modeOf(c value.Cursor) string {
	mode, err := strconv.ParseInt(c.Text, 0, 32)
	switch {
	case c.IsKnown() && err != nil:
		b.Problems.Add(problem.ValueType, c.At(), "This must be a number such as 0o644.")
	case hostos.LacksItsZero(c.Text):
		b.Problems.Add(problem.Lost, c.At(), "Talos takes %s as a decimal number, which is mode %o. Write 0o%[1]s.", c.Text, mode)
	case mode > int64(fs.ModePerm):
		b.Problems.Add(problem.Lost, c.At(), "Talos drops the setuid, setgid and sticky bits. Remove them.")
	}
	return strconv.FormatInt(mode, 8)
}

// breaksConfig reports a text that talosctl 1.12.6 writes as a block with the wrong indentation, and then cannot read. Text that it puts in quotes is safe.
func breaksConfig(content string) bool {
	needsQuotes := func(r rune) bool { return r > math.MaxUint16 || (r != '\n' && r != '\t' && !unicode.IsPrint(r)) }
	isBlock := strings.Contains(content, "\n") && !strings.Contains(content+"\n", " \n") && !strings.ContainsFunc(content, needsQuotes)
	return isBlock && strings.TrimSpace(content) != "" && strings.TrimLeft(content, " \t\n") != content
}

const startsBlank = "This content starts with a space, a tab or a blank line, and Talos then writes a machine config that it cannot read. Take that off."

func (b *builder) readExistingFiles() {
	for c := range b.at(fileList).Each() {
		file, op := c.Get("path").Text, c.Attr("op")
		b.Require(c, "path", "op")
		op.OneOf(problem.ValueInvalid, b.Problems, "create", "overwrite", "append")
		if breaksConfig(c.Get("content").Text) {
			b.Problems.Add(problem.ExistingFormat, c.Attr("content").At(), startsBlank)
		}
		if file == runtimePart || file == "" {
			continue
		}
		switch isInVar := hostos.IsBelow(file, "/var"); {
		case op.Text == "create" && !isInVar && path.Dir(file) != manifestsDir:
			b.Problems.Add(problem.NodeBroken, c.At(), "Talos creates no file outside /var, so the boot would stop at %s. Move it there, or use op: overwrite for a file that the image has.", problem.Clip(file))
		case op.Text != "create" && op.IsKnown() && isInVar && !b.Timeline.HasWrite(file):
			b.Problems.Add(problem.BreaksPods, op.At(), "A new node has no %s, so its boot would stop here. Use op: create.", problem.Clip(file))
		case c.Get("permissions").IsNull():
			b.Problems.Add(problem.Lost, c.At(), "Without permissions the file gets mode 0. Set them, as in 0o644.")
		}
		content := hostos.File{Path: file, Content: c.Get("content").Text, Mode: b.modeOf(c.Attr("permissions"))}
		b.Timeline.WriteFile(timeline.Write{File: content, In: c.At(), Appends: op.Text == "append"})
	}
	for _, p := range b.named(etcFileKind) {
		c := b.at(p)
		_, can := b.etcName("/etc/" + p.name)
		if isTalosOwn := !can && b.hasKubeletDocuments(); isTalosOwn || !fs.ValidPath(p.name) {
			b.Problems.Add(problem.ValueInvalid, c.Attr("name").At(), "Talos takes here a path relative to /etc, and none that it keeps itself.")
		}
		b.Timeline.WriteFile(timeline.Write{File: hostos.File{Path: "/etc/" + p.name, Content: c.Get("contents").Text, Mode: b.modeOf(c.Attr("mode"))}, In: c.At()})
	}
}

func (l *lowered) putFile(file, content string, mode int64, op string) {
	item := value.MapOf(value.Fields{"path": value.Str(file), "op": value.Str(op), "permissions": value.Int(mode), "content": value.Str(content)})
	l.appendTo(fileList, item, "path")
}

// isOverwritten reports whether the existing data shows that the image has a file.
func (b *builder) isOverwritten(file string) bool {
	return !hostos.IsBelow(file, "/var") && slices.ContainsFunc(b.at(fileList).Items, func(item value.Value) bool { return item.Get("path").Text == file })
}

func (l *lowered) lowerFiles() {
	for _, e := range l.Set.Pending(node.Files) {
		f := node.FileOf(e)
		mode, _ := strconv.ParseInt(f.Mode, 8, 0)
		switch name, isDocument := l.etcName(f.Path); {
		case l.isOverwritten(f.Path) && path.Dir(f.Path) != manifestsDir:
			l.putFile(f.Path, f.Content, mode, "overwrite")
		case isDocument:
			l.putTree(place{documentID: documentID{etcFileKind, name}}, value.MapOf(value.Fields{"mode": value.Int(mode), "contents": value.Str(f.Content)}))
		default:
			l.putFile(f.Path, f.Content, mode, "create")
		}
	}
}

func (l *lowered) checkFiles() {
	for _, e := range l.Set.Pending(node.Files) {
		f := node.FileOf(e)
		_, isDocument := l.etcName(f.Path)
		isStaticPod := path.Dir(f.Path) == l.kubelet.Profile.Base[kubelet.StaticPodPath].Text
		mode, _ := strconv.ParseInt(f.Mode, 8, 0)
		switch {
		case breaksConfig(f.Content):
			e.Report(l.Problems, problem.ValueInvalid, startsBlank)
		case mode > int64(fs.ModePerm):
			e.Report(l.Problems, problem.SettingLost, "Talos drops the setuid, setgid and sticky bits of %s. Remove them.", f.Path)
		case hostos.IsBelow(f.Path, "/var") || isDocument || isStaticPod || l.isOverwritten(f.Path):
			continue
		case l.hasKubeletDocuments():
			e.Report(l.Problems, problem.NodeBroken, "Talos takes a file under /var, or one in /etc that it does not keep itself, and the boot would stop at %s. Move it.", f.Path)
		default:
			e.Report(l.Problems, problem.NodeBroken, "Talos creates no file outside /var, so the boot would stop at %s. Move it there. To replace a file that the image has, use op: overwrite in existing_user_data.", f.Path)
		}
	}
}
