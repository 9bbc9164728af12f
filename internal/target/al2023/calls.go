package al2023

import (
	"math"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

func (b *builder) checkBootstrapCalls() {
	// On AL2023 the old script only exits (templates/al2023/runtime/rootfs/etc/eks/bootstrap.sh).
	existing, input := b.Timeline.Calls(func(c shell.Call) bool { return !c.Conditional && eks.IsBootstrapCall(c) })
	for _, call := range slices.Concat(existing, input) {
		b.Problems.Add(problem.ExistingBootstrap, call.At(), "On AL2023, /etc/eks/bootstrap.sh only prints an error, and its arguments are lost. Remove the call, and move them to the cluster and kubelet blocks.")
	}
	existing, input = b.Timeline.Calls(func(c shell.Call) bool { return !c.Conditional && isNodeadm(c) })
	for _, call := range input {
		b.Problems.Add(problem.ExistingBootstrap, call.At(), "AL2023 runs nodeadm itself, and a second run from a script block is not supported. Give its settings as typed settings.")
	}
	for _, call := range existing {
		if len(b.ownCalls) == 0 {
			b.checkSecondRun(call)
		}
	}
	unit.CheckUnreadVariables(b.Node, eks.BootstrapVariables, func(string) bool { return b.ExistingIsUnknown() }, "That is AL2's. "+target.UseKubeletBlock)
}

// checkSecondRun judges a call beside the image's own run, which has a NodeConfig too.
func (b *builder) checkSecondRun(c timeline.Call) {
	files, onlyFiles := sources(c.Call)
	lacksCluster := func(file string) bool {
		w := b.Timeline.ContentAfter(file, func(step int) bool { return step < c.Step })
		if w == nil || shell.IsComputed(w.Content) {
			return false
		}
		config, fault := yaml.Parse(w.Content, 1)
		return fault == nil && config.Get("spec", "cluster", "apiServerEndpoint").IsNull()
	}
	switch {
	case onlyFiles && !slices.ContainsFunc(files, func(file string) bool { return !lacksCluster(file) }):
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "AL2023 runs nodeadm itself, and this second run would stop because its file lacks the cluster details. Write the file to %s, and remove the call.", lateDir)
	case onlyFiles && b.Adds():
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "AL2023 runs nodeadm itself, and this second run starts the node from its own file, without the new settings. Write the file to %s, and remove the call.", lateDir)
	default:
		b.Problems.Add(problem.ExistingFlaw, c.At(), "AL2023 runs nodeadm itself, and this second run starts the kubelet early. Which NodeConfig holds may change at the next boot. Write its settings to %s, and remove the call.", lateDir)
	}
}

func needsKubelet(c shell.Call) bool {
	if c.Program() != "systemctl" {
		return false
	}
	args := c.Args()
	has := func(words ...string) bool {
		return slices.ContainsFunc(args, func(a string) bool { return slices.Contains(words, a) })
	}
	return has("kubelet", "kubelet.service") && has("start", "restart", "is-active")
}

// The kubelet starts after cloud-init (templates/al2023/runtime/rootfs/etc/systemd/system/nodeadm-run.service).
func (b *builder) checkKubeletCalls() {
	existing, input := b.Timeline.Calls(needsKubelet)
	runs, _ := b.Timeline.Calls(isNodeadm)
	existing = slices.DeleteFunc(existing, func(c timeline.Call) bool {
		followsNodeadm := len(runs) > 0 && runs[0].Step < c.Step
		return b.existing.PartOf(c.Script) == nil || followsNodeadm
	})
	input = slices.DeleteFunc(input, func(c timeline.Call) bool { return c.Script.Phase.MayBe(timeline.AfterKubelet) })
	for _, call := range slices.Concat(existing, input) {
		var check problem.Check = problem.Flaw{Error: problem.ScriptInvalid, Warning: problem.ScriptBlocks}
		if slices.Contains(call.Args(), "start") { // it only starts the kubelet early
			check = problem.ScriptBlocks
		}
		b.Problems.Add(check, call.At(), `On AL2023 the kubelet starts only when every script has ended, so this script finds none, and waiting for it keeps the node from joining. Use a script block with phase = "after_kubelet".`)
	}
}

// bootstrapStep is the existing data's last step before nodeadm mounts the disks and starts containerd.
// That is after all of them, unless the data calls nodeadm itself.
func (b *builder) bootstrapStep() int {
	if runs, _ := b.Timeline.Calls(isNodeadm); len(runs) > 0 {
		return runs[0].Step
	}
	return math.MaxInt
}

// The image does not enable containerd's unit, and nodeadm starts it (nodeadm/internal/containerd/daemon.go).
func (b *builder) checkRuntimeCalls() {
	for _, c := range eks.EarlyRuntimeClients(b.Node, b.bootstrapStep()) {
		var check problem.Check = problem.Flaw{Error: problem.ScriptInvalid, Warning: problem.ScriptBlocks}
		if mayWaitOrSkip := c.Conditional || c.MayFail || c.Apart || c.Foreign; mayWaitOrSkip {
			check = problem.ScriptBlocks
		}
		eks.ReportEarlyClient(b.Node, check, c)
	}
}
