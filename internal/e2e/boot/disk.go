//go:build linux

package boot

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// kubernetes is the folder of the programs on the nodes, whose release is Version.
const kubernetes = "kubernetes-1.34/bin"

// Version is the nodes' release of Kubernetes.
const Version = "1.34.3"

// buildDisk makes the root folder that each node gets a copy of: the host that the on-premises guide asks for.
func buildDisk() error {
	return run("bash", "testdata/disk.sh", scratch("disk"), tool("boot-node/root.tar"), tool(kubernetes))
}

// Change alters a node's root folder before its first boot.
type Change func(t testing.TB, root string)

// StockContainerd gives a host the config of Debian's package.
var StockContainerd = Chroot("cp /opt/debian-containerd.toml /etc/containerd/config.toml")

// File writes a file that can be run. One in /usr/local/bin stands in front of the real program in /usr/bin.
func File(path, content string) Change {
	return func(t testing.TB, root string) {
		t.Helper()
		testkit.WriteFile(t, filepath.Join(root, path), content)
	}
}

// Files lays a folder over the root.
func Files(dir string) Change {
	return func(t testing.TB, root string) {
		t.Helper()
		must(t, run("cp", "-RT", "--remove-destination", dir, root))
	}
}

// Chroot runs a bash script in the root folder.
func Chroot(script string) Change {
	return func(t testing.TB, root string) {
		t.Helper()
		cmd := exec.Command("unshare", "--mount-proc="+root+"/proc", "chroot", root, "bash", "-euo", "pipefail", "-c", script)
		cmd.Env = []string{"PATH=" + sandbox.Path, "SYSTEMD_OFFLINE=1"}
		testkit.Output(t, cmd)
	}
}

const (
	networkConfig = `version: 2
ethernets:
  %s:
    addresses: [%s/24]
    gateway4: %s
`
	// withoutRouters spares each boot a wait of 12 seconds. Debian 12's cloud-init does not pass accept-ra on to networkd here.
	withoutRouters = "[Network]\nIPv6AcceptRA=no\n"
	// podNetwork stands in for a network plugin. Pods reach their own node and the services, but no other node's pods.
	podNetwork = `{"cniVersion": "1.0.0", "name": "lab", "plugins": [
  {"type": "bridge", "isDefaultGateway": true, "ipMasq": true, "ipam": {"type": "host-local", "subnet": "10.244.%d.0/24"}}]}
`
)

// identity is what sets one node apart: its NoCloud seed and its pods' addresses.
func (h Host) identity(device string) []Change {
	const seed = "/var/lib/cloud/seed/nocloud/"
	return []Change{
		File(seed+"user-data", h.UserData),
		File(seed+"meta-data", fmt.Sprintf("instance-id: %[1]s\nlocal-hostname: %[1]s\n", h.Name)),
		File(seed+"network-config", fmt.Sprintf(networkConfig, device, h.Address, gateway)),
		File("/etc/systemd/network/10-cloud-init-"+device+".network.d/lab.conf", withoutRouters),
		File("/etc/cni/net.d/10-lab.conflist", fmt.Sprintf(podNetwork, h.number())),
	}
}

// WithoutCloudInit gives a host its name and its network in another way.
func (h Host) WithoutCloudInit() []Change {
	return []Change{
		File("/etc/cloud/cloud-init.disabled", ""),
		File("/etc/hostname", h.Name+"\n"),
		File("/etc/systemd/network/10-lab.network", fmt.Sprintf("[Match]\nName=host0\n[Network]\nAddress=%s/24\nGateway=%s\nIPv6AcceptRA=no\n", h.Address, gateway)),
	}
}

// OlderVersion is the release from which a node can be upgraded to Version.
const (
	OlderVersion = "1.33.4"
	older        = "kubernetes-1.33/bin"
)

// OlderKubernetes gives a host that release's kubelet and kubeadm, and keeps the lab's in /opt/next.
func OlderKubernetes(t testing.TB, root string) {
	t.Helper()
	must(t, run("bash", "-ec", `mkdir "$1/opt/next"; mv "$1"/usr/bin/kube{let,adm} "$1/opt/next"; install "$2"/kube{let,adm} "$1/usr/bin"`, "-", root, tool(older)))
}

// PodmanDisk makes a root folder like the common one, with podman. Its /opt/lab has kubeadm, kubectl and the API server.
func PodmanDisk(t testing.TB) string {
	t.Helper()
	disk := t.TempDir() + "/disk"
	must(t, run("bash", "testdata/disk.sh", disk, tool("boot-podman/root.tar"), tool(kubernetes)))
	must(t, run("bash", "-ec", `cd "$2"; cp --parents etc/hosts etc/ssl/certs/lab.pem "$1"
install -D "$3"/kube{adm,ctl,-apiserver} -t "$1/opt/lab"`, "-", disk, scratch("disk"), tool(kubernetes)))
	return disk
}
