//go:build linux

package boot_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const (
	flatcarFormat = `
os          = "flatcar"
trusted_cas = [%[2]q]
labels      = { pool = "a" }
sysctls     = { "net.core.somaxconn" = 5000 }
proxy {
  https    = %[6]q
  no_proxy = ["192.0.2.0/24", "registry.k8s.io", "get.k3s.io"]
}
kubelet {
  max_pods = %[5]d
}
runtime {
  max_concurrent_downloads = %[5]d
  registry_mirror {
    registry  = "docker.io"
    endpoints = [%[1]q]
    fallback  = false
  }
  registry_auth {
    registry = %[1]q
    username = %[3]q
    password = %[4]q
  }
}
`
	// existingUnitsFormat has a unit that the node has to wait for, and one that waits for the node.
	existingUnitsFormat = `
existing_user_data = jsonencode({
  ignition = { version = "3.3.0" }
  systemd = { units = [for name, command in {
    early = "/bin/sh -c 'sleep 3; echo early >>/var/log/order'"
    late  = "/bin/sh -c 'until test -e /etc/kubernetes/kubelet.conf; do sleep 1; done; touch /var/log/late'"
    %s
    } : {
    name     = "${name}.service"
    enabled  = true
    contents = "[Unit]\nRequires=containerd.service\nAfter=containerd.service network-online.target\n[Service]\nType=oneshot\nExecStart=${command}\n[Install]\nWantedBy=multi-user.target\n"
  }] }
})
`
)

func TestFlatcar(t *testing.T) {
	t.Parallel()
	c, mirror := boot.NewCluster(t), boot.StartMirror(t)
	settings := func(pods int) string {
		return fmt.Sprintf(flatcarFormat, mirror.Host, mirror.Certificate, mirror.Username, mirror.Password, pods, mirror.Proxy)
	}
	start := func(name string, address netip.Addr, inputs string, changes ...boot.Change) *boot.Node {
		return boot.Start(t, boot.Host{Name: name, Address: address, UserData: boot.Render(t, inputs), Changes: changes}.AsFlatcar())
	}
	const finished = "test -e /var/lib/nodeconfig/finished"
	plane := start("flatcar-init", c.Endpoint, c.Inputs(boot.Member{Role: boot.Init, Address: c.Endpoint, Inputs: `os = "flatcar"`}))
	member := boot.Member{Role: boot.Worker, Address: boot.NewAddress(), Inputs: settings(51) + fmt.Sprintf(existingUnitsFormat, "") + noted("before_runtime", "ours")}
	worker := start("flatcar-worker", member.Address, c.Inputs(member))
	plane.Await(t, finished)
	kubectl := boot.Admin(t, plane)
	check := func(t *testing.T, n *boot.Node, pods int) {
		t.Helper()
		kubectl.Pod(t, n, "docker.io/library/busybox:1")
		includes(t, "configz", kubectl.Configz(t, n), testkit.YAML(t, fmt.Sprintf("maxPods: %d", pods)))
		testkit.Contains(t, kubectl.Node(t, n).JSON(), `"pool":"a"`)
		expect(t, n, "sysctl -n net.core.somaxconn; touch /usr/a 2>/dev/null || echo read-only", "5000\nread-only")
		expectSecret(t, n, boot.Secret)
	}
	runtimeHas := func(t *testing.T, n *boot.Node, downloads int) {
		t.Helper()
		testkit.Contains(t, n.Run(t, "cat /run/containerd-lab.toml"), fmt.Sprint("max_concurrent_downloads = ", downloads), "stats_collect_period = 11")
	}

	t.Run("a control plane keeps the image's config", func(t *testing.T) {
		expect(t, plane, "ls /etc/containerd 2>/dev/null || true", "")
		kubectl.Await(t, "--namespace=kube-system", "wait", "--for=condition=Ready", "pod/kube-controller-manager-flatcar-init")
	})

	t.Run("a worker joins, pulls and reboots", func(t *testing.T) {
		worker.Await(t, finished+" -a -e /var/log/late")
		expect(t, worker, "cat /var/log/order", "early\nours")
		check(t, worker, 51)
		if mirror.Requests() == 0 {
			t.Error("nobody has asked the mirror")
		}
		boot.Reboot(t, worker)
		worker.Await(t, "systemctl is-active nodeconfig-bootstrap")
		check(t, worker, 51)
		runtimeHas(t, worker, 51)
	})

	t.Run("it follows its host script", func(t *testing.T) {
		applies(t, worker, boot.HostScript(t, c.Inputs(member)), "--check")
		member.Inputs = strings.Replace(member.Inputs, settings(51), settings(52), 1)
		applies(t, worker, boot.HostScript(t, c.Inputs(member)))
		check(t, worker, 52)
		runtimeHas(t, worker, 52)
	})

	t.Run("a unit's own call takes settings", func(t *testing.T) {
		join := fmt.Sprintf(`join = "/opt/bin/kubeadm join %s:6443 --token %s --discovery-token-unsafe-skip-ca-verification"`, c.Endpoint, boot.Token)
		n := start("flatcar-existing", boot.NewAddress(), fmt.Sprintf("target = \"kubeadm\"\nkubernetes_version = %q\n", boot.Version)+settings(51)+fmt.Sprintf(existingUnitsFormat, join))
		n.Await(t, finished)
		check(t, n, 51)
		runtimeHas(t, n, 51)
	})

	t.Run("k3s goes to /opt", func(t *testing.T) {
		long(t)
		lab := boot.StartRancher(t, c)
		inputs := fmt.Sprintf(rancherFormat+"cluster {\nendpoint = %[5]q\n}\n", "k3s", "1.34", boot.Worker, fmt.Sprintf("token = %q", lab.Token), lab.Address)
		keepTrust := boot.Chroot("cp /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/sites.pem")
		n := start("flatcar-k3s", boot.NewAddress(), inputs+strings.Replace(settings(51), "max_concurrent_downloads = 51", "", 1), lab.Host, keepTrust)
		n.Await(t, finished+" -a -x /opt/bin/k3s")
		check(t, n, 51)
	})
}
