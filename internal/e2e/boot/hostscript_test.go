//go:build linux

package boot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// The two configurations have one setting of each kind that changes. The first has one more of each.
const (
	bothFormat = `
trusted_cas = [%[1]q]
proxy {
  https    = %[2]q
  no_proxy = ["192.0.2.0/24", "registry.k8s.io"]
}
script {
  name    = "once"
  content = "echo once >>/var/log/order"
}
`
	firstFormat = `
labels  = { changed = "1", gone = "1" }
sysctls = { "net.core.somaxconn" = 5001, "net.ipv4.tcp_fin_timeout" = 31 }
kubelet {
  max_pods      = 51
  pods_per_core = 41
  flags         = ["--node-status-max-images=11"]
}
dynamic "file" {
  for_each = toset(["/etc/lab/changed", "/etc/lab/gone", "/etc/issue.net"])
  content {
    path    = file.key
    content = "first"
  }
}
runtime {
  max_concurrent_downloads = 7
  handler {
    name   = "gone"
    binary = "/usr/sbin/runc"
  }
  dynamic "registry_mirror" {
    for_each = toset(["docker.io", "quay.io"])
    content {
      registry  = registry_mirror.key
      endpoints = ["https://old.example.com"]
    }
  }
  dynamic "registry_auth" {
    for_each = toset([%[1]q, "old.example.com"])
    content {
      registry = registry_auth.key
      username = %[2]q
      password = "0ld-password"
    }
  }
}
`
	secondFormat = `
labels  = { changed = "2" }
sysctls = { "net.core.somaxconn" = 5002 }
kubelet {
  max_pods = 52
}
file {
  path    = "/etc/lab/changed"
  content = "second"
}
script {
  name    = "new"
  phase   = "after_kubelet"
  content = "echo new >>/var/log/order"
}
runtime {
  registry_mirror {
    registry  = "docker.io"
    endpoints = ["https://%[1]s"]
    fallback  = false
  }
  registry_auth {
    registry = %[1]q
    username = %[2]q
    password = %[3]q
  }
}
`
)

// inForce prints what the node has of those settings, but for the kubelet's config and the labels.
const inForce = `sysctl -n net.core.somaxconn net.ipv4.tcp_fin_timeout
head -c 6 /etc/issue.net; echo
grep -H . /etc/lab/{changed,gone} 2>/dev/null || true
find /etc/containerd/certs.d -type f -printf '%P\n' | sort
tr '\0' '\n' </proc/"$(pidof kubelet)"/cmdline | grep -c max-images || true
awk '/max_concurrent_downloads/ { print $3 } /0ld-password/ { old++ } /runtimes.gone]/ { gone++ } END { print old + 0, gone + 0 }' /run/containerd-lab.toml`

const (
	firstInForce  = "5001\n31\nfirst\n/etc/lab/changed:first\n/etc/lab/gone:first\ndocker.io/hosts.toml\nquay.io/hosts.toml\n1\n7\n2 1"
	secondInForce = "5002\n60\nDebian\n/etc/lab/changed:second\ndocker.io/hosts.toml\n0\n3\n0 0"
	daemons       = "systemctl show --value --property=MainPID containerd kubelet"
)

// applies fails the test unless a host script succeeds, and returns what it has printed.
func applies(t *testing.T, n *boot.Node, script string, options ...string) string {
	t.Helper()
	return exits(t, 0, n, script, options...)
}

func exits(t *testing.T, want int, n *boot.Node, script string, options ...string) string {
	t.Helper()
	out, status := n.Apply(t, script, options...)
	if status != want {
		t.Fatalf("on %s the host script %v exits with %d, not %d:\n%s", n.Name, options, status, want, out)
	}
	testkit.Contains(t, out, "!0ld-password", "!"+boot.Secret, "!"+boot.Token)
	return out
}

