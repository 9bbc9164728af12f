package kubeadm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Where the provider keeps its files, unless the existing data has chosen.
const (
	configPath    = node.Home + "/kubeadm.yaml"
	patchesPath   = "/etc/kubernetes/patches"
	setupPath     = node.Home + "/setup"
	bootstrapPath = node.Home + "/bootstrap.sh"
)

// maxCalls bounds the edits of the existing data, one for each call.
const maxCalls = 16

type builder struct {
	*node.Node
	existing *cloudinit.Document
	runtime  *containerd.Settings
	api      API
	role     string
	// ports has where each of services listens.
	ports [len(services)]port
	// podPatches are the patches, from any source, that are not the kubelet's.
	podPatches []patch
	// flags has the kubelet's extra arguments, by the rank of their source.
	flags [setting.Input + 1][]kubelet.Word

	// config and call are the existing data's kubeadm config and its own kubeadm call, if it has them.
	config                       *node.Written
	call                         *cloudinit.Call
	existingArgs, existingTaints value.Value
	// calls has every such call, and lastStep is the existing data's last, before an earlier rendering's steps.
	calls    []cloudinit.Call
	lastStep int
	// sharedKubelet is the KubeletConfiguration in that config, which every node inherits.
	sharedKubelet value.Cursor
}

func (b *builder) ReadExisting(text string, at *problem.Path) {
	b.existing = cloudinit.Read(b.Node, text, at, false)
	b.lastStep = b.existing.Step()
	for _, w := range b.Written { // an earlier rendering's steps may write a file again
		if path.Dir(w.Path) == setupPath {
			at, line := w.Source()
			b.existing.ReadShell(w.Content, at, line)
		}
	}
	b.calls, _ = b.existing.Calls(b.Node, isKubeadm)
	if len(b.calls) > 0 {
		b.call = &b.calls[0]
	}
	if len(b.calls) > maxCalls {
		b.Problems.Add(problem.InputTooLarge, b.calls[maxCalls].At(), "There are more than %d kubeadm calls.", maxCalls)
	}
	b.readRuntime()
	b.findConfig()
	role, where := noRole, at
	switch {
	case b.config != nil && shell.IsComputed(b.config.Content):
		b.Problems.Add(problem.ExistingComputed, b.config.Origin(), "kubeadm's config is worked out at boot, so conflicts and mistakes in it cannot be found.")
	case b.config != nil:
		role, where = b.readConfig(), b.config.Origin()
	case b.call != nil:
		b.Problems.Add(problem.ExistingComputed, b.call.At(), "This kubeadm call has no --config that the user data writes, so only the values of its flags can be checked.")
	}
	if b.call != nil {
		switch args := b.call.Args(); {
		case slices.Contains(args, "init"):
			role = roleInit
		case slices.Contains(args, "--control-plane"):
			role = roleControlPlane
		case b.readable():
		case flagOf(b.call.Call, "config") == "":
			role = roleWorker
		}
		where = b.call.At()
	}
	if role != noRole {
		b.Existing(value.Cursor{Value: value.Str(role), Path: where}, problem.At(name, "role"), setting.Plain, name, "role")
	}
	b.readExistingPatches()
	for _, c := range b.Changes(environmentFiles...) {
		b.flags[setting.Existing] = append(b.flags[setting.Existing], kubelet.Words(lastFlags(c), c.At, b.Problems)...)
	}
	b.Kubelet.ReadFlags(b.flags[setting.Existing], setting.Existing)
}

func (b *builder) findConfig() {
	file := ""
	for _, w := range b.Written {
		if strings.Contains(w.Content, "apiVersion: "+group) && !strings.HasPrefix(w.Content, "#!") {
			file = w.Path
		}
	}
	if b.call != nil {
		file = configOf(b.call.Call)
	}
	b.config = b.Final(file, func(step int) bool { return b.call == nil || step < b.call.Step || step > b.lastStep })
}

// readable reports whether the node's kubeadm config is known, or is the provider's to write.
func (b *builder) readable() bool {
	if b.config == nil {
		return b.call == nil
	}
	return !shell.IsComputed(b.config.Content)
}

// readConfig adds the existing config, and returns the role that it is for.
func (b *builder) readConfig() (role string) {
	at, line := b.config.Source()
	docs, err := yaml.ParseAll(b.config.Content, line)
	if err != nil {
		b.Problems.AddSyntax(at, err)
		b.Set.AddUnreadable()
	}
	for _, doc := range docs {
		c := value.Cursor{Value: doc, Path: at}
		if version, ok := strings.CutPrefix(doc.Get("apiVersion").Text, group); ok {
			b.api = API(version)
			if b.api.isRefusedBy(b.Kubelet.Version) {
				b.Problems.Add(problem.KeyVersion, c.Attr("apiVersion").At(), "The kubeadm of %s does not take %s. Use %s.", b.Kubelet.Version, b.api, APIFor(b.Kubelet.Version))
			}
		}
		switch kind := doc.Get("kind").Text; {
		case kind == joinKind && doc.Get("controlPlane").MayBeSet():
			role = roleControlPlane
		case kind == joinKind:
			role = roleWorker
		case role == noRole && (kind == initKind || kind == clusterKind):
			role = roleInit
		}
		if c.Is(value.Map, b.Problems) {
			b.readDocument(c, setting.Existing, false)
		}
	}
	return role
}

// given is an entry at or below a key that a source is certain to have given so far, or nil.
func (b *builder) given(k setting.Key) *setting.Entry {
	for _, rank := range []setting.Rank{setting.Input, setting.Existing} {
		if entries := b.Set.From(rank, k...); len(entries) > 0 {
			return entries[0]
		}
	}
	return nil
}

// givenOr is the text that the sources have given so far, or the fallback. It is unknown if one of them may be.
func (b *builder) givenOr(k setting.Key, fallback string) value.Value {
	v := b.Set.Given(k...)
	if v.IsUnknown() {
		return v
	}
	return value.Str(cmp.Or(v.Text, fallback))
}

// nodeKind is the kind of the document that describes this node.
func (b *builder) nodeKind() string {
	if b.role == roleInit {
		return initKind
	}
	return joinKind
}

// patchesDir is empty while it is unknown.
func (b *builder) patchesDir() string {
	dir := b.givenOr(key(initKind, "patches.directory"), b.givenOr(key(joinKind, "patches.directory"), patchesPath).Text)
	if dir.Text == "" {
		return ""
	}
	return path.Clean(dir.Text)
}

// addFile adds a file that an input stands for. While its folder or content is unknown, it may be anywhere or nowhere.
func (b *builder) addFile(dir, file string, content value.Value, mode string, from value.Cursor) {
	if dir == "" || content.IsUnknown() {
		b.Set.AddUnknown(node.Files)
		return
	}
	e := node.FileEntry(path.Join(dir, file), content, mode, from)
	if path.Ext(file) == ".key" {
		e.Show = setting.Masked
	}
	b.Set.Add(e)
}
