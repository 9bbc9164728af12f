//go:build linux

package boot_test

import (
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const (
	rancherFormat = `
target             = %[1]q
kubernetes_version = %[2]q
%[1]s {
  role = %[3]q
  %[4]s
}
`
	rancherSettings = `
cluster {
  endpoint = %[1]q
}
sysctls = { "net.core.somaxconn" = 5000 }
taint {
  key    = "example.com/batch"
  effect = "PreferNoSchedule"
}
proxy {
  https    = %[2]q
  no_proxy = ["192.0.2.0/24", "registry.k8s.io", "get.k3s.io", "get.rke2.io"]
}
runtime {
  registry_mirror {
    registry  = "docker.io"
    endpoints = [%[3]q]
    ca_pem    = %[4]q
    fallback  = false
  }
  registry_auth {
    registry = %[3]q
    username = %[5]q
    %[6]s
  }
  rlimit {
    name = "memlock"
    soft = 32768
    hard = 49152
  }
}
`
	kubeletFormat = `
labels = { %s }
kubelet {
  max_pods       = %d
  sync_frequency = "45s"
  eviction_hard  = { "memory.available" = "150Mi" }
  flags          = [%s]
}
`
	valuesAtBoot = `
at_boot = {
  "k3s.token"                                            = "cat /root/token"
  "k3s.node_name"                                        = "hostname"
  "runtime.registry_auth[\"mirror.example.com\"].password" = "cat /root/password"
}
`
	// The installer's call of some existing data, with a flag that the provider has to keep. Its file of variables loses a backslash.
	ownInstallFormat = `#!/bin/bash
curl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.34 K3S_URL=https://%s:6443 K3S_TOKEN="$(sed 's/\\/&&/' /root/token)" sh -s - agent --node-label theirs=1
`
)

// rancherLab is a cluster that nodes of either product can join.
type rancherLab struct {
	*boot.Rancher
	kubectl boot.Kubectl
	mirror  *boot.Mirror
}

// inputs has every kind of setting. password is the HCL for the mirror's.
func (lab rancherLab) inputs(product, version, role, own, password string) string {
	m := lab.mirror
	return fmt.Sprintf(rancherFormat, product, version, role, own) + fmt.Sprintf(rancherSettings, lab.Address, m.Proxy, m.Host, m.Certificate, m.Username, password)
}

func (lab rancherLab) start(t *testing.T, name, inputs string) *boot.Node {
	t.Helper()
	secrets := []boot.Change{boot.File("/root/token", lab.Token+"\n"), boot.File("/root/password", lab.mirror.Password)}
	return boot.Start(t, boot.Host{Name: name, UserData: boot.Render(t, inputs), Changes: append(secrets, lab.Host)})
}

// check requires the settings of inputs and kubeletFormat.
func (lab rancherLab) check(t *testing.T, n *boot.Node, service string, pods int) {
	t.Helper()
	pulls := lab.mirror.Requests()
	pod := lab.kubectl.Pod(t, n, "docker.io/library/busybox:1")
	if lab.mirror.Requests() == pulls {
		t.Errorf("%s has not asked the mirror", n.Name)
	}
	equal(t, "a pod's limit", lab.kubectl.Await(t, "exec", pod, "--", "awk", "/locked memory/ { print $4, $5 }", "/proc/self/limits"), "32768 49152")
	want := fmt.Sprintf("{maxPods: %d, syncFrequency: 45s, evictionHard: {memory.available: 150Mi, nodefs.available: 5%%}}", pods)
	includes(t, "configz", lab.kubectl.Configz(t, n), testkit.YAML(t, want))
	testkit.Contains(t, lab.kubectl.Node(t, n).JSON(), `"pool":"a"`, "example.com/batch")
	expect(t, n, "sysctl -n net.core.somaxconn; systemctl is-enabled "+service+"; wc -l </var/log/installs", "5000\nenabled\n1")
	expect(t, n, "journalctl --quiet | grep -c 'Unknown flag' || true", "0")
	expectSecret(t, n, boot.Secret)
	expectSecret(t, n, "t0k/en")
}

func TestK3sAndRKE2(t *testing.T) {
	t.Parallel()
	c := boot.NewCluster(t)
	plane := c.Start(t, boot.Member{Role: boot.Init})
	lab := rancherLab{Rancher: boot.StartRancher(t, c), mirror: boot.StartMirror(t)}
	token, password := fmt.Sprintf("token = %q", lab.Token), fmt.Sprintf("password = %q", lab.mirror.Password)
	first := fmt.Sprintf(kubeletFormat, `pool = "a", gone = "1"`, 51, "")
	rke2Inputs := lab.inputs("rke2", "1.34", boot.ControlPlane, token+"\nextra_config = { profile = \"etcd\" }", password)

	// The worker's first download fails, and a script reboots it between the install and the start.
	lab.IsDown.Store(true)
	reboots := script("before_kubelet", "reboot", "reboot") + noted("after_kubelet", "after")
	worker := lab.start(t, "k3s-worker", lab.inputs("k3s", "v1.34.3+k3s1", boot.Worker, "", "")+first+valuesAtBoot+reboots)
	worker.Await(t, "grep FAILED /var/log/nodeconfig.log")
	lab.IsDown.Store(false)
	server := lab.start(t, "rke2-server", rke2Inputs+first)
	plane.Provisioned(t)
	lab.kubectl = boot.Admin(t, plane)

	t.Run("k3s resumes", func(t *testing.T) {
		worker.Await(t, "grep -x after /var/log/order")
		lab.check(t, worker, "k3s-agent", 51)
		expect(t, worker, "cat /var/log/installs; grep -ci proxy /etc/systemd/system/k3s-agent.service.env || true", "v1.34.3+k3s1\n0")
	})
	t.Run("RKE2 follows its host script", func(t *testing.T) {
		server.Provisioned(t)
		lab.check(t, server, "rke2-server", 51)
		// A flag or a later file of the host's own counts only if it has another value.
		const own = "sed -i 's/^ExecStart=.*/& --profile %s/' /etc/systemd/system/rke2-server.service; systemctl daemon-reload; echo 'profile: \"%[1]s\"' >/etc/rancher/rke2/config.yaml.d/zz.yaml"
		const undo = "sed -i 's/ --profile .*//' /etc/systemd/system/rke2-server.service; systemctl daemon-reload; rm /etc/rancher/rke2/config.yaml.d/zz.yaml"
		server.Run(t, fmt.Sprintf(own, "etcd"))
		applies(t, server, boot.HostScript(t, rke2Inputs+first), "--check")
		server.Run(t, undo+"; "+fmt.Sprintf(own, "cis"))
		testkit.Contains(t, exits(t, 2, server, boot.HostScript(t, rke2Inputs+first), "--check"), "a --profile of its own", "zz.yaml is read last")
		server.Run(t, undo)
		second := boot.HostScript(t, rke2Inputs+fmt.Sprintf(kubeletFormat, `pool = "a"`, 52, ""))
		exits(t, 2, server, second, "--check")
		applies(t, server, second)
		lab.check(t, server, "rke2-server", 52)
		testkit.Contains(t, lab.kubectl.Node(t, server).Get("metadata", "labels").JSON(), "!gone")
		testkit.Contains(t, applies(t, server, second), "no file or service was changed")
		asWorker := lab.inputs("rke2", "1.33", boot.Worker, token, password)
		testkit.Contains(t, exits(t, 1, server, boot.HostScript(t, asWorker)), "rke2.role", "Upgrade it first", "nothing was changed")
	})
	t.Run("existing data takes settings", func(t *testing.T) {
		existing := fmt.Sprintf("existing_user_data = %q", fmt.Sprintf(ownInstallFormat, lab.Address))
		n := lab.start(t, "k3s-existing", lab.inputs("k3s", "1.34", boot.Worker, "", password)+first+existing)
		n.Provisioned(t)
		lab.check(t, n, "k3s-agent", 51)
		testkit.Contains(t, lab.kubectl.Node(t, n).JSON(), `"theirs":"1"`)
	})
	t.Run("a replaced first server starts no second cluster", func(t *testing.T) {
		n := lab.start(t, "k3s-init", lab.inputs("k3s", "1.34", boot.Init, token, password))
		n.Await(t, "grep 'A cluster already answers' /var/log/nodeconfig.log")
		expect(t, n, "systemctl is-active k3s || true", "inactive")
	})
	t.Run("a host script joins a host, and rolls back", func(t *testing.T) {
		long(t)
		n := boot.Start(t, boot.Host{Name: "rke2-bare", Changes: []boot.Change{lab.Host}})
		n.Provisioned(t)
		inputs := lab.inputs("rke2", "1.34", boot.Worker, token, password)
		applies(t, n, boot.HostScript(t, inputs+first))
		lab.check(t, n, "rke2-agent", 51)
		broken := fmt.Sprintf(kubeletFormat, `pool = "a"`, 52, `"--image-credential-provider-config=/missing", "--image-credential-provider-bin-dir=/missing"`)
		testkit.Contains(t, exits(t, 1, n, boot.HostScript(t, inputs+broken)), "the kubelet has not come back", "putting the old files back")
		n.Put(t, "/etc/rancher/rke2/config.yaml", "kubelet-arg: [max-pods=9]\n")
		testkit.Contains(t, exits(t, 1, n, boot.HostScript(t, inputs+fmt.Sprintf(kubeletFormat, `pool = "a"`, 53, ""))), "beats kubelet.max_pods")
		n.Run(t, "rm /etc/rancher/rke2/config.yaml")
		boot.Reboot(t, n)
		lab.check(t, n, "rke2-agent", 51)
	})
}
