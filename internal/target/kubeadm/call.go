package kubeadm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func isKubeadm(c shell.Call) bool {
	if c.Program() != "kubeadm" {
		return false
	}
	words := slices.DeleteFunc(c.Args(), func(a string) bool { return strings.HasPrefix(a, "-") || strings.Trim(a, "0123456789") == "" })
	return len(words) > 0 && slices.Contains([]string{"init", "join"}, words[0]) && !slices.Contains(words, "phase")
}

func flagOf(c shell.Call, flag string) string {
	args := c.Args()
	for i, a := range args {
		if text, ok := strings.CutPrefix(a, "--"+flag+"="); ok {
			return text
		} else if a == "--"+flag && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}

func configOf(c shell.Call) string { return c.Path(flagOf(c, "config")) }

// notWithConfig matches the flags that kubeadm refuses beside --config (ValidateMixedArguments, apis/kubeadm/validation/validation.go).
var notWithConfig = regexp.MustCompile(`^--(apiserver-[a-z-]+|cert-dir|certificate-key|control-plane(-endpoint)?|discovery-[a-z-]+|feature-gates|image-repository|kubernetes-version|patches|pod-network-cidr|service-[a-z-]+|tls-bootstrap-token|token(-ttl)?)(=|$)`)

func (b *builder) checkCallFlags() {
	if b.call == nil {
		return
	}
	for _, arg := range b.call.Args() {
		if m := notWithConfig.FindStringSubmatch(arg); m != nil && flagOf(b.call.Call, "config") != "" {
			b.Problems.Add(problem.ExistingBootstrap, b.call.At(), "kubeadm refuses --%s beside --config. Remove it, and use the kubeadm block.", m[1])
		}
	}
	theirs, e := flagOf(b.call.Call, "node-name"), b.Set.Get(key(b.nodeKind(), "nodeRegistration.name")...)
	isOurs := e != nil && e.Rank == setting.Input
	if theirs != "" && isOurs && !strings.EqualFold(theirs, e.Value.Text) {
		e.Report(b.Problems, problem.Overwritten, "The --node-name of %s beats this. Remove one of them.", b.call.At())
	}
	b.checkCallSecrets()
}

func (b *builder) checkCallSecrets() {
	literal := func(flag string) value.Cursor {
		text := flagOf(b.call.Call, flag)
		if text == "" || shell.IsComputed(text) || strings.Contains(text, "{{") {
			return value.Cursor{}
		}
		return value.Cursor{Value: value.Str(text), Path: b.call.At()}
	}
	for _, flag := range []string{"token", "discovery-token", "tls-bootstrap-token"} {
		CheckToken(literal(flag), b.Problems)
	}
	if c := literal("certificate-key"); c.IsKnown() && !certificateKeyPattern.MatchString(c.Text) {
		b.Problems.Add(problem.KubeadmSecret, c.Path, "--certificate-key takes 64 hexadecimal digits.")
	}
	if c := literal("discovery-token-ca-cert-hash"); c.IsKnown() && slices.ContainsFunc(strings.Split(c.Text, ","), func(hash string) bool { return !hashPattern.MatchString(hash) }) {
		b.Problems.Add(problem.KubeadmSecret, c.Path, "--discovery-token-ca-cert-hash takes sha256: and 64 hexadecimal digits.")
	}
}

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
	case !b.readable(), b.config != nil && strings.Contains(b.config.Content, "{{"):
		b.Problems.Add(problem.Conflict, b.config.Origin(), "Settings cannot be added to a kubeadm config that is filled in at boot. Write its values out, or move them to the kubeadm block.")
	case b.call != nil && b.config != nil && b.writtenLate():
		b.Problems.Add(problem.Conflict, b.config.Origin(), "A file or sh -c both writes this kubeadm config and uses it, so settings cannot be added. Write it with write_files instead.")
	case b.call != nil && uploadsKey && !slices.Contains(b.call.Args(), "--upload-certs"):
		b.Problems.Add(problem.Conflict, b.call.At(), "certificate_key has no effect unless this call has --upload-certs. Add that.")
	}
}
