package bottlerocket

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const containers = "bootstrap-containers"

// readScripts makes one bootstrap container of all the script blocks, since Bottlerocket starts its containers in no
// order (bottlerocket-core-kit, packages/os/bootstrap-containers@.service).
func (b *builder) readScripts() {
	b.ReadScripts(b.readContainerScript)
	entries := b.Set.From(setting.Input, node.Scripts)
	slices.SortFunc(entries, func(x, y *setting.Entry) int { return x.Order() - y.Order() })
	switch {
	case len(entries) > 0 && b.release.before(defaultBootstrapImage):
		b.Problems.Add(problem.Unsupported, problem.At("script"), "Before release %s Bottlerocket has no image to run a script in. Use a later one, or name an image as the source of an entry of %s in bottlerocket.settings.", defaultBootstrapImage, containers)
	case b.Set.WaitsForApply(node.Scripts):
		b.Set.AddUnknown(name, containers)
	case len(entries) > 0:
		b.addContainer(entries)
	}
}

func (b *builder) addContainer(entries []*setting.Entry) {
	var scripts []node.Script
	essential := false
	for _, e := range entries {
		scripts = append(scripts, node.ScriptOf(e))
		essential = essential || e.Value.Get("required").IsTrue()
	}
	first := entries[0]
	id := "nodeconfig-" + strings.NewReplacer("_", "-", ".", "-").Replace(first.Leaf())
	add := func(key string, v value.Value, show setting.Show) {
		b.Set.Add(setting.Entry{Key: keyOf(containers, id[:min(len(id), longestID)], key), Value: v, At: first.At, Name: first.Name, Rank: setting.Input, Show: show})
	}
	add("mode", value.Str("once"), setting.Plain)
	add("essential", value.Boolean(essential), setting.Plain)
	add("user-data", value.Str(blob.Base64(program(scripts))), setting.Digest)
}

// longestID is containerd's limit on a container's id, less the "boot." that host-ctr puts before it.
const longestID = 76 - len("boot.")

// program is what the default image executes (bottlerocket-bootstrap-container, bootstrap-script.sh).
func program(scripts []node.Script) string {
	if len(scripts) == 1 {
		return scripts[0].Content
	}
	text := "#!/bin/bash\nset -e\n"
	for _, s := range scripts {
		file := "/tmp/nodeconfig/" + s.Name
		text += shell.WriteFile(file, s.Content, node.Executable) + file + " || { echo 'nodeconfig: the script " + s.Name + " failed.' >&2"
		if s.Required.IsTrue() {
			text += " && exit 1"
		}
		text += "; }\n"
	}
	return text
}

// hostFolders have files that only the host's own programs read.
var hostFolders = []string{"/etc/containerd/", "/etc/eks/", "/etc/kubernetes/", "/etc/modules-load.d/", "/etc/sysctl", "/etc/systemd/", "/var/lib/kubelet/"}

// readContainerScript warns of a script that was written for a host.
func (b *builder) readContainerScript(c value.Cursor) string {
	text, script := b.ParseShell(c)
	if script == nil {
		return text
	}
	const inContainer = "On Bottlerocket a script runs in a container, which has %s. Use typed settings, bottlerocket.settings or apiclient."
	checkWrite := func(file string, at *problem.Path) {
		if slices.ContainsFunc(hostFolders, func(folder string) bool { return strings.HasPrefix(file, folder) }) {
			b.Problems.Add(problem.NoEffect, at, inContainer, "its own "+problem.Clip(file))
		}
	}
	script.Replay(func(w shell.Write) { checkWrite(w.Path, c.Path.Line(w.Line)) }, func(change shell.Change) {
		checkWrite(change.Path, change.From.Origin(c.Path))
	}, func(call shell.Call) {
		if call.Program() == "systemctl" {
			b.Problems.Add(problem.NoEffect, call.Origin(c.Path), inContainer, "no systemd")
		}
	})
	return text
}
