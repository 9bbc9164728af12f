//go:build linux

package boot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const installInputs = `
kernel_modules     = ["nvidia"]
existing_user_data = "#cloud-config\npackages: [early]\n"
proxy {
  http     = %q
  no_proxy = ["192.0.2.0/24", "registry.k8s.io"]
}
dynamic "file" {
  for_each = { "/etc/scripted.conf" = "ours", "/etc/default/kubelet" = "KUBELET_EXTRA_ARGS=--v=1" }
  content {
    path    = file.key
    content = file.value
  }
}
`

const installKubeadm = `
package_repository = "http://` + boot.ProxiedHost + `/kubernetes"
extra_config = [
  { kind = "ClusterConfiguration", imageRepository = "registry.k8s.io/moved" },
  { kind = "KubeletConfiguration", podsPerCore = 40, evictionHard = { "memory.available" = "150Mi" } },
]`

// To a container, a module is installed once it is listed as built in.
const installDriver = `echo kernel/nvidia.ko >>/lib/modules/$(uname -r)/modules.builtin; depmod 2>/dev/null`

func TestABareHostIsInstalledAndPrepared(t *testing.T) {
	t.Parallel()
	c, packages := boot.NewCluster(t), boot.StartPackages(t)
	plane := c.Start(t, boot.Member{
		Role:    boot.Init,
		Kubeadm: installKubeadm,
		Inputs:  fmt.Sprintf(installInputs, packages.Proxy) + script("before_runtime", "package", "apt-get install -y scripted") + script("before_kubelet", "driver", installDriver),
		Changes: []boot.Change{packages.Bare("http://" + boot.ProxiedHost), boot.Chroot("mkdir -p /var/lib/etcd/lost+found")},
	})
	// This one has containerd without a config, and reaches its packages past the proxy.
	direct := strings.Replace(packages.URL, "192.0.2.1", "registry.k8s.io", 1)
	worker := c.Start(t, boot.Member{
		Role:    boot.Worker,
		Kubeadm: fmt.Sprintf("package_repository = %q", direct+"/kubernetes/core:/stable:/v1.34/deb/"),
		Inputs:  strings.Replace(fmt.Sprintf(installInputs, packages.Proxy), `["nvidia"]`, "null", 1),
		Changes: []boot.Change{packages.Bare(direct), boot.Chroot("dpkg --install /opt/containerd.deb; rm /etc/containerd/config.toml")},
	})
	plane.Provisioned(t)
	kubectl := boot.Admin(t, plane)
	for _, n := range []*boot.Node{plane, worker} {
		n.Provisioned(t)
		kubectl.Pod(t, n, boot.Busybox)
		expect(t, n, "dpkg-query -Wf '${Version} ' kubelet kubeadm kubectl early; apt-mark showhold | xargs", "1 1.34.3-1.1 1.34.3-1.1 1.34.3-1.1 kubeadm kubectl kubelet")
		expect(t, n, "cat /etc/default/kubelet", "KUBELET_EXTRA_ARGS=--v=1")
		expect(t, n, systemdDriver, "true")
		includes(t, "configz", kubectl.Configz(t, n), testkit.YAML(t, "{podsPerCore: 40, evictionHard: {memory.available: 150Mi, nodefs.available: 10%}}"))
		expectSecret(t, n, boot.Secret)
	}
	expect(t, plane, "cat /etc/scripted.conf", "ours")
	expect(t, plane, `containerd config dump | awk '/ bin_dir/ { print $3 }'`, `"/opt/cni/bin"`)
	expect(t, plane, "ctr --namespace k8s.io images list --quiet | grep pause:", "registry.k8s.io/moved/pause:3.10.1")
	expect(t, plane, "grep -c 'running kubeadm init' /var/log/nodeconfig.log", "1")

	t.Run("dnf", func(t *testing.T) {
		inputs := c.Inputs(boot.Member{Role: boot.Worker, Address: boot.NewAddress(), Kubeadm: fmt.Sprintf("package_repository = %q", packages.URL+"/kubernetes")})
		files := boot.Output(t, inputs, "kubeadm_files")
		boot.File("/var/lib/nodeconfig/install", files.Get("/var/lib/nodeconfig/install").Text)(t, packages.Root)
		// The host's own repository has containerd.
		boot.File("/etc/yum.repos.d/own.repo", "[own]\ngpgcheck=0\nincludepkgs=containerd\nbaseurl=file:///srv/kubernetes/core:/stable:/v1.34/rpm/\n")(t, packages.Root)
		boot.File("/setup", files.Get("/var/lib/nodeconfig/setup/001").Text)(t, packages.Root)
		boot.Chroot(`rm /usr/bin/apt-get; mkdir -p /etc/dnf/vars; echo 9 >/etc/dnf/vars/releasever; export HOME=/root
for _ in 1 2; do grep /install /setup | bash -e; done
test "$(kubelet; kubeadm; kubectl; containerd)" = "$(printf 'Kubernetes v%s\n' 1.34.3 1.34.3 1.34.3 1.7.0)"
dnf -qy upgrade
test "$(kubelet)" = "Kubernetes v1.34.3"`)(t, packages.Root)
	})
}
