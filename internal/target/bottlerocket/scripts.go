package bottlerocket

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const (
	containers = "bootstrap-containers"
	// scriptBlocks is the Source of the container that runs the script blocks.
	scriptBlocks = "script"
)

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
		b.Set.ReadFrom(scriptBlocks, func() { b.addContainer(entries) })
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
	id := cmp.Or(b.replacedContainer(scripts, first.At), containerID(first.Leaf()))
	add := func(key string, v value.Value, show setting.Show) {
		b.Set.Add(setting.Entry{Key: keyOf(containers, id, key), Value: v, At: first.At, Name: first.Name, Rank: setting.Input, Show: show})
	}
	add("mode", value.Str("once"), setting.Plain)
	add("essential", value.Boolean(essential), setting.Plain)
	add("user-data", value.Str(blob.Base64(program(scripts))), setting.Digest)
}

// longestID is containerd's limit on a container's id, less the "boot." that host-ctr puts before it.
const longestID = 76 - len("boot.")

const (
	idPrefix   = "nodeconfig-"
	scriptsDir = "/tmp/nodeconfig/"
)

var (
	separators = regexp.MustCompile(`[._-]+`)
	scriptCall = regexp.MustCompile(`(?m)^` + scriptsDir + `(\S+) \|\| `)
)

// containerID has no two separators in a row, and none at its end (containerd, pkg/identifiers/validate.go).
func containerID(script string) string {
	id := separators.ReplaceAllString(idPrefix+script, "-")
	return strings.TrimSuffix(id[:min(len(id), longestID)], "-")
}

// replacedContainer is the container of an earlier rendering that has some of these scripts, if there is one.
// It can only be replaced whole.
func (b *builder) replacedContainer(scripts []node.Script, at *problem.Path) (replaced string) {
	earlier := b.existing.Get(containers)
	isNew := func(id string) bool {
		return slices.ContainsFunc(scripts, func(s node.Script) bool { return containerID(s.Name) == id })
	}
	for _, id := range earlier.Keys() {
		text, _ := blob.FromBase64(earlier.Get(id, "user-data").Text)
		var held []string
		for _, call := range scriptCall.FindAllStringSubmatch(text, -1) {
			held = append(held, containerID(call[1]))
		}
		if held == nil {
			held = []string{id}
		}
		isOfEarlierRendering := strings.HasPrefix(id, strings.TrimSuffix(idPrefix, "-"))
		if !isOfEarlierRendering || !slices.ContainsFunc(held, isNew) {
			continue
		}
		holdsOtherScripts := slices.ContainsFunc(held, func(id string) bool { return !isNew(id) })
		if replaced != "" || holdsOtherScripts {
			b.Problems.Add(problem.Conflict, at, "The bootstrap container %s of existing_user_data runs a script of the same name as one here, and can only be replaced whole. "+
				"Give each of its scripts a script block, rename the new one, or remove that container.", problem.Clip(id))
			return ""
		}
		replaced = id
	}
	return replaced
}

// program is what the default image executes (bottlerocket-bootstrap-container, bootstrap-script.sh).
func program(scripts []node.Script) string {
	if len(scripts) == 1 {
		return scripts[0].Content
	}
	text := "#!/bin/bash\nset -e\n"
	for _, s := range scripts {
		file := scriptsDir + s.Name
		text += shell.WriteFile(file, s.Content, hostos.Executable) + file + " || { echo 'nodeconfig: the script " + s.Name + " failed.' >&2"
		if s.Required.IsTrue() {
			text += " && exit 1"
		}
		text += "; }\n"
	}
	return text
}

// hostFolders start the paths of files that are meant for the host's own programs.
var hostFolders = strings.Fields(`/etc/chrony /etc/containerd/ /etc/cron /etc/docker/ /etc/eks/ /etc/fstab /etc/hosts /etc/kubernetes/ /etc/modprobe.d/
	/etc/modules-load.d/ /etc/pki/ /etc/resolv.conf /etc/security/ /etc/ssh/ /etc/sysctl /etc/systemd/ /etc/udev/ /opt/cni/ /var/lib/kubelet/`)

// readContainerScript reports a script that was written for a host.
func (b *builder) readContainerScript(c value.Cursor, _ timeline.Phase) string {
	text, script := b.ParseShell(c)
	if script == nil {
		return text
	}
	const inContainer = "On Bottlerocket a script runs in a container, which has %s. Use typed settings, bottlerocket.settings or apiclient."
	eachWrite(script, c.Path, func(file string, at *problem.Path) {
		if isBelow(file, hostFolders) {
			b.Problems.Add(problem.SettingLost, at, inContainer, "its own "+problem.Clip(file))
		}
	})
	b.checkHostWrites(script, c.Path)
	for _, call := range script.Calls {
		switch at := call.Origin(c.Path); {
		case eks.IsBootstrapCall(call) && !call.Conditional:
			b.Problems.Add(problem.ExistingBootstrap, at, "Bottlerocket has no bootstrap.sh, so this call fails and its arguments are lost. Remove it, and move them to cluster, kubelet, labels and taint.")
		case call.Program() == "systemctl":
			b.Problems.Add(problem.SettingLost, at, inContainer, "no systemd")
		case slices.Contains([]string{"yum", "dnf"}, call.Program()):
			b.Problems.Add(problem.NoEffect, at, "On Bottlerocket a script runs in a container, so these packages never reach the host. Use a DaemonSet. If only the script needs them, ignore this check.")
		}
	}
	return text
}