// changing is a node, with the means to give it either configuration.
type changing struct {
	*boot.Node
	role, kubeadm string
	cluster       boot.Cluster
	kubectl       boot.Kubectl
	mirror        *boot.Mirror
	first, second string
}

func (c changing) script(t *testing.T, inputs string) string {
	t.Helper()
	return boot.HostScript(t, c.cluster.Inputs(boot.Member{Role: c.role, Address: c.Address, Inputs: inputs, Kubeadm: c.kubeadm}))
}

func TestHostScript(t *testing.T) {
	t.Parallel()
	cluster, mirror := boot.NewCluster(t), boot.StartMirror(t)
	both := fmt.Sprintf(bothFormat, mirror.Certificate, mirror.Proxy)
	common := changing{
		cluster: cluster, mirror: mirror,
		first:  both + fmt.Sprintf(firstFormat, mirror.Host, mirror.Username),
		second: both + fmt.Sprintf(secondFormat, mirror.Host, mirror.Username, mirror.Password),
	}
	plane, worker := common, common
	plane.first, plane.second = plane.first+auditPolicy, plane.second+auditPolicy
	plane.kubeadm = `api_server_extra_args = { audit-policy-file = "/etc/kubernetes/pki/audit.yaml", audit-log-path = "/tmp/audit.log" }`
	plane.role, plane.Node = boot.Init, cluster.Start(t, boot.Member{Role: boot.Init, Inputs: plane.first, Kubeadm: plane.kubeadm})
	bare := boot.Host{Name: "bare", Address: boot.NewAddress()}
	bare.Changes = append(bare.WithoutCloudInit(), boot.StockContainerd)
	worker.role, worker.Node = boot.Worker, boot.Start(t, bare)
	plane.Provisioned(t)
	plane.kubectl = boot.Admin(t, plane.Node)
	worker.kubectl = plane.kubectl

	if !t.Run("a host without cloud-init joins", func(t *testing.T) {
		script := worker.script(t, worker.first)
		testkit.Contains(t, exits(t, 2, worker.Node, script, "--check"), "has not joined")
		expect(t, worker.Node, "ls /var/lib/nodeconfig 2>/dev/null || echo untouched", "untouched")
		applies(t, worker.Node, script)
		worker.kubectl.Ready(t, worker.Node)
	}) {
		return
	}
	t.Run("on a control plane", plane.checkChanges)
	t.Run("on a worker", worker.checkChanges)
	t.Run("refusals", func(t *testing.T) { checkRefusals(t, plane, worker) })
	t.Run("taints", func(t *testing.T) { checkTaints(t, plane, worker) })
	t.Run("a static pod's file", plane.checkAuditPolicy)
	t.Run("a provider ID", worker.checkProviderID)
	t.Run("rolling back", worker.checkRollBack)
	t.Run("killed", worker.checkKilled)
	t.Run("two at once", worker.checkTwoAtOnce)
	t.Run("on someone else's node", func(t *testing.T) {
		data := strings.ReplaceAll(theirData["flags"], "ENDPOINT", cluster.Endpoint.String()+":6443")
		theirs := worker
		theirs.Node = boot.Start(t, boot.Host{Name: "theirs", UserData: data + "bootcmd: [sysctl net.ipv4.ip_forward=1]\n"})
		theirs.Provisioned(t)
		applies(t, theirs.Node, theirs.script(t, theirs.first))
		theirs.checkChanges(t)
		theirs.Run(t, "echo \"KUBELET_EXTRA_ARGS='--max-pods 52'\" >/etc/default/kubelet; systemctl restart kubelet")
		applies(t, theirs.Node, theirs.script(t, theirs.second), "--check")
		theirs.Run(t, "echo KUBELET_EXTRA_ARGS=--max-pods=9 >/etc/default/kubelet; systemctl restart kubelet")
		testkit.Contains(t, exits(t, 1, theirs.Node, theirs.script(t, theirs.second)), "--max-pods of its own, which beats kubelet.max_pods")
	})
}

