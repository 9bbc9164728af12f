package rancher

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// This file has the rules that only RKE2 has. Its paths are in rancher/rke2.

func (b *builder) hasCISProfile() bool { return strings.HasPrefix(b.given("profile").Text, "cis") }

// protectsKernel is what the program gives the kubelet's protectKernelDefaults (setCISFlags, pkg/cli/cmds/profile_linux.go).
func (b *builder) protectsKernel() value.Value {
	switch {
	case b.hasCISProfile():
		return value.Boolean(true)
	case b.product == rke2 && b.given("profile").IsUnknown():
		return value.UnknownValue
	}
	return b.given(protectKernel)
}

// A server with any profile exits without these (validateETCDReqs, pkg/cli/cmds/profile_linux.go).
const addEtcdUser = `getent group etcd >/dev/null || groupadd --system etcd
getent passwd etcd >/dev/null || useradd --system --gid etcd --no-create-home --shell /sbin/nologin etcd
`

// lowerProfile adds all that a profile needs but its sysctls, which are the kubelet's too.
func (l *lowered) lowerProfile() {
	if l.command != agent && l.value("profile").IsKnown() {
		l.work.AddStep(addEtcdUser)
	}
}

func (l *lowered) checkRKE2() {
	l.checkProfile()
	l.checkChoices("cni", "calico", "canal", "cilium", "flannel", "multus", "none")
	l.checkChoices("ingress-controller", "ingress-nginx", "none", "traefik")
	if e := l.entry("cni"); e != nil && e.Value.IsKnown() { // validateCNI, pkg/cli/cmds/server.go
		plugins := strings.Split(e.Value.Text, ",")
		if primary := slices.Index(plugins, "multus") + 1; primary > 1 || len(plugins) != primary+1 || plugins[primary] == "multus" {
			e.Report(l.Problems, problem.ValueInvalid, `RKE2 exits unless cni is one plugin, or "multus" and then one plugin.`)
		}
	}
	// Any other name goes to the kubelet, which exits on it (pkg/rke2/rke2_linux.go; pkg/cli/cmds/root.go).
	l.checkChoices("cloud-provider-name", "aws", "external", "harvester", "ovirt", "rancher-vsphere")
	name, config := l.entry("cloud-provider-name"), l.entry("cloud-provider-config")
	if external, cloud := l.entry("node-external-ip"), cmp.Or(name, config); external != nil && cloud != nil { // pkg/cli/cmds/root.go
		external.Report(l.Problems, problem.ValueInvalid, "RKE2 exits on node-external-ip together with the cloud provider of %s. Remove one of them.", cloud.At)
	}
	if config != nil && l.value("cloud-provider-name").IsNull() { // pkg/rke2/rke2_linux.go
		config.Report(l.Problems, problem.ValueMissing, "RKE2 exits on cloud-provider-config without cloud-provider-name.")
	}
	l.checkJoinPort()
}

func (l *lowered) checkProfile() {
	profiles := []string{"cis"}
	if l.release.has(etcdProfile) {
		profiles = append(profiles, "etcd")
	}
	if l.release.minor == kubelet.Oldest {
		profiles = append(profiles, "cis-1.23")
	}
	l.checkChoices("profile", profiles...)
	if !l.hasCISProfile() {
		return
	}
	for _, e := range []*setting.Entry{l.entry(protectKernel), l.Set.Get(kubelet.ProtectKernelDefaults.Key()...)} {
		if e != nil && e.Value.IsFalse() {
			e.Report(l.Problems, problem.KubeletCombination, "The CIS profile needs this to be true. Remove one of them.")
		}
	}
}

// The API server answers a node that joins with 401, for ever (pkg/cli/defaults/defaults.go).
func (l *lowered) checkJoinPort() {
	e := l.entry(serverURL)
	if e == nil {
		e = l.Set.Get(node.Cluster, "endpoint")
	}
	if e == nil {
		return
	}
	if _, port, _ := node.SplitEndpoint(e.Value.Text); port == strconv.Itoa(apiPort) {
		e.Report(l.Problems, problem.Doubt{Code: problem.PortEndpoint}.With(problem.At("target")), "Nodes join RKE2 on port %d, and 6443 is only the API server's. Leave the port out, unless a load balancer maps it.", l.joinPort)
	}
}
