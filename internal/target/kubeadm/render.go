package kubeadm

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed bootstrap.sh
var bootstrapScript string

// Join writes documents as one file.
func Join(docs ...value.Value) string {
	texts := make([]string, len(docs))
	for i, doc := range docs {
		texts[i] = yaml.Write(doc)
	}
	return strings.Join(texts, "---\n")
}

func (b *builder) configText(hasPatches bool) string {
	tree := func(kind string) value.Value { return setting.Tree(b.Set.Under(name, kind), 2) }
	own := tree(b.nodeKind())
	register := func(field string, v value.Value) {
		if v.MayBeSet() {
			own.Put(v, "nodeRegistration", field)
		}
	}
	if first := own.Get("bootstrapToken"); first.MayBeSet() {
		delete(own.Fields, "bootstrapToken")
		own.Put(value.ListOf(append([]value.Value{first}, own.Get("bootstrapTokens").Items...)...), "bootstrapTokens")
	}
	if b.role == roleControlPlane && own.Get("controlPlane").IsNull() {
		own.Put(value.MapOf(nil), "controlPlane")
	}
	if hasPatches {
		own.Put(value.Str(b.patchesDir()), "patches", "directory")
	}
	// kubeadm passes its own idea of the socket to the kubelet, over any patch.
	if e := b.Set.Get(kubelet.Fields, "containerRuntimeEndpoint"); e != nil && e.Value.Text != "" {
		register("criSocket", e.Value)
	}
	register("kubeletExtraArgs", KubeletArgs(b.existingArgs, b.delivery))
	keep := b.Set.Get(name, "control_plane_taint")
	register("taints", b.existingTaints)
	if len(b.delivery.Taints) > 0 || keep != nil && keep.Pending {
		delete(own.Get("nodeRegistration").Fields, "taints")
		register("taints", Taints(b.Set, b.role != roleWorker, keep == nil || keep.Value.IsTrue()))
	}
	if ignored := slices.Concat(own.Get("nodeRegistration", "ignorePreflightErrors").Texts(), b.preflightExceptions()); len(ignored) > 0 && !slices.Contains(ignored, "all") {
		register("ignorePreflightErrors", value.Strings(slices.Compact(slices.Sorted(slices.Values(ignored)))...))
	}
	docs := []value.Value{b.api.Document(b.nodeKind(), own)}
	for _, kind := range []string{clusterKind, proxyKind} {
		if shared := tree(kind); !shared.IsEmpty() {
			docs = append(docs, b.api.Document(kind, shared))
		}
	}
	shared := b.sharedKubelet.Value
	if b.role == roleInit {
		shared = WithHealth(shared, b.Set)
	}
	if shared.MayBeSet() {
		docs = append(docs, b.api.Document(kubelet.Kind, shared))
	}
	return Join(docs...)
}

var healthFields = []string{"healthzPort", "healthzBindAddress"}

// WithHealth adds the kubelet's health endpoint to the config that every node inherits. kubeadm init
// waits for the kubelet where that config says, whatever a patch has done.
func WithHealth(shared value.Value, set *setting.Set) value.Value {
	shared = shared.Clone()
	for _, field := range healthFields {
		if e := set.Get(kubelet.Fields, field); e != nil && e.Value.Text != "" {
			shared.Put(e.Value, field)
		}
	}
	return shared
}

// kubeletPatch is this node's own settings. A join also undoes what WithHealth may have left in the cluster's.
func (b *builder) kubeletPatch() value.Value {
	patch := b.delivery.Config.Clone()
	for _, field := range healthFields {
		if b.role != roleInit && b.config == nil && b.call == nil && patch.Get(field).IsNull() {
			patch.Put(kubelet.Lookup(field).Default(0), field)
		}
	}
	return patch
}

// settings is the file that tells the bootstrap script about this node.
func (b *builder) settings(config string) string {
	verb, options, endpoint := "join", "", ""
	if b.role == roleInit {
		verb, options = "init", "--skip-token-print"
		if b.Set.Get(key(initKind, "certificateKey")...) != nil {
			options += " --upload-certs --skip-certificate-key-print"
		}
	}
	if host, port, ok := SplitEndpoint(b.Set.Value(b.endpointKey()...).Text); ok {
		bind, _ := b.port(services[0])
		endpoint = net.JoinHostPort(host, cmp.Or(port, strconv.FormatInt(bind, 10)))
	}
	return fmt.Sprintf("verb=%s\nconfig=%s\noptions=(%s)\nendpoint=%s\n%s", verb, shell.Quote(config), options, shell.Quote(endpoint), cloudinit.Exports(b.Node))
}