func (c changing) checkChanges(t *testing.T) {
	first, second := c.script(t, c.first), c.script(t, c.second)
	applies(t, c.Node, first, "--check")
	expect(t, c.Node, inForce, firstInForce)
	pod := c.kubectl.Pod(t, c.Node, boot.Busybox)
	container := func() string {
		return c.kubectl.Await(t, "get", "pod", pod, "--output=jsonpath={.status.containerStatuses[0].containerID} {.status.containerStatuses[0].restartCount}")
	}
	before := container()

	testkit.Contains(t, exits(t, 2, c.Node, second, "--check"), "/etc/lab/changed differs", "/etc/lab/gone is no longer asked for")
	expect(t, c.Node, inForce, firstInForce)
	applies(t, c.Node, second)
	expect(t, c.Node, inForce, secondInForce)
	expect(t, c.Node, "xargs </var/log/order", "once new")
	includes(t, "configz", c.kubectl.Configz(t, c.Node), testkit.YAML(t, "{maxPods: 52, nodeStatusMaxImages: 50}"))
	equal(t, "podsPerCore", c.kubectl.Configz(t, c.Node).Get("podsPerCore").Text, "")
	testkit.Contains(t, c.kubectl.Node(t, c.Node).Get("metadata", "labels").JSON(), `"changed":"2"`, `!"gone"`)
	pulls := c.mirror.Requests()
	c.kubectl.Pod(t, c.Node, "docker.io/library/busybox:1")
	if c.mirror.Requests() == pulls {
		t.Error("the pull did not reach the new mirror with the new password")
	}
	equal(t, "the pod's container", container(), before)
	c.kubectl.Await(t, "exec", pod, "--", "true")
	expectSecret(t, c.Node, c.mirror.Password[:20])
	expectSecret(t, c.Node, "0ld-password")

	const state = daemons + "; find /etc /var/lib/nodeconfig/applied /var/lib/kubelet/*.* -type f -printf '%p %i %T@\n' | sha256sum"
	unchanged := c.Run(t, state)
	testkit.Contains(t, applies(t, c.Node, second), "no file or service was changed")
	applies(t, c.Node, second, "--check")
	expect(t, c.Node, state, unchanged)

	running := c.Run(t, daemons)
	c.Run(t, "echo edited >/etc/lab/changed; sysctl -q net.core.somaxconn=1000")
	c.kubectl.Await(t, "label", "node", c.Name, "changed-")
	testkit.Contains(t, exits(t, 2, c.Node, second, "--check"), "/etc/lab/changed differs", "net.core.somaxconn differs", "changed=2", "!edited")
	applies(t, c.Node, second)
	expect(t, c.Node, inForce, secondInForce)
	expect(t, c.Node, daemons, running)

	c.Run(t, "sed -i 's/username = .*/username = \"other\"/; s/max_container_log_line_size = .*/max_container_log_line_size = 9999/' /etc/containerd/config.toml")
	testkit.Contains(t, exits(t, 2, c.Node, second, "--check"), "/etc/containerd/config.toml differs", "!"+c.mirror.Password[:20])
	applies(t, c.Node, second)
	expect(t, c.Node, `grep -oE '"(puller|other)"|9999' /run/containerd-lab.toml | xargs`, "9999 puller")
}

