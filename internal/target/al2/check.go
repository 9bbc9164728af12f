package al2

import (
	"math"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

func (l *lowered) Check() {
	if version := l.Kubelet.Version; version.Minor > lastMinor {
		l.Problems.Add(problem.VersionOld, problem.At("kubernetes_version"), `There is no AL2 image for Kubernetes %s; the last is for 1.%d. Use target = "al2023" or "bottlerocket".`, version, lastMinor)
	} else {
		l.Problems.Add(problem.TargetEnded, problem.At("target"), `AWS stopped publishing AL2 images for EKS on 2025-11-26, so these nodes get no more fixes. Move to "al2023" or "bottlerocket".`)
	}
	l.CheckHost(l.kubelet, target.EKSListeners...)
	l.runtime.CheckConfig(l.kubelet)
	l.CheckEKSCluster("name")
	l.CheckMetadataBypass()
	l.checkGenerated()
	l.checkOptions()
	l.checkCalls()
	if l.call != nil && l.Adds() {
		l.checkSplice()
	}
	if l.Unchanged() && !l.existing.NeedsMIME(l.Mode) {
		l.existing.CheckUnrepaired()
	}
}

func (l *lowered) checkGenerated() {
	bootstrap := math.MaxInt
	if l.call != nil {
		bootstrap = l.call.Step
	}
	l.CheckRegenerated(bootstrap)
	l.runtime.CheckGenerated(slices.Concat(l.Changes(l.Image.RuntimeConfig), node.From(l.Changes(runtimeConfig), node.ScriptBlock)))
	l.CheckGenerated(nil, l.Changes(kubeletConfig, runtimeConfig, "/etc/eks/bootstrap.sh"))
	if !l.kubelet.Config.IsEmpty() {
		l.CheckGenerated(l.FirstPending(kubelet.Fields, kubelet.Taints), node.From(l.Changes(kubeletConfig), node.ScriptBlock))
	}
	var asFlags *problem.Path
	if len(l.flags) > 0 {
		asFlags = l.FirstPending(kubelet.Flags, kubelet.Labels, kubelet.Taints, kubelet.Fields)
	}
	l.CheckKubeletUnit("KUBELET_EXTRA_ARGS", asFlags)
}

func (l *lowered) checkOptions() {
	lacks := func(key ...string) bool { return l.Set.Value(key...).IsNull() }
	if e := l.Set.Get(name, "local-disks"); e != nil && e.Value.Text != "" {
		e.Cursor().OneOf(problem.ValueInvalid, l.Problems, "mount", "raid0", "raid10")
	}
	if e := l.Set.Get(name, "container-runtime"); e != nil && e.Value.IsKnown() && e.Value.Text != "containerd" {
		e.Report(l.Problems, problem.ExistingBootstrap, "bootstrap.sh exits on any runtime but containerd. Remove the option.")
	}
	if e := l.Set.Get(name, "enable-local-outpost"); e != nil && e.Value.Text == "true" && lacks(name, "cluster-id") {
		e.Report(l.Problems, problem.ValueMissing, "A node on an Outpost needs al2.cluster_id.")
	}
	guessesDNS := l.Set.Get(node.Cluster, node.CA) != nil && lacks(node.Cluster, "service_cidr") && lacks(kubelet.ClusterDNS.Key()...)
	if e := l.Set.Get(node.Cluster, "endpoint"); e != nil && guessesDNS {
		e.Report(l.Problems, problem.KubeletTrap, "Given the endpoint and the CA, bootstrap.sh does not look up the service range, and guesses the DNS address. Set cluster.service_cidr.")
	}
	if e := l.Set.Get(kubelet.Flags, "config-dir"); e != nil && e.Value.Text != kubeletDropIns && l.kubelet.Config.Get("kubeReserved").IsKnown() {
		e.Report(l.Problems, problem.Conflict, "A partial kube_reserved needs the provider's own --config-dir, to keep bootstrap.sh's other values. Give kube_reserved both cpu and memory.")
	}
}

// checkCalls requires that the node gets one bootstrap.sh call.
func (l *lowered) checkCalls() {
	existing, input := l.existing.Calls(l.Node, cloudinit.IsEKSBootstrap)
	for _, c := range input {
		l.Problems.Add(problem.ExistingBootstrap, c.At(), "The node must get one bootstrap.sh call, and a script block may not make it. Give the script as existing_user_data, or use the cluster and kubelet blocks.")
	}
	hasInput := len(l.Set.From(setting.Input)) > 0
	for i, c := range existing {
		switch {
		case l.Mode != node.Self:
			l.Problems.Add(problem.ExistingBootstrap, c.At(), `With bootstrapped_by = %q another bootstrap.sh call is added, which undoes this one. Remove the call, or use "self".`, l.Mode)
		case i == 0:
		case !c.Conditional:
			l.Problems.Add(problem.ExistingBootstrap, c.At(), "This is a second bootstrap.sh call; the first is at %s. The last to run undoes the others. Keep one.", existing[0].At())
		case l.Adds() || hasInput && !slices.Equal(c.Args(), existing[0].Args()):
			l.Problems.Add(problem.ExistingBootstrap, c.At(), "Settings can be merged into only one bootstrap.sh call, and this is another that may run in its place. Keep one: choose its options in variables, or retry it in a loop.")
		}
	}
}

// checkSplice requires that the new settings can be added to the existing call.
func (l *lowered) checkSplice() {
	c, addsFlags := l.call, len(l.flags) > 0
	_, onLine := c.words[extraArgs]
	flags, hasFlags := c.values[extraArgs]
	if addsFlags && !hasFlags && c.Sourced != "" {
		l.Problems.Add(problem.ExistingComputed, c.At(), "This script sources a file that is not in the user data. If that exports KUBELET_EXTRA_ARGS, the new --%s replaces it.", extraArgs)
	}
	computed := shell.IsComputed(flags)
	mayBeHidden := c.open && !onLine
	cannotAppend := computed && (!c.isAlone(extraArgs) || len(l.kubelet.Drop) > 0)
	switch {
	case !c.isEditable():
		l.Problems.Add(problem.Conflict, c.At(), "Settings can be added only to a bootstrap.sh call that is in a script part of its own, and this one is inside a cloud-config, a boothook, another file, eval or sh -c. Move it there, or remove it and use the cluster block.")
	case computed && l.kubelet.Hides(c.Script.Part.Body, flags):
		l.Problems.Add(problem.Conflict, c.At(), kubelet.ComputedTaints)
	case addsFlags && (mayBeHidden || cannotAppend):
		l.Problems.Add(problem.Conflict, c.At(), "The existing kubelet flags are worked out at boot in a way that new ones would replace. Give them as one quoted word after --%s.", extraArgs)
	}
}