// files lists everything that the node gets beyond the existing data, and the text of kubeadm's config.
func (b *builder) files(work *cloudinit.Work) (files []node.File, config string) {
	work.AddDropIns(b.Node)
	work.Store(slices.Concat(work.Before, work.After))
	if patch := b.kubeletPatch(); !patch.IsEmpty() {
		work.Files = append(work.Files, node.File{Path: b.kubeletPatchPath(), Content: patch.JSON() + "\n", Mode: node.Private})
	}
	where := configPath
	if b.config != nil {
		where, config = b.config.Path, b.config.Content
	}
	if b.changesConfig() {
		config = b.configText(slices.ContainsFunc(work.Files, func(f node.File) bool { return path.Dir(f.Path) == b.patchesDir() }))
		work.Files = append(work.Files, node.File{Path: where, Content: config, Mode: node.Private})
	}
	edits, commands := b.runtime.Edit(containerd.ConfigFile)
	if commands != "" || work.Restart {
		commands += "systemctl daemon-reload\nsystemctl restart containerd\n"
	}
	if setup := work.Rewrites(b.Node, 0) + work.Setup + commands; setup != "" {
		round := 1 + len(slices.DeleteFunc(slices.Clone(b.Written), func(w node.Written) bool { return path.Dir(w.Path) != setupPath }))
		edits = append(edits, node.File{Path: fmt.Sprintf("%s/%03d", setupPath, round), Content: "#!/bin/bash\nset -euo pipefail\n" + setup, Mode: node.Executable})
	}
	return slices.Concat(work.Files, edits, []node.File{
		{Path: node.Home + "/settings", Content: b.settings(where), Mode: node.Private},
		{Path: bootstrapPath, Content: bootstrapScript, Mode: node.Executable},
	}), config
}

func (b *builder) Render() target.Document {
	work := cloudinit.Collect(b.Node, trust)
	files, config := b.files(work)
	run := func(side string) string { return strings.TrimSpace("bash "+bootstrapPath+" "+side) + "\n" }
	var steps []mime.Part
	switch {
	case b.passesThrough() || b.hasBootstrap():
	case b.call == nil:
		steps = append(steps, b.existing.StepPart("bootstrap", "#!/bin/bash\nexec "+run("")))
	default:
		if !cloudinit.InsertBefore(b.calls, cloudinit.Exports(b.Node)+cloudinit.ExitOnFailure(run("before"))) { // this name sorts before runcmd and every part
			steps = append(steps, mime.Part{Type: cloudinit.ShellScript, Filename: "00-nodeconfig-before", Body: "#!/bin/bash\nexec " + run("before")})
		}
		// What follows someone else's call may read its status, or never run.
		steps = append(steps, b.existing.StepPart("after", "#!/bin/bash\nexec "+run("after")))
	}
	if b.call != nil {
		steps = append(steps, work.LastPart(b.existing, b.reached())...)
	}
	parts := b.existing.Kept()
	if !b.passesThrough() {
		parts = append(append(parts, cloudinit.FilesPart(files)), steps...)
	}
	doc := target.MIME(parts)
	doc.Reshaped = !b.passesThrough()
	doc.Outputs = value.Fields{"kubeadm_config": value.Str(config), "kubeadm_files": b.fileMap(files), "listening_ports": b.listeningPorts()}
	return doc
}

// fileMap has every file for a host without cloud-init. It is text, and has no modes, so the first
// step of the bootstrap gives each file its mode, and decodes those that are not text.
func (b *builder) fileMap(files []node.File) value.Value {
	all := map[string]node.File{}
	for _, w := range b.Written {
		if !w.Append && !shell.IsComputed(w.Content) {
			all[w.Path] = w.File
		}
	}
	if b.config != nil && b.readable() {
		all[b.config.Path] = b.config.File
	}
	for _, f := range files {
		all[f.Path] = f
	}
	texts, restore := map[string]string{}, "#!/bin/bash\nset -euo pipefail\n"
	for _, name := range slices.Sorted(maps.Keys(all)) {
		// Terraform changes a string that is not in Unicode's composed form.
		if f := all[name]; norm.NFC.IsNormalString(f.Content) && utf8.ValidString(f.Content) {
			texts[name], restore = f.Content, restore+"chmod "+f.Mode+" "+shell.Quote(name)+"\n"
		} else {
			restore += shell.WriteFile(name, f.Content, f.Mode)
		}
	}
	texts[node.Home+"/restore"] = restore
	return value.StringMap(texts)
}
