// Package linux takes the subjects of a Linux host through each phase, in the one order that every target needs.
package linux

import (
	"cmp"
	"path"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// ReadTimeline adds the settings that the existing data's files and commands make. Call it once the envelope has been read.
func ReadTimeline(n *node.Node) {
	kernel.ReadExisting(n)
	unit.ReadExisting(n)
}

// ReadInputs reads the inputs of a host with a writable /etc, but for the proxy, which depends on the others.
func ReadInputs(n *node.Node) {
	n.ReadFiles()
	n.ReadScripts(n.ReadHostScript)
	kernel.ReadSysctls(n)
	kernel.ReadModules(n)
	ReadTrustedCAs(n)
}

// ReadTrustedCAs gives each certificate its file.
func ReadTrustedCAs(n *node.Node) {
	n.TrustedCAs(setting.Key{node.Files}, func(name, pem string, from value.Cursor) {
		n.Set.Add(node.FileEntry(path.Join(n.Image.Trust.Dir, name+cmp.Or(n.Image.Trust.Ending, ".crt")), value.Str(pem), hostos.Public, from))
	})
}

// Peers is what a target knows of the other programs on the node, and of its cluster.
type Peers struct {
	kernel.Peers
	// Listeners are the ports that they take.
	Listeners []ports.Listener
	// Services is the cluster's service range, where the cluster block need not give it.
	Services value.Value
	// BootstrapStep is the existing data's last step before a bootstrap that writes the kubelet's unit.
	BootstrapStep int
}

// Check runs the rules that hold on every Linux target.
func Check(n *node.Node, k *kubelet.Lowered, peers Peers) {
	n.CheckKubelet(k, peers.Listeners...)
	kernel.Check(n, peers.Peers)
	n.CheckClusterDNS(peers.Services)
	hostfile.Check(n)
	unit.Check(n)
	unit.CheckEdits(n, k, peers.BootstrapStep)
}

// CheckServingCertificate reports a request that none of Kubernetes' own controllers approves (kubernetes, pkg/controller/certificates/approver).
func CheckServingCertificate(n *node.Node) {
	e := n.Set.Get(kubelet.ServerTLSBootstrap.Key()...)
	if e == nil || !e.Value.IsTrue() || n.MayChangeMore() {
		return
	}
	approves := n.Timeline.RunsCommandWith("certificate", "approve") || n.Timeline.RunsCommandWith("-approver") || n.Timeline.AnyFileContains("-approver") || n.Timeline.AnyFileContains("certificate approve")
	if !approves {
		e.Report(n.Problems, problem.Doubt{Code: problem.KubeletTrap}, "Nothing in this cluster will approve the kubelet's request for a serving certificate, and until then kubectl logs and exec fail. Remove the setting, or run an approver such as kubelet-csr-approver.")
	}
}
