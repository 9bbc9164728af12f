//go:build linux

package boot_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const upgradedKubelet = `
kubelet {
  max_pods = 61
}
proxy {
  https    = "http://u:` + boot.Secret + `@192.0.2.1:3128"
  no_proxy = ["192.0.2.0/24", "registry.k8s.io"]
}
`

const upgradedPorts = `
ports {
  api_server         = 16443
  etcd               = 12379
  etcd_peer          = 12380
  etcd_metrics       = 12381
  controller_manager = 11257
  scheduler          = 11259
  kubelet            = 11250
}`

func TestUpgradeAcrossAMinorVersion(t *testing.T) {
	long(t)
	c := boot.NewCluster(t)
	members := []boot.Member{{Role: boot.Init, Address: c.Endpoint}, {Role: boot.Worker, Address: boot.NewAddress()}}
	var nodes []*boot.Node
	for i := range members {
		members[i].Version, members[i].Inputs, members[i].Changes = boot.OlderVersion, upgradedKubelet+upgradedPorts, []boot.Change{boot.OlderKubernetes}
		nodes = append(nodes, c.Start(t, members[i]))
	}
	nodes[0].Provisioned(t)
	nodes[1].Provisioned(t)
	kubectl := boot.Admin(t, nodes[0])
	kubectl.Pod(t, nodes[1], boot.Busybox)

	for i, command := range []string{"upgrade apply v" + boot.Version + " --yes --patches /etc/kubernetes/patches", "upgrade node"} {
		n := nodes[i]
		members[i].Version = boot.Version
		script := boot.HostScript(t, c.Inputs(members[i]))
		testkit.Contains(t, exits(t, 1, n, script), "Upgrade it with kubeadm first")
		n.Run(t, "mv /opt/next/kubeadm /usr/bin/; kubeadm "+command+"; mv /opt/next/kubelet /usr/bin/; systemctl restart kubelet")
		kubectl.Await(t, "wait", "node/"+n.Name, "--for=jsonpath={.status.nodeInfo.kubeletVersion}=v"+boot.Version)
		includes(t, "configz", kubectl.Configz(t, n), testkit.YAML(t, "{maxPods: 61, port: 11250}"))
		applies(t, n, script)
		applies(t, n, script, "--check")
		kubectl.Pod(t, n, boot.Busybox)
	}
	equal(t, "the API server", testkit.JSON(t, kubectl.Await(t, "get", "--raw", "/version")).Get("gitVersion").Text, "v"+boot.Version)
	for _, pod := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		kubectl.Await(t, "wait", "--namespace=kube-system", "pod/"+pod+"-"+nodes[0].Name, "--for=condition=Ready")
	}
	expect(t, nodes[0], `ss -Hltnp | awk '/"(kube-[acs]|etcd)/ { sub(/.*:/, "", $4); print $4 }' | sort -u | xargs`, "11257 11259 12379 12380 12381 16443")
	expect(t, nodes[0], "grep -l http://192.0.2.1:3128 /etc/kubernetes/manifests/* | wc -l; grep -r "+boot.Secret+" /etc/kubernetes || true", "3")
}
