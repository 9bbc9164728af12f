package talos

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// listeners are Talos's own (pkg/machinery/constants/constants.go).
var listeners = []ports.Listener{ports.Fixed(50000, "Talos API", ""), ports.Fixed(7445, "KubePrism", ports.Loopback)}

// kubeProxy is what Talos gives it (controllers/k8s/control_plane.go).
var kubeProxy = value.MapOf(value.Fields{"mode": value.Str("nftables"), "conntrack": value.MapOf(value.Fields{"maxPerCore": value.Int(0)})})

func (l *lowered) Check() {
	l.checkVersions()
	l.CheckKubelet(l.kubelet, listeners...)
	l.CheckClusterDNS(value.Str(strings.Join(l.network("serviceSubnets").Texts(), ",")))
	kernel.Check(l.Node, kernel.Peers{KubeProxy: kubeProxy})
	// The control plane's manifests may have an approver.
	if !strings.Contains(l.at(place{keys: []string{"cluster"}}).JSON(), "approver") && !l.ExistingIsUnknown() {
		linux.CheckServingCertificate(l.Node)
	}
	l.checkLabels()
	l.checkKubeletPaths()
	l.checkCredentialFlags()
	l.checkSysctlNames()
	l.checkRuntime()
	l.checkRegistries()
	l.checkFiles()
	l.checkDeletions()
}

// checkLabels follows syncOnce in controllers/k8s/node_apply.go, which has the kubelet's rights on a worker.
func (l *lowered) checkLabels() {
	for _, e := range l.Set.Under(kubelet.Labels) {
		if l.role == roleWorker && kubelet.IsReservedLabel(e.Leaf()) && l.Kubelet.LabelsLater(e) {
			e.Report(l.Problems, problem.LabelReserved, "A worker may not give itself %q, and Talos sends all its labels in one update, so every one would be lost. "+
				"Use node.kubernetes.io or a domain of your own, or add this one with kubectl.", problem.Clip(e.Leaf()))
		}
	}
}

// checkCredentialFlags reports the flags that Talos sets after it has merged extraArgs (controllers/k8s/kubelet_spec.go).
func (l *lowered) checkCredentialFlags() {
	hasProviders := l.at(inMachine("kubelet", "credentialProviderConfig")).IsKnown() || l.named("KubeCredentialProviderConfig") != nil
	for _, flag := range []string{"image-credential-provider-bin-dir", "image-credential-provider-config"} {
		if e := l.Set.Get(kubelet.Flags, flag); e != nil && hasProviders {
			e.Report(l.Problems, problem.Shadowed, "With its own config of credential providers, Talos replaces this flag. Remove one of them.")
		}
	}
}

// checkSysctlNames follows Path in pkg/machinery/kernel/kernel.go.
func (l *lowered) checkSysctlNames() {
	for _, e := range l.Set.Under(kernel.Sysctls) {
		if strings.Contains(e.Leaf(), "*") {
			e.Report(l.Problems, problem.Lost, "Talos expands no * in a sysctl's name. Name each one, such as all and default.")
		}
	}
}

// checkDeletions reports a setting inside something that the existing data takes out of the config.
func (l *lowered) checkDeletions() {
	reported := map[string]bool{}
	for _, c := range l.changes {
		i := l.indexOf(c.documentID)
		if i < 0 {
			continue
		}
		for depth := range len(c.keys) {
			above := value.Cursor{Value: l.docs[i].raw, Path: l.docs[i].Path}.Attr(c.keys[:depth]...)
			if at := above.At(); above.Get(deletion).IsKnown() && !reported[at.String()] {
				reported[at.String()] = true
				l.Problems.Add(problem.Conflict, at, "This deletes what has to hold %s. Move the deletion to an earlier patch of its own.", strings.Join(c.keys, "."))
			}
		}
	}
}
