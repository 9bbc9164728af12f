//go:build linux

// Package images gives a machine the files that a target's image has before its user data runs.
package images

import (
	_ "embed"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
)

var (
	//go:embed al2-bootstrap.sh
	al2Bootstrap string
	//go:embed al2.toml
	al2Template string
)

// AL2 follows amazon-eks-ami, templates/al2/runtime.
func AL2(m *machine.Machine) {
	m.Write("/etc/eks/bootstrap.sh", al2Bootstrap)
	m.Write("/etc/eks/containerd/containerd-config.toml", al2Template)
	m.Write("/etc/kubernetes/kubelet/kubelet-config.json", `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "serializeImagePulls": false}`)
	for _, unit := range []string{"kubelet", "containerd"} {
		m.Write("/etc/systemd/system/"+unit+".service", "[Service]\nExecStart=/bin/true\n")
	}
}

const kindConfig = `version = 2
proxy_plugins.fuse-overlayfs = {type = "snapshot", address = "/run/containerd-fuse-overlayfs.sock"}
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "registry.k8s.io/pause:3.10"
restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".containerd]
discard_unpacked_layers = true
runtimes.runc = {runtime_type = "io.containerd.runc.v2", base_runtime_spec = "/etc/containerd/cri-base.json", options.SystemdCgroup = true}
`

// Kind is the node of Usernetes (kubernetes-sigs/kind, images/base/files/etc/containerd/config.toml).
func Kind(m *machine.Machine) {
	m.Write("/etc/containerd/config.toml", kindConfig)
	m.Run("ctr oci spec >/etc/containerd/cri-base.json")
}

// Host is one prepared for kubeadm as Kubernetes' guide says: containerd's defaults, with the systemd driver.
func Host(m *machine.Machine) {
	m.Run(`mkdir -p /etc/containerd
containerd config default | sed 's/SystemdCgroup = false/SystemdCgroup = true/' >/tmp/config.toml
mv /tmp/config.toml /etc/containerd`)
}
