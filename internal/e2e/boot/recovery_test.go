//go:build linux

package boot_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const (
	bootstrapUnit  = "nodeconfig-bootstrap.service"
	bootstrapTimer = "nodeconfig-bootstrap.timer"
)

// stages are where a bootstrap is interrupted, by role and in order.
var stages = map[string][]string{
	boot.Init:         {"before_runtime", "before_kubelet", "kubeadm-start", "kubeconfig", "wait-control-plane", "bootstrap-token", "kubeadm-end", "after_kubelet"},
	boot.ControlPlane: {"kubeadm-start", "kubeconfig", "check-etcd", "etcd", "kubelet-check", "mark-control-plane", "kubeadm-end", "after_kubelet"},
	boot.Worker:       {"before_runtime", "before_kubelet", "kubeadm-start", "kubelet-start", "kubelet-check", "kubeadm-end", "after_kubelet"},
}

// staged is a script block that is a stage, and writes its phase to /var/log/order once it is past that.
func staged(phase string) string {
	return script(phase, phase, "/usr/local/bin/stage "+phase+" && echo "+phase+" >>/var/log/order")
}

var stagedScripts = staged("before_runtime") + staged("before_kubelet") + staged("after_kubelet")

// finish waits for the last script. It starts a unit that has given up again, so as not to wait for the timer.
func finish(t *testing.T, n *boot.Node) {
	t.Helper()
	n.Await(t, `if systemctl is-failed --quiet `+bootstrapUnit+`; then
  systemctl reset-failed `+bootstrapUnit+`
  systemctl start --no-block `+bootstrapUnit+`
fi
grep -x after_kubelet /var/log/order`)
}

// awaitSuccess waits until the bootstrap has ended well.
func awaitSuccess(t *testing.T, n *boot.Node) {
	t.Helper()
	n.Await(t, "systemctl show --value --property=ActiveState "+bootstrapUnit+" | grep -xE 'active|inactive'")
	expect(t, n, "systemctl show --value --property=Result "+bootstrapUnit, "success")
}

func expectGivenCA(t *testing.T, c boot.Cluster, n *boot.Node) {
	t.Helper()
	expect(t, n, "cat /etc/kubernetes/pki/ca.crt", strings.TrimSpace(c.CA.Cert))
}

func TestBootstrapResumesAtEachStage(t *testing.T) {
	long(t)
	for name, fault := range map[string]boot.Fault{"failure": boot.Fail, "crash": boot.Crash} {
		t.Run(name, func(t *testing.T) {
			c := boot.NewCluster(t)
			var plane *boot.Node
			for _, role := range []string{boot.Init, boot.Worker, boot.ControlPlane} {
				n := c.Start(t, boot.Member{Role: role, Inputs: stagedScripts, Changes: []boot.Change{boot.Faults(fault, stages[role]...)}})
				if fault == boot.Fail {
					finish(t, n)
				} else { // nothing but the reboots may bring it on
					n.Await(t, "grep -x after_kubelet /var/log/order")
				}
				awaitSuccess(t, n)
				history := n.History(t)
				t.Logf("%s: %s", n.Name, strings.Join(history, ", "))
				expect(t, n, "ls /etc/lab/faults", "")
				expect(t, n, "xargs </var/log/order", "before_runtime before_kubelet after_kubelet")
				expectGivenCA(t, c, n)
				// By the end of kubeadm the node has joined.
				if end := slices.Index(history, "fault kubeadm-end"); slices.Contains(history[end+1:], "kubeadm reset") {
					t.Errorf("%s was reset after it had joined", n.Name)
				}
				if role == boot.Init {
					plane = n
				}
				kubectl := boot.Admin(t, plane)
				if role != boot.Worker {
					kubectl.Await(t, "wait", "--namespace=kube-system", "pod/etcd-"+n.Name, "pod/kube-apiserver-"+n.Name, "--for=condition=Ready")
					testkit.Contains(t, kubectl.Await(t, "get", "nodes", "--selector=node-role.kubernetes.io/control-plane", "--output=name"), n.Name)
				}
				pod := kubectl.Pod(t, n, boot.Busybox)
				kubectl.Await(t, "exec", pod, "--", "nc", "-w", "5", "10.96.0.1", "443", "-e", "true") // no addon was left out
			}
		})
	}
}

