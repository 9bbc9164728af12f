package usernetes

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// hostFiles are those with which root sets the tenant up, by their path below one folder. files are the tenant's own.
func (b *bundle) hostFiles(files map[string]string) []hostos.File {
	name := b.text("name", "")
	settings := "name=" + name + "\nuser=" + b.text("user", name) + "\nsource=" + shell.Quote(b.text("source", defaultSource)) +
		"\nrevision=" + b.text("revision", defaultRevision) + "\nexport CONTAINER_ENGINE=" + b.text("container_engine", "docker") + "\n"
	list := []hostos.File{{Path: "host.sh", Content: fixed("host.sh"), Mode: hostos.Executable}, {Path: "settings", Content: settings, Mode: hostos.Private}}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		list = append(list, hostos.File{Path: path.Join("files", file), Content: files[file], Mode: hostos.Private})
	}
	return list
}

// userData is one cloud-config that adds to any other, so that tenants on one host can be combined.
func (b *bundle) userData(files []hostos.File) string {
	home := path.Join(hostos.Home, "usernetes", b.text("name", ""), "given")
	files = slices.Clone(files)
	for i := range files {
		files[i].Path = path.Join(home, files[i].Path)
	}
	// cloud-init sees only the last command's status. The trap reports a failure, and lets the other tenants start.
	command := "bash " + home + "/host.sh --boot || trap 'exit 1' EXIT"
	return cloudinit.FilesPart(files).Body + yaml.Write(value.MapOf(value.Fields{"runcmd": value.Strings(command)}))
}

const hostScriptFormat = `#!/bin/bash
# Sets one tenant's node up on this host, and waits until it is up. Run it as root.
#   --check  Changes nothing, and lists what differs. Exits with 0 if nothing does, and with 2 otherwise.
#   --down   Takes the tenant's node, unit and data away.
{
set +x -euo pipefail
[ $EUID = 0 ] || { echo "nodeconfig: run this as root" >&2 && exit 1; }
given=$(mktemp -d /run/nodeconfig.XXXXXX)
trap 'rm -rf "$given"' EXIT
cd "$given"
%scd /
bash "$given/host.sh" "$@"
exit
} </dev/null
`

func hostScript(files []hostos.File) string {
	return fmt.Sprintf(hostScriptFormat, work.WriteFiles(files))
}

// atJoin are the inputs that act only as a node is made.
var atJoin = strings.Fields(`ca_cert container_engine control_plane_taint devices kubelet kubernetes_version labels node_image ports prebuilt_image
	proxy revision runtime source taint token trusted_cas volume`)

// fixedInputs has a digest of each of those that is set, so that a host script can name the one that has changed.
func (b *bundle) fixedInputs(h *host, variables map[string]string) string {
	inputs := value.Fields{"node": value.StringMap(variables), "node.labels": h.Get("labels"), "node.taint": h.Get("taint")}
	for _, input := range atJoin {
		inputs[input] = b.config.Get(input)
	}
	var lines strings.Builder
	for _, input := range slices.Sorted(maps.Keys(inputs)) {
		if v := onlySet(inputs[input]); v.MayBeSet() {
			fmt.Fprintf(&lines, "%.8x %s\n", sha256.Sum256([]byte(v.JSON())), input)
		}
	}
	return lines.String()
}

// onlySet leaves out what is null or empty, so that a release's new attribute changes no digest.
func onlySet(v value.Value) value.Value {
	v = v.Clone()
	for i, item := range v.Items {
		v.Items[i] = onlySet(item)
	}
	for key, field := range v.Fields {
		if v.Fields[key] = onlySet(field); v.Fields[key].IsNull() {
			delete(v.Fields, key)
		}
	}
	if v.IsEmpty() {
		return value.Value{}
	}
	return v
}
