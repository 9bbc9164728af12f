//go:build linux

package boot_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestReplacingNodes(t *testing.T) {
	t.Parallel()
	c := boot.NewCluster(t)
	// So that the old Nodes are soon not Ready, which kubeadm waits for.
	first := c.Start(t, boot.Member{Role: boot.Init, Kubeadm: `controller_manager_extra_args = { node-monitor-grace-period = "25s" }`})
	first.Provisioned(t)
	kubectl := boot.Admin(t, first)
	c.Start(t, boot.Member{Role: boot.ControlPlane}).Provisioned(t)
	members := func(t *testing.T) []string {
		const certs = "/etc/kubernetes/pki/etcd/"
		list := kubectl.Await(t, "exec", "--namespace=kube-system", "etcd-"+first.Name, "--",
			"etcdctl", "--cacert="+certs+"ca.crt", "--cert="+certs+"peer.crt", "--key="+certs+"peer.key", "member", "list")
		return strings.Split(list, "\n")
	}
	plane := boot.Member{Role: boot.ControlPlane, Address: boot.NewAddress()}
	worker := boot.Member{Role: boot.Worker, Address: boot.NewAddress(), Inputs: `labels = { changed = "1", gone = "1" }`}
	var names, before []string
	if !t.Run("the old machines", func(t *testing.T) {
		for _, n := range []*boot.Node{c.Start(t, plane), c.Start(t, worker)} {
			n.Provisioned(t)
			kubectl.Await(t, "label", "--overwrite", "node", n.Name, "theirs=1")
			names = append(names, "node/"+n.Name)
		}
		before = members(t)
	}) {
		return
	}
	kubectl.Await(t, append([]string{"wait", "--for=condition=Ready=Unknown"}, names...)...)

	plane.Inputs = gpuTaint
	worker.Inputs = "labels = { changed = \"2\" }\n" + gpuTaint + noted("after_kubelet", "after_kubelet")
	newPlane, newWorker := c.Start(t, plane), c.Start(t, worker)

	t.Run("a control plane", func(t *testing.T) {
		newPlane.Provisioned(t)
		kubectl.Await(t, "wait", "--namespace=kube-system", "pod/etcd-"+newPlane.Name, "--for=condition=Ready")
		after := members(t)
		for _, member := range before {
			if stayed, isOwn := slices.Contains(after, member), strings.Contains(member, newPlane.Name); stayed == isOwn || len(after) != 3 {
				t.Errorf("the members were %q, and are %q", before, after)
			}
		}
		testkit.Contains(t, kubectl.Node(t, newPlane).Get("spec").JSON(), `"gpu"`, `!"unschedulable"`)
	})
	t.Run("a worker", func(t *testing.T) {
		failure := newWorker.Await(t, "grep -m1 'run: kubectl' /var/log/nodeconfig.log")
		object := kubectl.Node(t, newWorker)
		testkit.Contains(t, object.Get("metadata", "labels").JSON(), `"changed":"2"`, `"theirs":"1"`, `!"gone"`)
		equal(t, "unschedulable", object.Get("spec", "unschedulable").Text, "true")

		runNamedCommand(t, kubectl, failure)
		finish(t, newWorker)
		testkit.Contains(t, kubectl.Node(t, newWorker).Get("spec").JSON(), `"gpu"`, `!"unschedulable"`)
	})
}