func TestFailedBootstrapShowsAndIsTriedAgain(t *testing.T) {
	long(t)
	c := boot.NewCluster(t)
	n := c.Start(t, boot.Member{
		Role:    boot.Init,
		Inputs:  script("before_kubelet", "gate", "echo try >>/var/log/tries; test -e /open") + noted("after_kubelet", "after_kubelet"),
		Changes: []boot.Change{boot.Faults(boot.Fail)},
	})
	if len(n.CloudInit(t)) == 0 {
		t.Error("cloud-init reports no error")
	}
	expect(t, n, "wc -l </var/log/tries", "3")
	testkit.Contains(t, n.Run(t, "systemctl status "+bootstrapUnit+" || true"), "Active: failed")

	boot.Reboot(t, n)
	n.Await(t, "systemctl is-failed "+bootstrapUnit)
	if len(n.CloudInit(t)) == 0 {
		t.Error("in the next boot cloud-init reports no error")
	}
	expect(t, n, "wc -l </var/log/tries", "6")
	expect(t, n, "systemctl is-active "+bootstrapTimer, "active")

	n.Run(t, "touch /open") // and the timer does the rest
	n.Await(t, "grep -x after_kubelet /var/log/order")
	awaitSuccess(t, n)
	expectGivenCA(t, c, n)

	boot.Reboot(t, n)
	settle(t, n)
	boot.Admin(t, n).Ready(t, n)
	equal(t, "the history", strings.Join(n.History(t), ", "), "kubeadm init")
	expect(t, n, "cat /var/log/order", "after_kubelet")

	n.Run(t, "kubeadm reset --force; bash /var/lib/nodeconfig/bootstrap.sh")
	expectGivenCA(t, c, n)
	boot.Admin(t, n).Ready(t, n)
}

func TestScriptsMayReboot(t *testing.T) {
	t.Parallel()
	inputs := ""
	for _, phase := range []string{"before_runtime", "before_kubelet", "after_kubelet"} {
		inputs += script(phase, phase, "echo "+phase+" >>/var/log/order; reboot") + noted(phase, phase+"_2")
	}
	n := boot.NewCluster(t).Start(t, boot.Member{Role: boot.Init, Inputs: inputs})
	n.Await(t, "grep -x after_kubelet_2 /var/log/order")
	awaitSuccess(t, n)
	expect(t, n, "xargs </var/log/order", "before_runtime before_runtime_2 before_kubelet before_kubelet_2 after_kubelet after_kubelet_2")
	expect(t, n, "journalctl --list-boots --quiet | wc -l", "4")
	boot.Admin(t, n).Ready(t, n)
}

// A node with a cluster's data, or one that has joined, may be someone's only copy.
func TestBootstrapResetsOnlyItsOwnAttempt(t *testing.T) {
	long(t)
	for name, file := range map[string]string{"etcd data": "/var/lib/etcd/member/snap/db", "joined": "/etc/kubernetes/kubelet.conf"} {
		t.Run(name, func(t *testing.T) {
			n := boot.NewCluster(t).Start(t, boot.Member{Role: boot.Init, Changes: []boot.Change{boot.Faults(boot.Fail), boot.File(file, "theirs")}})
			n.CloudInit(t)
			boot.Reboot(t, n)
			if len(n.CloudInit(t)) == 0 {
				t.Error("cloud-init reports no error")
			}
			expect(t, n, "cat "+file, "theirs")
			testkit.Contains(t, strings.Join(n.History(t), ", "), "!kubeadm reset")
		})
	}
}

func TestEKSAfterKubeletScriptsSurviveACrash(t *testing.T) {
	long(t)
	for _, e := range eksNodes(t) {
		t.Run(e.name, func(t *testing.T) {
			e.image = append(slices.Clip(e.image), boot.Faults(boot.Crash, "after_kubelet"))
			n := e.start(t, noted("after_kubelet", "after_first")+staged("after_kubelet"))
			n.Await(t, "grep -x after_kubelet /var/log/order")
			boot.Reboot(t, n)
			n.CloudInit(t)
			n.Await(t, `test -z "$(systemctl list-jobs --no-legend)"`)
			equal(t, "the history", strings.Join(n.History(t), ", "), "fault after_kubelet")
			expect(t, n, "grep -E '^(kubelet|after_)' /var/log/order | xargs", "kubelet after_first kubelet after_kubelet kubelet")
		})
	}
}
