package al2

import (
	"math"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

func (l *lowered) Check() {
	if version := l.Kubelet.Version; version.Minor > lastMinor {
		l.Problems.Add(problem.VersionOld, problem.At("kubernetes_version"), `There is no AL2 image for Kubernetes %s; the last is for 1.%d. Use target = "al2023" or "bottlerocket".`, version, lastMinor)
	} else {
		l.Problems.Add(problem.TargetEnded, problem.At("target"), `AWS stopped publishing AL2 images for EKS on 2025-11-26, so these nodes get no more fixes. Move to "al2023" or "bottlerocket".`)
	}
	linux.Check(l.Node, l.kubelet, linux.Peers{Listeners: eks.Listeners, BootstrapStep: l.bootstrapStep()})
	l.runtime.CheckConfig(l.kubelet)
	eks.CheckCluster(l.Node, "name")
	eks.CheckMetadataBypass(l.Node)
	l.checkGenerated()
	l.checkEarlyWork()
	l.checkOptions()
	eks.CheckKubeletSecrets(l.Node)
	l.checkCalls()
	l.checkVariables()
	l.checkModule()
	if l.Adds() {
		l.checkAdditions()
	}
	l.existing.CheckStrict()
	l.existing.CheckCarried(l.Unchanged())
	// Without cloud-init's scripts no AL2 node starts, whoever makes the call.
	l.existing.CheckArrives(cloudinit.Additions{Scripts: true})
	if l.Mode != node.Self && l.before != "" {
		l.existing.CheckTakesUnnamed()
	}
	l.checkUbuntu()
}

// bootstrapStep is the existing data's last step before bootstrap.sh runs.
func (l *lowered) bootstrapStep() int {
	if len(l.calls) > 0 {
		return l.call.Step
	}
	return math.MaxInt
}

// checkEarlyWork reports what comes before bootstrap.sh has mounted the disks and started containerd.
func (l *lowered) checkEarlyWork() {
	if l.unseen != nil { // the call may come anywhere
		return
	}
	eks.CheckLocalDisks(l.Node, eks.LocalDisks{Strategy: l.Set.Get(name, "local-disks"), BootstrapStep: l.bootstrapStep()})
	// It is only advice, since an image that was built with cached containers has containerd running (templates/al2/provisioners/install-worker.sh).
	for _, c := range eks.EarlyRuntimeClients(l.Node, l.bootstrapStep()) {
		eks.ReportEarlyClient(l.Node, problem.ScriptBlocks, c)
	}
}

func (l *lowered) checkGenerated() {
	hostfile.CheckRegenerated(l.Node, l.bootstrapStep())
	l.runtime.CheckGenerated(slices.Concat(l.Timeline.Changes(l.Image.RuntimeConfig), timeline.From(l.Timeline.Changes(runtimeConfig), timeline.ScriptBlock)))
	hostfile.CheckGenerated(l.Node, nil, l.Timeline.Changes(kubeletConfig, runtimeConfig, bootstrapScript))
	if !l.kubelet.Config.IsEmpty() {
		hostfile.CheckGenerated(l.Node, l.FirstNew(kubelet.Fields, kubelet.Taints), timeline.From(l.Timeline.Changes(kubeletConfig), timeline.ScriptBlock))
	}
	var asFlags *problem.Path
	routesSettings := l.Routes() && len(l.Set.Routed()) > 0
	if len(l.flags) > 0 || routesSettings {
		asFlags = l.FirstNew(kubelet.Flags, kubelet.Labels, kubelet.Taints, kubelet.Fields)
	}
	unit.CheckDropInsOverFile(l.Node, l.kubelet)
	for _, e := range l.bootLabels() {
		unit.CheckTakesMore(l.Node, e.At)
	}
	if l.appendsAtStart() {
		l.work.CheckAppended(l.kubelet.Delivery)
	} else {
		unit.CheckKubeletDropIns(l.Node, hostos.ExtraArgs, asFlags)
	}
	if l.Kubelet.OwnConfig && !l.kubelet.Config.IsEmpty() {
		unit.RefuseOwnFile(l.Node, "config")
	}
	l.work.Check("")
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
		e.Report(l.Problems, problem.Doubt{Code: problem.KubeletTrap}, "Given the endpoint and the CA, bootstrap.sh does not look up the service range, and guesses the DNS address. Set cluster.service_cidr.")
	}
	if e := l.Set.Get(kubelet.Flags, "config-dir"); e != nil && e.Value.Text != unit.KubeletDropIns && l.kubelet.Config.Get("kubeReserved").IsKnown() {
		e.Report(l.Problems, problem.Conflict, "A partial kube_reserved needs the provider's own --config-dir, to keep bootstrap.sh's other values. Give kube_reserved both cpu and memory.")
	}
}

