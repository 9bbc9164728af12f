package al2023

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// On AL2023 the old script only exits (templates/al2023/runtime/rootfs/etc/eks/bootstrap.sh).
func (b *builder) checkBootstrapCalls() {
	existing, input := b.existing.Calls(b.Node, func(c shell.Call) bool {
		isNodeadm := c.Program() == "nodeadm" && slices.Contains(c.Args(), "init")
		return !c.Conditional && (isNodeadm || cloudinit.IsEKSBootstrap(c))
	})
	for _, call := range slices.Concat(existing, input) {
		if call.Program() == "nodeadm" {
			b.Problems.Add(problem.ExistingBootstrap, call.At(), "AL2023 runs nodeadm itself, and a second run from user data is not supported. Give its settings as a NodeConfig part or as typed settings.")
		} else {
			b.Problems.Add(problem.ExistingBootstrap, call.At(), "On AL2023, /etc/eks/bootstrap.sh only prints an error, and its arguments are lost. Remove the call, and move them to the cluster and kubelet blocks.")
		}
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
	existing, input := b.existing.Calls(b.Node, needsKubelet)
	existing = slices.DeleteFunc(existing, func(c cloudinit.Call) bool { return c.Script.Part == nil })
	input = slices.DeleteFunc(input, func(c cloudinit.Call) bool { return b.MayComeAfterKubelet(c.At()) })
	for _, call := range slices.Concat(existing, input) {
		b.Problems.Add(problem.ScriptBlocks, call.At(), `On AL2023 the kubelet starts only when every script has ended, so this script finds none, and waiting for it keeps the node from joining. Use a script block with phase = "after_kubelet".`)
	}
}
