package kubeadm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// NeedsNothing picks the cluster details, which are rendered under kubeadm's own keys, the taint that a control
// plane has anyway, and what the existing call's flags say already.
func (b *builder) NeedsNothing(e *setting.Entry) bool {
	if slices.Equal(e.Key, setting.Key{name, "control_plane_taint"}) {
		return e.Value.IsTrue() && !b.Set.Has(setting.Existing, e.Key)
	}
	if b.fixed != nil && e.Key[0] == name {
		isRoleOfInputOnly := e.Leaf() == "role" && !b.Set.Has(setting.Existing, e.Key)
		return isRoleOfInputOnly || b.isFlagged(e)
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
	files []hostos.File
	// configFile is the text that kubeadm will read.
	configFile string
	// rewritten is the path of that file, if it is the existing data's and is written again.
	rewritten string
}

func (b *builder) Lower() target.Lowered {
	l := &lowered{
		builder:  b,
		kubelet:  b.Kubelet.Lower(b.profile()),
		proxy:    b.proxyListeners(),
		services: b.serviceListeners(),
	}
	l.work = work.Collect(b.Node, b.neededSysctls(l.kubelet))
	l.work.AddOnce()
	l.work.AddDropIns()
	l.work.Store(slices.Concat(l.work.Before, l.work.After))
	if b.kubeletIsBeside() {
		l.lowerBeside()
	} else if patch := l.kubeletPatch(); !patch.IsEmpty() {
		l.work.AddFile(b.kubeletPatchPath(), patch.JSON()+"\n", hostos.Private)
	}
	where := l.lowerConfig()
	l.work.AddAtBoot(where, unit.KubeletFlags)
	setup := l.setupFiles()
	l.files = slices.Concat(l.work.Files, setup, l.bootstrapFiles(where))
	return l
}

// lowerConfig writes kubeadm's config if the existing one will not do, and returns its path.
func (l *lowered) lowerConfig() (where string) {
	where = configPath
	if l.config != nil {
		where = l.config.Path
	}
	if l.config != nil && !shell.IsComputed(l.config.Content) {
		l.configFile = l.config.Content
	}
	if l.fixed == nil && l.changesConfig() {
		l.rewritten = where
		dir := l.patchesDir()
		l.configFile = l.configText(slices.ContainsFunc(l.work.Files, func(f hostos.File) bool { return path.Dir(f.Path) == dir }))
		l.work.AddFile(where, l.configFile, hostos.Private)
	}
	return where
}

// setupFiles has the scripts of this rendering's steps, and the files that only they read.
func (l *lowered) setupFiles() []hostos.File {
	edits, edit := l.runtime.Edit()
	spec, fitSpec := l.runtime.Spec()
	files, commands := slices.Concat(edits, spec), l.lowerHost()+fitSpec+edit
	if needsRuntime := commands != "" || l.work.Restart; needsRuntime {
		commands = l.withRuntimeRestart(commands)
	}
	add := func(dir, steps string) {
		if steps != "" {
			files = append(files, hostos.File{Path: l.work.Numbered(dir), Content: "#!/bin/bash\nset -euo pipefail\n" + steps, Mode: hostos.Executable})
		}
	}
	add(firstPath, l.work.Rewrites(0)+l.work.First)
	add(setupPath, strings.Join(l.work.Steps, "")+commands)
	return files
}

// withRuntimeRestart returns the commands that change the runtime's config, followed by its restart.
// If the runtime is installed later, the commands run when it starts, and only the restart is returned.
func (l *lowered) withRuntimeRestart(commands string) string {
	runtime := l.Image.Runtime
	if l.runtimeIsLate || l.installsLate() {
		l.work.RunAtStart(runtime, commands)
		return fmt.Sprintf("systemctl daemon-reload\nif systemctl is-active --quiet %s; then systemctl restart %[1]s; fi\n", runtime)
	}
	return commands + "systemctl daemon-reload\nsystemctl restart " + runtime + "\n"
}

func (l *lowered) KubeletOnNode() *kubelet.Lowered { return l.kubelet }
