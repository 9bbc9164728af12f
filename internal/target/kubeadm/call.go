package kubeadm

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

func isKubeadm(c shell.Call) bool {
	if c.Program() != "kubeadm" {
		return false
	}
	words := slices.DeleteFunc(c.Args(), func(a string) bool { return strings.HasPrefix(a, "-") || strings.Trim(a, "0123456789") == "" })
	return len(words) > 0 && slices.Contains([]string{"init", "join"}, words[0]) && !slices.Contains(words, "phase")
}

func configOf(c shell.Call) string { return c.Path(flagOf(c, "config")) }

func (b *builder) checkCalls() {
	existing, input := b.Timeline.Calls(isKubeadm)
	for _, c := range input {
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "The node must get one kubeadm call, and a script block may not make it. Give the script as existing_user_data, or use the kubeadm block.")
	}
	for i := 1; i < len(existing); i++ {
		b.checkLaterCall(existing[i], existing[0])
	}
	if b.Adds() {
		b.envelope.CheckTakesMore(existing)
	}
	if b.changesConfig() {
		b.checkConfigTakesMore()
	}
}

// checkLaterCall judges a kubeadm call that follows the first one in the existing data.
func (b *builder) checkLaterCall(c, first timeline.Call) {
	if !c.Conditional && c.Script.At != first.Script.At {
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "This is a second kubeadm call; the first is at %s. Keep one.", first.At())
		return
	}
	if configOf(c.Call) == configOf(first.Call) {
		return
	}
	switch {
	case len(b.Set.From(setting.Input, name)) > 0:
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "The kubeadm and cluster blocks can be merged into only one kubeadm config, and this call does not use the first call's. Render one document for each role.")
	case len(b.Set.From(setting.Input, kubelet.Fields)) > 0 && configOf(c.Call) != "":
		b.Problems.Add(problem.ExistingComputed, c.At(), "Only the first kubeadm call's config is read. A kubelet flag in this one's would beat the kubelet block.")
	}
}

// checkConfigTakesMore requires that new settings can be added to the existing data's config.
func (b *builder) checkConfigTakesMore() {
	role := b.Set.Get(name, "role")
	uploadsKey := b.role == roleInit && b.Config.Get(name, "certificate_key").IsKnown()
	switch {
	case role != nil && role.IsPending() && b.Set.Has(setting.Existing, role.Key):
		role.Report(b.Problems, problem.Conflict, "An override cannot change the role of the existing data's kubeadm config or call. Remove those from it.")
	case b.fixed != nil:
		for _, e := range b.pendingInConfig() {
			e.Report(b.Problems, problem.Conflict, "Only kubeadm's own config can carry this, and that is never rewritten here: %s %s. Set it there instead.", b.fixed.at, b.fixed.why)
		}
	case b.call != nil && uploadsKey && !slices.Contains(b.call.Args(), "--upload-certs"):
		b.Problems.Add(problem.Conflict, b.call.At(), "certificate_key has no effect unless this call has --upload-certs. Add that.")
	}
}
