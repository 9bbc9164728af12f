package unit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// unitDirs are where systemd finds units, beside the administrator's folder (systemd, man/systemd.unit.xml).
var unitDirs = []string{"/run/systemd/system", "/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"}

// isKubeletUnit reports whether a file is the kubelet's unit or one of its drop-ins, a package's too.
func isKubeletUnit(n *node.Node, file string) bool {
	if file == n.Image.KubeletUnitSource {
		return true
	}
	if path.Ext(file) == ".conf" {
		file = strings.TrimSuffix(path.Dir(file), ".d")
	}
	dir := path.Dir(file)
	return path.Base(file) == n.Image.Kubelet+".service" && (dir == n.Image.UnitDir || slices.Contains(unitDirs, dir))
}

// flagFiles are the other files from which some target makes the kubelet's command line.
var flagFiles = []string{"/etc/default/kubelet", "/etc/sysconfig/kubelet", "/var/lib/kubelet/kubeadm-flags.env", "/etc/eks/kubelet/environment", "/etc/eks/bootstrap.sh"}

// insertedFlag ends where a quote, or a character of sed's own, does.
var insertedFlag = regexp.MustCompile(`--[a-z][a-z-]*[= ][^\s"'\\&$]+`)

// CheckEdits judges the commands that edit the kubelet's command line. The result is not known, but a flag that one puts in is.
// bootstrapStep is the existing data's last step before the bootstrap writes its own files.
func CheckEdits(n *node.Node, k *kubelet.Lowered, bootstrapStep int) {
	for _, c := range n.Timeline.ChangesWithPath() {
		comesFirst := c.Source != timeline.ExistingData || c.Step <= bootstrapStep
		if c.Command == nil || (comesFirst && isRegenerated(n, c.Path)) {
			continue
		}
		isUnit := isKubeletUnit(n, c.Path)
		isUnread := slices.ContainsFunc(n.Image.Unread, func(p hostos.Place) bool { return p.Holds(c.Path) })
		if isUnit {
			n.Problems.Add(problem.ExistingComputed, c.At, "This changes %s at boot, so conflicts and mistakes in the result cannot be found.", c.Path)
		}
		if isUnit || (slices.Contains(flagFiles, c.Path) && !isUnread) {
			checkInsertedFlags(n, k, c)
		}
	}
}

func checkInsertedFlags(n *node.Node, k *kubelet.Lowered, c timeline.Change) {
	for _, flag := range insertedFlag.FindAllString(strings.Join(c.Command.From.Inserted(), "\n"), -1) {
		CheckFlagsOverFile(n, k, flag, c)
		if comesAfterOurs := !k.Profile.JoinsTaints || isKubeletUnit(n, c.Path); comesAfterOurs {
			CheckLastFlags(n, flag, c)
		}
	}
}

func isRegenerated(n *node.Node, file string) bool {
	isUnit := file == n.Image.UnitDir+"/"+n.Image.Kubelet+".service"
	return isUnit && n.Image.KubeletUnitSource != ""
}
