package kubeadm

import (
	"regexp"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var certificateKeyPattern = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)

// These are from k8s.io/cluster-bootstrap, and a test compares them. Importing it would add k8s.io/api to every start.
var (
	tokenPattern = regexp.MustCompile(`^[a-z0-9]{6}\.[a-z0-9]{16}$`)
	tokenGroup   = regexp.MustCompile(`^system:bootstrappers:[a-z0-9:-]{0,255}[a-z0-9]$`)
	tokenUsages  = []string{"signing", "authentication"}
)

// CheckToken reports a malformed bootstrap token without showing it.
func CheckToken(c value.Cursor, problems *problem.List) {
	if c.IsKnown() && !tokenPattern.MatchString(c.Text) {
		problems.Add(problem.KubeadmSecret, c.At(), "A bootstrap token is 6 lower-case letters or digits, a dot, and 16 more, with nothing around it.")
	}
}

func (b *builder) checkToken(e *setting.Entry) { CheckToken(e.Cursor(), b.Problems) }

// An empty one stands for the discovery token.
func (b *builder) checkOptionalToken(e *setting.Entry) {
	if e.Value.Text != "" {
		b.checkToken(e)
	}
}

func (b *builder) checkCertificateKey(e *setting.Entry) {
	if !isLeftOut(e) && !certificateKeyPattern.MatchString(e.Value.Text) {
		e.Report(b.Problems, problem.KubeadmSecret, "A certificate key is 64 hexadecimal digits, as kubeadm certs certificate-key prints.")
	}
}

func (b *builder) checkHashes(e *setting.Entry) {
	if slices.ContainsFunc(e.Value.Texts(), func(hash string) bool { return !hashPattern.MatchString(hash) }) {
		e.Report(b.Problems, problem.KubeadmSecret, "Each hash is sha256: and 64 hexadecimal digits. Or leave them out, and set cluster.certificate_authority.")
	}
}

// checkTokens judges the tokens that init creates. The first has an entry for each field, since inputs add to it.
func (b *builder) checkTokens() {
	b.checkTokenFields(func(field string) value.Cursor {
		k := key(initKind, "bootstrapToken."+field)
		if e := b.Set.Get(k...); e != nil {
			return e.Cursor()
		}
		return value.Cursor{Value: b.Set.Value(k...)}
	})
	if e := b.Set.Get(key(initKind, "bootstrapTokens")...); e != nil {
		for _, item := range e.Value.Items {
			field := func(name string) value.Cursor { return value.Cursor{Value: item.Get(name), Path: e.At} }
			b.checkTokenFields(field)
			if token := field("token"); !isTemplate(token.Text) {
				CheckToken(token, b.Problems)
			}
			if ttl := field("ttl"); ttl.IsKnown() && !isTemplate(ttl.Text) && !isDuration(ttl.Text) {
				b.Problems.Add(problem.ValueInvalid, ttl.At(), "%s is not "+aDuration+".", ttl.Show())
			}
		}
	}
}

// checkTokenFields follows ValidateBootstrapTokens. kubeadm gives every token a ttl, and a group unless it
// names some (apis/bootstraptoken/v1/defaults.go).
func (b *builder) checkTokenFields(field func(name string) value.Cursor) {
	if expires := field("expires"); expires.IsKnown() {
		b.Problems.Add(problem.KubeadmRole, expires.At(), "kubeadm gives every token a ttl, and refuses expires together with it. Set ttl instead.")
	}
	b.checkTokenUsages(field("usages"))
	groups := field("groups")
	if slices.ContainsFunc(groups.Texts(), func(group string) bool { return !isTemplate(group) && !tokenGroup.MatchString(group) }) {
		b.Problems.Add(problem.ValueInvalid, groups.At(), "A token's group is system:bootstrappers: and then lower-case letters, digits, ':' and '-'.")
	}
}

func (b *builder) checkTokenUsages(usages value.Cursor) {
	if len(usages.Items) == 0 || usages.HasUnknown() || slices.ContainsFunc(usages.Texts(), isTemplate) {
		return
	}
	switch {
	case slices.ContainsFunc(usages.Texts(), func(usage string) bool { return !slices.Contains(tokenUsages, usage) }):
		b.Problems.Add(problem.ValueInvalid, usages.At(), `A token's usages are "signing" and "authentication".`)
	case !slices.Contains(usages.Texts(), "authentication"):
		b.Problems.Add(problem.KubeadmRole, usages.At(), `kubeadm gives every token a group, and refuses one without the usage "authentication". Add that.`)
	}
}
