package kubeadm

import (
	"cmp"
	"path"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Where the provider keeps its files, unless the existing data has chosen.
const (
	configPath  = hostos.Home + "/kubeadm.yaml"
	patchesPath = "/etc/kubernetes/patches"
)

type builder struct {
	*node.Node
	// whole is the node itself, if Node has only the flags of one call.
	whole    *node.Node
	envelope target.Envelope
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
	config                       *timeline.Write
	call                         *timeline.Call
	existingArgs, existingTaints value.Value
	// calls has every such call, and lastStep is the existing data's last, before an earlier rendering's steps.
	calls    []timeline.Call
	lastStep int
	// unseen is where the data may make a call that does not show, if it has no other.
	unseen *problem.Path
	// fixed is why the existing data's config or call cannot take more, or nil.
	fixed *reason
	// flagged has the settings of a call without a config.
	flagged *setting.Set
	// runtimeIsLate is true if containerd is installed or configured between the provider's steps and the call.
	runtimeIsLate bool
	// sharedKubelet is the KubeletConfiguration in that config, which every node inherits.
	sharedKubelet value.Cursor
	// clusterKubelet has those of the init node's extra_config, which every node inherits too.
	clusterKubelet []value.Cursor
	// preparesUnasked and installs are true where the host is prepared by default, and where packages are installed.
	preparesUnasked, installs bool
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