func checkRefusals(t *testing.T, plane, worker changing) {
	otherRole, otherCluster := worker, worker
	otherRole.role, otherCluster.cluster = boot.ControlPlane, boot.NewCluster(t)
	withName := func(c changing, kubeadm string) string {
		return boot.HostScript(t, c.cluster.Inputs(boot.Member{Role: c.role, Address: c.Address, Inputs: c.first, Kubeadm: kubeadm}))
	}
	for _, refusal := range []struct {
		on           changing
		script, says string
	}{
		{worker, otherRole.script(t, worker.first), "kubeadm.role differs"},
		{worker, otherCluster.script(t, worker.first), "another cluster than that of cluster.certificate_authority"},
		{worker, withName(worker, `node_name = "other"`), "kubeadm.node_name differs"},
		{plane, plane.script(t, plane.first+"ports {\nscheduler = 11259\n}"), "ports.scheduler differs"},
		{plane, withName(plane, `api_server_extra_args = { v = "3" }`), `kubeadm.api_server_extra_args["v"] differs`},
		{plane, withName(plane, `cert_sans = ["new.example.com"]`), "kubeadm.cert_sans has changed"},
	} {
		testkit.Contains(t, exits(t, 1, refusal.on.Node, refusal.script), refusal.says, "nothing was changed")
		expect(t, refusal.on.Node, inForce, secondInForce)
	}
}

const gpuTaint = "taint {\nkey = \"gpu\"\nvalue = \"a\"\neffect = \"PreferNoSchedule\"\n}\n"

// runNamedCommand does what a failure asks of the administrator.
func runNamedCommand(t *testing.T, kubectl boot.Kubectl, failure string) {
	t.Helper()
	_, command, isNamed := strings.Cut(failure, "run: kubectl ")
	if !isNamed {
		t.Fatalf("no command is named in:\n%s", failure)
	}
	command, _, _ = strings.Cut(command, "\n")
	kubectl.Await(t, strings.Fields(command)...)
}

func checkTaints(t *testing.T, plane, worker changing) {
	for _, step := range []struct{ taint, want string }{{gpuTaint, `"gpu"`}, {"", `!"gpu"`}} {
		applies(t, plane.Node, plane.script(t, plane.second+step.taint))
		script := worker.script(t, worker.second+step.taint)
		runNamedCommand(t, worker.kubectl, exits(t, 1, worker.Node, script))
		applies(t, worker.Node, script)
		for _, c := range []changing{plane, worker} {
			testkit.Contains(t, c.kubectl.Node(t, c.Node).Get("spec").JSON(), step.want, "!unschedulable")
		}
	}
	// That is why the worker asks.
	worker.Run(t, "! kubectl --kubeconfig=/etc/kubernetes/kubelet.conf taint node "+worker.Name+" gpu:NoSchedule")
}

const auditPolicy = `
file {
  path    = "/etc/kubernetes/pki/audit.yaml"
  content = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: None}]\n"
}
`

func (c changing) checkAuditPolicy(t *testing.T) {
	const isLogging = `test -s /proc/"$(pidof kube-apiserver)"/root/tmp/audit.log && echo yes || echo no`
	expect(t, c.Node, isLogging, "no")
	c.second = strings.Replace(c.second, "level: None", "level: Metadata", 1)
	testkit.Contains(t, applies(t, c.Node, c.script(t, c.second)), "restarting kube-apiserver", "!kube-scheduler")
	expect(t, c.Node, isLogging, "yes")
	if boot.WithLong {
		out := exits(t, 1, c.Node, c.script(t, strings.Replace(c.second, "level: Metadata", "level: Wrong", 1)))
		testkit.Contains(t, out, "kube-apiserver has not come back", "putting the old files back", "!either")
		expect(t, c.Node, isLogging, "yes")
	}
}

func (c changing) checkProviderID(t *testing.T) {
	with := func(id string) string {
		return c.script(t, strings.Replace(c.second, "max_pods = 52", "max_pods = 52\nprovider_id = \"lab://"+id+`"`, 1))
	}
	applies(t, c.Node, with("one"), "--accept")
	equal(t, "providerID", c.kubectl.Node(t, c.Node).Get("spec", "providerID").Text, "lab://one")
	testkit.Contains(t, exits(t, 1, c.Node, with("two")), "kubelet.provider_id has changed", "nothing was changed")
	applies(t, c.Node, c.script(t, c.second), "--accept")
}

