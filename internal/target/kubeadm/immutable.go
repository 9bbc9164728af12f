package kubeadm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// This file has what kubeadm needs on Flatcar and Fedora CoreOS.

// checkNoPackages reports the inputs that ask for packages, and is false on a host that has a package manager.
func (b *builder) checkNoPackages(block value.Cursor) (hasNone bool) {
	if b.Image.Immutable == nil {
		return false
	}
	for _, c := range []value.Cursor{block.Attr(install), block.Attr(packageRepository)} {
		if c.IsKnown() && !c.IsFalse() {
			b.Problems.Add(problem.Unsupported, c.At(), "%s has no packages of Kubernetes to install. Remove this, and bring kubeadm, the kubelet and kubectl in the image, "+
				"by a system extension in existing_user_data, or to /opt/bin by a before_runtime script.", b.Image.Immutable.Title)
		}
	}
	return true
}

// lastWithFlexVolumes is the last minor version whose controller manager mounts that folder (phases/controlplane/volumes.go).
const lastWithFlexVolumes = 35

// moveVolumePlugins takes their folder out of /usr/libexec, where it cannot be made.
func (b *builder) moveVolumePlugins() {
	if b.Image.Immutable == nil || b.makesCall().IsFalse() {
		return
	}
	argument := append(key(clusterKind, "controllerManager.extraArgs"), "flex-volume-plugin-dir")
	dir := value.Cursor{Value: value.Str("/var/lib/kubelet/volumeplugins"), Path: problem.At(hostos.Input)}
	if b.makesCall().IsUnknown() {
		b.Set.AddUnknown(kubelet.VolumePluginDir.Key()...)
		b.Set.AddUnknown(argument...)
		return
	}
	b.Kubelet.Read(kubelet.VolumePluginDir, dir, setting.Baseline)
	if b.role == roleInit && b.Kubelet.Version.Minor <= lastWithFlexVolumes {
		b.imply(dir, argument)
	}
}

// imageConfig is the config that containerd's unit reads in place of the usual one, or empty.
func (b *builder) imageConfig() string {
	if b.Image.Immutable == nil {
		return ""
	}
	return b.Image.Immutable.RuntimeConfig
}

// imageHasDriver reports whether the image's config gives runc the kubelet's driver. Left alone, that config follows the OS's updates.
func (b *builder) imageHasDriver() bool {
	driver := b.Set.Given(kubelet.CgroupDriver.Key()...)
	isOwn := len(b.Timeline.Changes(b.Image.RuntimeConfig)) > 0
	return b.imageConfig() != "" && !isOwn && !driver.IsUnknown() && driver.Text != "cgroupfs"
}

// configInUnit is where the existing data names containerd's config, or nil.
func (b *builder) configInUnit() *setting.Entry {
	return b.Set.Get(unit.Environment, b.Image.Runtime, hostos.ConfigVariable)
}

// pointAtConfig has containerd read the usual config, which is the image's own until it has been edited.
func (l *lowered) pointAtConfig(isEdited bool) {
	isTyped := len(timeline.From(l.Timeline.Changes(l.Image.RuntimeConfig), timeline.FileBlock, timeline.ScriptBlock)) > 0
	if l.imageConfig() == "" || l.configInUnit() != nil || (!isEdited && !isTyped) {
		return
	}
	const format = "[Service]\n%sExecStartPre=/bin/sh -c '%s'\n"
	content := fmt.Sprintf(format, systemd.Environment(hostos.ConfigVariable, l.Image.RuntimeConfig), strings.TrimSpace(l.runtime.EnsureConfig()))
	l.work.AddFile(l.FreePath(l.Image.DropInDir(l.Image.Runtime)+"/zz-nodeconfig-path.conf"), content, hostos.Public)
	l.work.Restart, l.pointsAtConfig = true, true
}

// checkConfigIsRead reports a config of containerd's that the image's unit passes over.
func (l *lowered) checkConfigIsRead() {
	if l.imageConfig() == "" || l.Set.WaitsForApply() {
		return
	}
	named, changes := l.configInUnit(), l.Timeline.Changes(l.Image.RuntimeConfig)
	hasOwnCommand := func(c timeline.Change) bool { return len(unit.Of(c).Values(systemd.Service, "ExecStart")) > 0 }
	units := l.Timeline.Changes(l.Image.DropInDir(l.Image.Runtime)+"/", l.Image.UnitDir+"/"+l.Image.Runtime+".service")
	switch first := l.FirstNew(containerd.Domain); {
	case named != nil && first != nil && named.Value.Text != l.Image.RuntimeConfig:
		l.Problems.Add(problem.Conflict, first, "%s has containerd read another file than %s, where this goes. Move that config there.", named.At, l.Image.RuntimeConfig)
	case named == nil && changes != nil && !l.pointsAtConfig && !slices.ContainsFunc(units, hasOwnCommand):
		l.Problems.Add(problem.Lost, changes[0].At, "%s's containerd reads %s only with a drop-in that sets %s to it. Add one, or use the runtime block.", l.Image.Immutable.Title, l.Image.RuntimeConfig, hostos.ConfigVariable)
	}
}
