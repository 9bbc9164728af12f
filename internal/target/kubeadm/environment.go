package kubeadm

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// environmentFiles are where the packages' unit finds KUBELET_EXTRA_ARGS, which it puts after kubeadm's own flags.
var environmentFiles = []string{"/etc/default/kubelet", "/etc/sysconfig/kubelet"}

func (b *builder) lastFlags(c node.Change) []kubelet.Word {
	var words []kubelet.Word
	for _, assignment := range systemd.FileVariables(c.Content) {
		if line, ok := strings.CutPrefix(assignment, "KUBELET_EXTRA_ARGS="); ok {
			words = kubelet.Words(line, c.At, b.Problems)
		}
	}
	return words
}

// checkLastFlags reports the settings that those flags beat. No override can help against them.
func (b *builder) checkLastFlags() {
	for _, c := range b.Changes(environmentFiles...) {
		if c.Content == shell.Computed {
			b.CheckGenerated(nil, []node.Change{c})
		}
		last := kubelet.Settings{Set: &setting.Set{Problems: b.Problems}, Version: b.Kubelet.Version}
		last.ReadFlags(b.lastFlags(c), setting.Existing)
		for _, e := range b.Set.Pending() {
			theirs := last.Set.From(setting.Existing, e.Key...)
			replaced := e.Key[0] == kubelet.Taints && theirs == nil && last.Set.From(setting.Existing, kubelet.Taints) != nil
			if replaced || e.Rank == setting.Input && theirs != nil && !e.Value.HasUnknown() && !e.Is(theirs[0].Value) {
				e.Report(b.Problems, problem.Overwritten, "KUBELET_EXTRA_ARGS in %s, which %s writes, beats %s. Remove one of them.", c.Path, c.At, e.Name)
			}
		}
	}
}