// checkCalls requires that the node gets one bootstrap.sh call.
func (l *lowered) checkCalls() {
	existing, input := l.Timeline.Calls(eks.IsBootstrapCall)
	for _, c := range input {
		l.Problems.Add(problem.ExistingBootstrap, c.At(), "The node must get one bootstrap.sh call, and a script block may not make it. Give the script as existing_user_data, or use the cluster and kubelet blocks.")
	}
	for i, c := range existing {
		if l.Mode != node.Self {
			l.Problems.Add(problem.ExistingBootstrap, c.At(), `With bootstrapped_by = %q another bootstrap.sh call is added, which undoes this one. Remove the call, or use "self".`, l.Mode)
		} else if i > 0 {
			l.checkLaterCall(c, existing[0])
		}
	}
}

// checkLaterCall judges a bootstrap.sh call that follows the first one in the existing data.
func (l *lowered) checkLaterCall(c, first timeline.Call) {
	if !c.Conditional {
		l.Problems.Add(problem.ExistingBootstrap, c.At(), "This is a second bootstrap.sh call; the first is at %s. The last to run undoes the others. Keep one.", first.At())
		return
	}
	mayMissInputs := l.hasOptionInput() && !slices.Equal(c.Args(), first.Args())
	if len(l.options) > 0 || mayMissInputs {
		l.Problems.Add(problem.ExistingBootstrap, c.At(), "The cluster and al2 blocks can be merged into only one bootstrap.sh call, and this is another that may run in its place. Keep one: choose its options in variables, or retry it in a loop.")
	}
}

func (b *builder) hasOptionInput() bool {
	return len(b.Set.From(setting.Input, node.Cluster))+len(b.Set.From(setting.Input, name)) > 0
}

// checkAdditions requires that the new settings can be added to the existing call, or beside it.
func (l *lowered) checkAdditions() {
	l.existing.CheckTakesMore(l.calls)
	c, at := l.call, l.unseen
	if len(l.calls) == 1 && !l.editsCall() {
		at = c.At()
	}
	if at != nil && len(l.options) > 0 {
		l.Problems.Add(problem.Conflict, at, "%s is an option of the bootstrap.sh call, and a call in a template, another file, eval or sh -c is never edited. Give the call that option yourself.", l.FirstNew(node.Cluster, name))
	}
	if c == nil || l.appendsAtStart() {
		return
	}
	if shell.IsComputed(c.values[extraArgs]) && len(l.kubelet.Drop) > 0 {
		l.Problems.Add(problem.Conflict, c.At(), "The existing kubelet flags are worked out at boot, so their --%s cannot be taken out. Remove it there.", l.kubelet.Drop[0])
	}
}

// checkVariables finds options that are set as variables, and that do not reach bootstrap.sh.
func (l *lowered) checkVariables() {
	const why = "It counts only if the script that calls bootstrap.sh exports it, and the call lacks that option. Use the kubelet and al2 blocks."
	if l.unseen != nil || len(l.Timeline.Changes(bootstrapScript)) > 0 || l.ExistingIsUnknown() {
		return
	}
	unit.CheckUnreadVariables(l.Node, eks.BootstrapVariables, func(variable string) bool {
		reaches := func(c timeline.Call) bool { return c.Env[variable] != "" || c.Sourced != "" }
		reachesCall := (l.call != nil && reaches(l.call.Call)) || slices.ContainsFunc(l.calls, reaches)
		reachesKubeletUnit := variable == hostos.ExtraArgs && unit.KubeletMayGet(l.Node, variable)
		return reachesCall || reachesKubeletUnit
	}, why)
}

// checkModule requires what the module needs: it joins the parts into one script under set -e, and adds its call
// (terraform-aws-eks, templates/al2_user_data.tpl). A managed group's routed parts become one script too.
func (l *lowered) checkModule() {
	isManaged := l.Mode == node.EKS && l.Routes()
	if l.Mode != node.Module && !isManaged {
		return
	}
	eks.CheckFragment(l.Node, l.fragment, `\`)
	for _, p := range l.existing.Parts {
		if !p.IsPlainShell() {
			l.Problems.Add(problem.ExistingFormat, p.At.Line(p.Line), "The module runs this as bash before its bootstrap.sh call, and would stop at it. Write it as a shell script, or use file and script blocks.")
		}
	}
	next := "The module's bootstrap.sh call"
	if isManaged {
		next = "Another part"
	}
	for _, s := range l.Timeline.Scripts {
		part := l.existing.PartOf(s)
		if part == nil {
			continue
		}
		hasLaterPart := part != l.existing.Parts[len(l.existing.Parts)-1]
		isFollowed := !isManaged || l.before != "" || hasLaterPart
		if s.IsBroken && l.before != "" {
			l.Problems.Add(problem.ScriptInvalid, s.At, "This script does not parse, and the new settings come after it in the same script, so they would never be reached. Correct it.")
		}
		for _, c := range s.Calls {
			if isFollowed && c.Program() == "exit" && !c.Conditional && !c.Foreign && !c.Apart {
				l.Problems.Add(problem.ExistingBootstrap, c.Origin(s.At), "%s comes after this in the same script, and would never be reached. Remove it.", next)
			}
		}
	}
}
