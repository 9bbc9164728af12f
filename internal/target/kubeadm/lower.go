package kubeadm

import (
	"cmp"
	_ "embed"
	"fmt"
	"net"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

//go:embed bootstrap.sh
var bootstrapScript string

// NeedsNothing picks the cluster details, which are rendered under kubeadm's own keys, and the
// taint that a control plane has anyway.
func (b *builder) NeedsNothing(e *setting.Entry) bool {
	if slices.Equal(e.Key, setting.Key{name, "control_plane_taint"}) {
		return e.Value.IsTrue() && !b.Set.Has(setting.Existing, e.Key)
	}
	return e.Key[0] == node.Cluster
}

// lowered is the node as files, one of which is the script that applies the others.
type lowered struct {
	*builder
	kubelet *kubelet.Lowered
	// proxy and services are the listeners of kube-proxy and of the control plane.
	proxy, services []ports.Listener
	work            *work.Work
	// files is everything that the node gets beyond the existing data.
	files []node.File
	// configFile is the text that kubeadm will read.
	configFile string
}

func (b *builder) Lower() target.Lowered {
	l := &lowered{
		builder:  b,
		kubelet:  b.Kubelet.Lower(Profile(b.isControlPlane())),
		proxy:    b.proxyListeners(),
		services: b.serviceListeners(),
		work:     work.Collect(b.Node),
	}
	l.work.AddDropIns()
	l.work.Store(slices.Concat(l.work.Before, l.work.After))
	if patch := l.kubeletPatch(); !patch.IsEmpty() {
		l.work.AddFile(b.kubeletPatchPath(), patch.JSON()+"\n", node.Private)
	}
	where := l.lowerConfig()
	l.files = slices.Concat(l.work.Files, l.setupFiles(), []node.File{
		{Path: node.Home + "/settings", Content: l.settings(where), Mode: node.Private},
		{Path: bootstrapPath, Content: bootstrapScript, Mode: node.Executable},
	})
	return l
}

// lowerConfig writes kubeadm's config if the existing one will not do, and returns its path.
func (l *lowered) lowerConfig() (where string) {
	where = configPath
	if l.config != nil {
		where, l.configFile = l.config.Path, l.config.Content
	}
	if l.changesConfig() {
		dir := l.patchesDir()
		l.configFile = l.configText(slices.ContainsFunc(l.work.Files, func(f node.File) bool { return path.Dir(f.Path) == dir }))
		l.work.AddFile(where, l.configFile, node.Private)
	}
	return where
}

// setupFiles has the script of this rendering's steps, and the files that only it reads.
func (l *lowered) setupFiles() []node.File {
	files, commands := l.runtime.Edit()
	if commands != "" || l.work.Restart {
		commands += "systemctl daemon-reload\nsystemctl restart " + l.Image.Runtime + "\n"
	}
	setup := l.work.Rewrites(0) + l.work.Commands() + commands
	if setup == "" {
		return files
	}
	round := 1
	for _, w := range l.Written {
		if path.Dir(w.Path) == setupPath {
			round++
		}
	}
	return append(files, node.File{Path: fmt.Sprintf("%s/%03d", setupPath, round), Content: "#!/bin/bash\nset -euo pipefail\n" + setup, Mode: node.Executable})
}

// Join writes documents as one file.
func Join(docs ...value.Value) string {
	texts := make([]string, len(docs))
	for i, doc := range docs {
		texts[i] = yaml.Write(doc)
	}
	return strings.Join(texts, "---\n")
}

func (l *lowered) configText(hasPatches bool) string {
	tree := func(kind string) value.Value { return setting.Tree(l.Set.Under(name, kind), 2) }
	own := tree(l.nodeKind())
	register := func(field string, v value.Value) {
		if v.MayBeSet() {
			own.Put(v, "nodeRegistration", field)
		}
	}
	if first := own.Get("bootstrapToken"); first.MayBeSet() {
		delete(own.Fields, "bootstrapToken")
		own.Put(value.ListOf(append([]value.Value{first}, own.Get("bootstrapTokens").Items...)...), "bootstrapTokens")
	}
	if l.role == roleControlPlane && own.Get("controlPlane").IsNull() {
		own.Put(value.MapOf(nil), "controlPlane")
	}
	if hasPatches {
		own.Put(value.Str(l.patchesDir()), "patches", "directory")
	}
	// kubeadm passes its own idea of the socket to the kubelet, over any patch (phases/kubelet/flags.go).
	if e := l.Set.Get(kubelet.ContainerRuntimeEndpoint.Key()...); e != nil && e.Value.Text != "" {
		register("criSocket", e.Value)
	}
	register("kubeletExtraArgs", KubeletArgs(l.existingArgs, l.kubelet.Delivery))
	keep := l.Set.Get(name, "control_plane_taint")
	register("taints", l.existingTaints)
	if len(l.kubelet.Taints) > 0 || keep != nil && keep.IsPending() {
		delete(own.Get("nodeRegistration").Fields, "taints")
		register("taints", Taints(l.Set, l.role != roleWorker, keep == nil || keep.Value.IsTrue()))
	}
	if ignored := slices.Concat(own.Get("nodeRegistration", "ignorePreflightErrors").Texts(), l.preflightExceptions()); len(ignored) > 0 && !namesCheck(l.ignoredChecks(), everyCheck) {
		register("ignorePreflightErrors", value.Strings(slices.Compact(slices.Sorted(slices.Values(ignored)))...))
	}
	docs := []value.Value{l.api.Document(l.nodeKind(), own)}
	for _, kind := range []string{clusterKind, proxyKind} {
		if shared := tree(kind); !shared.IsEmpty() {
			docs = append(docs, l.api.Document(kind, shared))
		}
	}
	shared := l.sharedKubelet.Value
	if l.role == roleInit {
		shared = WithHealth(shared, l.Set)
	}
	if shared.MayBeSet() {
		docs = append(docs, l.api.Document(kubelet.Kind, shared))
	}
	return Join(docs...)
}

var healthFields = []*kubelet.Field{kubelet.HealthzPort, kubelet.HealthzBindAddress}

// WithHealth adds the kubelet's health endpoint to the config that every node inherits. kubeadm init
// waits for the kubelet where that config says, whatever a patch has done (cmd/phases/init/waitcontrolplane.go).
func WithHealth(shared value.Value, set *setting.Set) value.Value {
	shared = shared.Clone()
	for _, field := range healthFields {
		if e := set.Get(field.Key()...); e != nil && e.Value.Text != "" {
			shared.Put(e.Value, field.Keys()...)
		}
	}
	return shared
}

// kubeletPatch is this node's own settings. A join also undoes what WithHealth may have left in the cluster's.
func (l *lowered) kubeletPatch() value.Value {
	patch := l.kubelet.Config.Clone()
	isOwnJoin := l.role != roleInit && l.config == nil && l.call == nil
	for _, field := range healthFields {
		if isOwnJoin && patch.Get(field.Keys()...).IsNull() {
			patch.Put(field.Default(), field.Keys()...)
		}
	}
	return patch
}

// settings is the file that tells the bootstrap script about this node.
func (l *lowered) settings(config string) string {
	verb, options, endpoint := "join", "", ""
	if l.role == roleInit {
		verb, options = "init", "--skip-token-print"
		if l.Set.Get(key(initKind, "certificateKey")...) != nil {
			options += " --upload-certs --skip-certificate-key-print"
		}
	}
	if host, port, ok := SplitEndpoint(l.Set.Value(l.endpointKey()...).Text); ok {
		endpoint = net.JoinHostPort(host, cmp.Or(port, l.port(services[0]).Text, "0"))
	}
	return fmt.Sprintf("verb=%s\nconfig=%s\noptions=(%s)\nendpoint=%s\n%s", verb, shell.Quote(config), options, shell.Quote(endpoint), l.work.Exports())
}