func (c changing) checkRollBack(t *testing.T) {
	second := c.script(t, c.second)
	for service, inputs := range map[string]string{
		"kubelet":    strings.Replace(c.first, "max_pods      = 51", "tls_cert_file = \"/missing.crt\"\ntls_private_key_file = \"/missing.key\"", 1),
		"containerd": strings.Replace(c.first, "max_concurrent_downloads = 7", `extra_config = "plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.base_runtime_spec = '/missing.json'"`, 1),
	} {
		out := exits(t, 1, c.Node, c.script(t, inputs+`ignore_checks = ["key-unchecked", "kubelet-trap"]`))
		testkit.Contains(t, out, service+" has not come back", "putting the old files back", "!either")
		expect(t, c.Node, inForce, secondInForce)
		expect(t, c.Node, "systemctl is-active containerd kubelet", "active\nactive")
		equal(t, "maxPods", c.kubectl.Configz(t, c.Node).Get("maxPods").Text, "52")
		applies(t, c.Node, second)
	}
}

// killer stands in front of the programs that change something, and kills the whole run as the one with a number starts.
// Its sleep spares each run the wait for the kubelet.
const killer = `mkdir -p /opt/killer && cd /opt/killer
cat >kill <<'EOF'
#!/bin/bash
PATH=${PATH#*:}
printf x >>/run/steps
[ "$(stat -c %s /run/steps)" != "$KILL_AT" ] || kill -KILL 0
exec "${0##*/}" "$@"
EOF
printf '#!/bin/sh\nexec /bin/sleep 0.02\n' >sleep
chmod +x kill sleep
for name in mv rm touch install systemctl sysctl kubectl; do ln -sf kill $name; done`

func (c changing) checkKilled(t *testing.T) {
	c.Run(t, killer)
	wanted := []string{firstInForce, secondInForce}
	c.Put(t, "/root/0.sh", c.script(t, c.first))
	c.Put(t, "/root/1.sh", c.script(t, c.second))
	run := func(which, killAt int) (ended bool) {
		const format = ": >/run/steps; KILL_AT=%d PATH=/opt/killer:$PATH setsid --wait bash /root/%d.sh >/root/out 2>&1 && echo ended || test $(stat -c %%s /run/steps) -ge %[1]d -a %[1]d != 0 || { cat /root/out; false; }"
		return c.Run(t, fmt.Sprintf(format, killAt, which)) == "ended"
	}
	stride := 23
	if boot.WithLong {
		stride = 1
	}
	for step, ended := 1, 0; ended < 2; step += stride {
		ended = 0
		for which := range wanted {
			if run(which, step) {
				ended++
			}
			// Every other time, the run that follows is of the configuration that the host had.
			if step%2 == 0 {
				run(1-which, 0)
				expect(t, c.Node, inForce, wanted[1-which])
			}
			run(which, 0)
			expect(t, c.Node, inForce, wanted[which])
			c.Run(t, fmt.Sprintf("bash /root/%d.sh --check", which))
			if t.Failed() {
				t.Fatalf("that was after a run of configuration %d was killed at step %d", which, step)
			}
		}
		t.Log("killed at step", step)
	}
	equal(t, "maxPods", c.kubectl.Configz(t, c.Node).Get("maxPods").Text, "52")
}

func (c changing) checkTwoAtOnce(t *testing.T) {
	c.Put(t, "/root/0.sh", c.script(t, c.first))
	c.Put(t, "/root/1.sh", c.script(t, c.second))
	out := c.Run(t, `bash /root/0.sh >/root/out & first=$!
until grep -q writing /root/out; do sleep 0.05; done
bash /root/1.sh; wait $first`)
	testkit.Contains(t, out, "waiting for another run", "the host has its configuration")
	expect(t, c.Node, inForce, secondInForce)
	c.Run(t, "bash /root/1.sh --check")
}
