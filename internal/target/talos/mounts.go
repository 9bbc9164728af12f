package talos

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// volumesDir has a folder for each volume of the user's, by its name
// (internal/app/machined/pkg/controllers/block/internal/volumes/volumeconfig/user_volumes.go).
const volumesDir = "/var/mnt"

// flexVolumeDir is mounted in the kubelet's container only before withoutFlexVolumes.
const flexVolumeDir = "/usr/libexec/kubernetes"

// The folders of the host that the kubelet's container has (internal/app/machined/pkg/system/services/kubelet.go).
// /etc/cni is read-only from 1.13. A volume under volumesDir is a mount of its own, with its own mode.
var (
	writableMounts = strings.Fields("/dev /etc/kubernetes /run /var/lib/containerd /var/lib/kubelet /var/log/containers /var/log/pods /var/run")
	readOnlyMounts = []string{"/etc/cni", "/sys", "/usr/local/lib/kubelet/credentialproviders", volumesDir}
)

// The settings that name a path which the kubelet writes to, and those that name one which it only reads.
var (
	writtenPaths = []setting.Key{kubelet.PodLogsDir.Key(), {kubelet.Flags, "root-dir"}}
	readPaths    = []setting.Key{
		kubelet.TLSCertFile.Key(), kubelet.TLSPrivateKeyFile.Key(),
		{kubelet.Flags, "config-dir"}, {kubelet.Flags, "image-credential-provider-bin-dir"}, {kubelet.Flags, "image-credential-provider-config"},
	}
)

// kubeletMounts adds the existing data's mounts and volumes to Talos's own.
func (l *lowered) kubeletMounts() (writable, readOnly []string) {
	writable, readOnly = slices.Clone(writableMounts), slices.Clone(readOnlyMounts)
	if l.version < withoutFlexVolumes {
		writable = append(writable, flexVolumeDir)
	}
	for _, mount := range l.at(inMachine("kubelet", "extraMounts")).Items {
		if dir := mount.Get("destination").Text; slices.Contains(mount.Get("options").Texts(), "ro") {
			readOnly = append(readOnly, dir)
		} else {
			writable = append(writable, dir)
		}
	}
	for _, volume := range slices.Concat(l.named("UserVolumeConfig"), l.named("ExistingVolumeConfig"), l.named("ExternalVolumeConfig")) {
		if isReadOnly := asBoolean(l.at(volume.then("mount", "readOnly"))).IsTrue(); !isReadOnly {
			writable = append(writable, path.Join(volumesDir, volume.name))
		}
	}
	return writable, readOnly
}

func (l *lowered) checkKubeletPaths() {
	if l.ExistingIsUnknown() {
		return
	}
	writable, readOnly := l.kubeletMounts()
	trap := problem.Doubt{Code: problem.KubeletTrap}
	for _, key := range slices.Concat(writtenPaths, readPaths) {
		e := l.Set.Get(key...)
		if e == nil || !path.IsAbs(e.Value.Text) || hostos.IsBelow(e.Value.Text, writable...) {
			continue
		}
		isWritten := slices.ContainsFunc(writtenPaths, func(written setting.Key) bool { return slices.Equal(written, key) })
		switch {
		case !hostos.IsBelow(e.Value.Text, readOnly...):
			e.Report(l.Problems, trap, "Talos runs the kubelet in a container, which lacks this path of the host's. Use one under /var/lib/kubelet, or add it to extraMounts.")
		case isWritten:
			e.Report(l.Problems, trap, "Talos runs the kubelet in a container, where this path is read-only. Use one under /var/lib/kubelet, or on a writable volume whose UserVolumeConfig is in existing_user_data.")
		}
	}
}
