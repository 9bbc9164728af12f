package containerd

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/secret"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Secret is a value of containerd's config that travels apart from it.
type Secret struct{ Placeholder, Text string }

const placeholderPrefix = "nodeconfig_private_"

// isSecret reports whether a key of the merge holds a registry's password, token or header.
func isSecret(key setting.Key) bool {
	registry := cri("registry")
	if len(key) < len(registry)+2 || !slices.Equal(key[:len(registry)], registry) {
		return false
	}
	if table := key[len(registry)]; table == "configs" || table == "auths" {
		return slices.Contains([]string{"password", "auth", "identitytoken"}, key[len(key)-1])
	}
	return key[len(registry)] == "headers" && secret.IsName(key[len(key)-1])
}

// Secrets lists the entries that hold, and that have a secret as it is.
func (s *Settings) Secrets() []*setting.Entry {
	return slices.DeleteFunc(s.Set.Under(cri("registry")...), func(e *setting.Entry) bool {
		isBlank := e.Value.Text == "" && len(e.Value.Items) == 0
		return !isSecret(e.Key) || e.Value.ComesAtBoot() || isBlank
	})
}

// RenderApart is Render with a placeholder for each secret.
func (s *Settings) RenderApart(v3 bool) (config value.Value, secrets []Secret) {
	hidden := map[*setting.Entry]value.Value{}
	for _, e := range s.Secrets() {
		if !e.IsPending() {
			continue
		}
		// The placeholder does not follow from the text, so it is no help in guessing that.
		name := strings.Join(e.Key, "/") + strconv.Itoa(len(s.carried))
		hidden[e] = e.Value.MapStrings(func(text string) string {
			placeholder := fmt.Sprintf("%s%.4x", placeholderPrefix, sha256.Sum256([]byte(name+"/"+strconv.Itoa(len(secrets)))))
			secrets = append(secrets, Secret{placeholder, text})
			return placeholder
		})
	}
	apart := *s
	apart.standIns = hidden
	return apart.Render(v3), secrets
}

// WithSecrets is the text of an earlier rendering's config as the node has it, once the secrets are filled in.
func (s *Settings) WithSecrets(config string, secrets []Secret) string {
	for _, one := range secrets {
		quoted := toml.Inline(value.Str(one.Placeholder))
		if strings.Contains(config, quoted) {
			config = strings.ReplaceAll(config, quoted, toml.Inline(value.Str(one.Text)))
			s.carried = append(s.carried, one.Text)
		}
	}
	return config
}

// IsCarriedApart reports whether an entry of Secrets reaches the node apart from the config, by this rendering or an earlier one.
func (s *Settings) IsCarriedApart(e *setting.Entry) bool {
	isEarlier := func(text string) bool { return slices.Contains(s.carried, text) }
	return e.Rank == setting.Input || isEarlier(e.Value.Text) || slices.ContainsFunc(e.Value.Texts(), isEarlier)
}

// IsECR reports whether a registry is Amazon's, private or public.
func IsECR(host string) bool { return privateECR.MatchString(host) || host == "public.ecr.aws" }

// CheckLasts reports a password for ECR that is given as it is. ECR has no lasting ones (GetAuthorizationToken).
func CheckLasts(e *setting.Entry, host, instead string, problems *problem.List) {
	if IsECR(host) {
		e.Report(problems, problem.Flaw{Error: problem.LoginExpires, Warning: problem.HostTrap},
			"A token for ECR lasts 12 hours, and after that every pull with it fails. The kubelet gets its own for an image that is in ECR. %s", instead)
	}
}

// FetchAtBoot is what a node with a shell can do about that.
const FetchAtBoot = `For a mirror, let the node fetch it: at_boot = { "runtime.registry_auth[\"HOST\"].password" = "aws ecr get-login-password" }.`

func (v *view) checkLoginsLast() {
	table := cri("registry")
	for _, e := range v.under(table) {
		if isSecret(e.Key) && e.Value.Text != "" && !e.Value.ComesAtBoot() {
			CheckLasts(e, strings.TrimPrefix(e.Key[len(table)+1], "https://"), FetchAtBoot, v.Problems)
		}
	}
}
