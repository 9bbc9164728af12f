package kubeadm

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

func isKubeadm(c shell.Call) bool {
	if c.Program() != "kubeadm" {
		return false
	}
	words := slices.DeleteFunc(c.Args(), func(a string) bool { return strings.HasPrefix(a, "-") || strings.Trim(a, "0123456789") == "" })
	return len(words) > 0 && slices.Contains([]string{"init", "join"}, words[0]) && !slices.Contains(words, "phase")
}

func configOf(c shell.Call) string { return c.Path(flagOf(c, "config")) }

func (b *builder) hasConfigInput() bool {
	return b.changesConfig() || slices.ContainsFunc(inConfig, func(domain string) bool {
		return len(b.Set.From(setting.Input, domain)) > 0
	})
}

// writtenLate reports whether the config is written between the provider's steps and the call.
func (b *builder) writtenLate() bool {
	return b.Final(b.config.Path, func(step int) bool { return step > b.reached() && step < b.call.Step }) != nil
}

func (b *builder) checkCalls() {
	existing, input := b.existing.Calls(b.Node, isKubeadm)
	for _, c := range input {
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "The node must get one kubeadm call, and a script block may not make it. Give the script as existing_user_data, or use the kubeadm block.")
	}
	for i, c := range existing {
		switch {
		case i == 0:
		case !c.Conditional && c.Script.At != existing[0].Script.At:
			b.Problems.Add(problem.ExistingBootstrap, c.At(), "This is a second kubeadm call; the first is at %s. Keep one.", existing[0].At())
		case configOf(c.Call) != configOf(existing[0].Call) && b.hasConfigInput():
			b.Problems.Add(problem.ExistingBootstrap, c.At(), "Settings can be merged into only one kubeadm config, and this call does not use the first call's. Render one document for each role.")
		}
	}
	if b.changesConfig() {
		b.checkConfigTakesMore()
	}
}

// checkConfigTakesMore requires that new settings can be added to the existing data's config.
func (b *builder) checkConfigTakesMore() {
	role := b.Set.Get(name, "role")
	uploadsKey := b.role == roleInit && b.Config.Get(name, "certificate_key").IsKnown()
	switch {
	case role != nil && role.IsPending() && b.Set.Has(setting.Existing, role.Key):
		role.Report(b.Problems, problem.Conflict, "An override cannot change the role of the existing data's kubeadm config or call. Remove those from it.")
	case b.config == nil && b.call != nil:
		b.Problems.Add(problem.Conflict, b.call.At(), "Settings cannot be added to this kubeadm call, because it has no --config that is known now. Remove the call, and use the kubeadm block.")
	case !b.readable(), b.config != nil && isTemplate(b.config.Content):
		b.Problems.Add(problem.Conflict, b.config.Origin(), "Settings cannot be added to a kubeadm config that is filled in at boot. Write its values out, or move them to the kubeadm block.")
	case b.call != nil && b.config != nil && b.writtenLate():
		b.Problems.Add(problem.Conflict, b.config.Origin(), "A file or sh -c both writes this kubeadm config and uses it, so settings cannot be added. Write it with write_files instead.")
	case b.call != nil && uploadsKey && !slices.Contains(b.call.Args(), "--upload-certs"):
		b.Problems.Add(problem.Conflict, b.call.At(), "certificate_key has no effect unless this call has --upload-certs. Add that.")
	}
}
