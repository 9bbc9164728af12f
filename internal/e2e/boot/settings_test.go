//go:build linux

package boot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// running is a node of the example, with the settings of testdata/on-premises.
type running struct {
	*boot.Node
	// state has the inputs and outputs of its resource.
	state   value.Value
	kubectl boot.Kubectl
	mirror  *boot.Mirror
	// peer is the address of a pod on the init node.
	peer string
}

func (r running) check(t *testing.T) {
	before := r.mirror.Requests()
	pod := r.kubectl.Pod(t, r.Node, "docker.io/library/busybox:1")
	if r.mirror.Requests() == before {
		t.Error("the pull did not reach the mirror")
	}
	r.checkPod(t, pod)
	r.checkNodeObject(t)
	r.checkKubeletConfig(t)
	r.checkHost(t)
	r.checkPorts(t)
	if r.state.Get("role").Text != "worker" {
		r.checkControlPlane(t)
	}
	if r.VM {
		r.checkKernel(t, pod)
	}
}

func (r running) checkPod(t *testing.T, pod string) {
	limits := r.kubectl.Await(t, "exec", pod, "--", "awk", "/locked memory/ { print $4, $5 }", "/proc/self/limits")
	equal(t, "the pod's memlock limit", limits, "32768 49152")
	r.kubectl.Await(t, "exec", pod, "--", "ping", "-c", "1", r.peer)
	// kube-proxy has to lead the service's address to the moved port.
	r.kubectl.Await(t, "exec", pod, "--", "nc", "-w", "5", "10.96.0.1", "443", "-e", "true")
}

func (r running) checkNodeObject(t *testing.T) {
	object := r.kubectl.Node(t, r.Node)
	includes(t, "labels", object.Get("metadata", "labels"), r.state.Get("labels"))
	equal(t, "the kubelet's port", object.Get("status", "daemonEndpoints", "kubeletEndpoint", "Port").Text, r.state.Get("ports", "kubelet").Text)
	testkit.Contains(t, object.Get("status", "addresses").JSON(), testkit.Quote(r.Address.String()))
	taint, taints := testkit.YAML(t, "{key: example.com/slow, effect: PreferNoSchedule}"), object.Get("spec", "taints")
	if !slices.ContainsFunc(taints.Items, func(v value.Value) bool { return value.Equal(v, taint) }) {
		t.Errorf("the taints are %s, without %s", taints.JSON(), taint.JSON())
	}
}

func (r running) checkKubeletConfig(t *testing.T) {
	promised := testkit.JSON(t, r.state.Get("effective_kubelet_config").Text)
	delete(promised.Fields, "registerWithTaints") // kubeadm adds its own, so the Node is checked for those
	actual := r.kubectl.Configz(t, r.Node)
	includes(t, "configz", actual, promised)
	includes(t, "configz", actual, testkit.YAML(t, "{systemReserved: {memory: 512Mi}, evictionHard: {memory.available: 200Mi}}"))
	equal(t, "maxPods", actual.Get("maxPods").Text, r.state.Get("kubelet", "max_pods").Text)
}

func (r running) checkHost(t *testing.T) {
	for name, want := range r.state.Get("sysctls").Fields {
		expect(t, r.Node, "sysctl -n "+name, want.Text)
	}
	expect(t, r.Node, "sysctl -n net.ipv4.ip_forward", "1")
	expect(t, r.Node, "stat -c %a /etc/lab/greeting; cat /etc/lab/greeting", "640\nhéllo from "+r.Name)
	expect(t, r.Node, "cat /var/log/order", "before_kubelet alone\nafter_kubelet joined")
	expectProxy(t, r.Node, r.mirror.Proxy)
}

func (r running) checkPorts(t *testing.T) {
	var promised []string
	for _, port := range r.state.Get("listening_ports").Items {
		promised = append(promised, port.Get("port").Text)
	}
	slices.Sort(promised)
	// A controller that loses its election on a busy host is away for a while.
	boot.Await(t, "the ports of listening_ports", func() error {
		out, err := r.Try(`ss -Hltnp | awk '/"(kube|etcd)/ { sub(/.*:/, "", $4); print $4 }' | LC_ALL=C sort -u`)
		if open := strings.Fields(out); err == nil && !slices.Equal(open, promised) {
			return fmt.Errorf("%v are open, not %v", open, promised)
		}
		return err
	})
}

// checkControlPlane needs each probe to have followed its port.
func (r running) checkControlPlane(t *testing.T) {
	for _, component := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		r.kubectl.Await(t, "wait", "--namespace=kube-system", "pod/"+component+"-"+r.Name, "--for=condition=Ready")
	}
	objects := r.kubectl.Await(t, "get", "--namespace=kube-system", "pod/kube-apiserver-"+r.Name, "daemonset/kube-proxy", "--output=json")
	testkit.Contains(t, objects, "HTTPS_PROXY", "!"+boot.Secret)
	expect(t, r.Node, "cat /etc/kubernetes/pki/ca.crt", strings.TrimSpace(r.state.Get("certificate_authority").Text))
}

// checkKernel has what a container node cannot show.
func (r running) checkKernel(t *testing.T, pod string) {
	expect(t, r.Node, "grep -o ^br_netfilter /proc/modules", "br_netfilter")
	expect(t, r.Node, "swapon --show --noheadings", "")
	// All pods together get the machine's memory, less system_reserved.
	reserved := `echo $(( $(awk '/^MemTotal/ { print $2 }' /proc/meminfo) / 1024 - $(cat /sys/fs/cgroup/kubepods.slice/memory.max) / 1024 / 1024 ))`
	expect(t, r.Node, reserved, "512")
	// Only the systemd driver gives a container a scope.
	id := r.kubectl.Await(t, "get", "pod", pod, "--output=jsonpath={.status.containerStatuses[0].containerID}")
	expect(t, r.Node, "systemctl is-active cri-containerd-"+strings.TrimPrefix(id, "containerd://")+".scope", "active")
}

// includes fails unless got has every leaf of want, which must have some.
func includes(t *testing.T, path string, got, want value.Value) {
	t.Helper()
	switch {
	case want.IsNull() || want.IsEmpty():
		t.Errorf("nothing is expected of %s", path)
	case want.Kind == value.Map:
		for key, field := range want.Fields {
			includes(t, path+"."+key, got.Get(key), field)
		}
	default:
		equal(t, path, got.JSON(), want.JSON())
	}
}
