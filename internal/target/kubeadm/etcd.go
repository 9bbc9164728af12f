package kubeadm

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const anEtcdURL = "a URL such as https://etcd.example.com:2379. With any certificate it must be https."

// Any certificate needs TLS (ValidateEtcd, apis/kubeadm/validation/validation.go).
func isEtcdURL(text string, needsTLS bool) bool {
	u, err := url.Parse(text)
	if err != nil || !node.IsHost(u.Host) {
		return false
	}
	return u.Scheme == "https" || (u.Scheme == "http" && !needsTLS)
}

func (b *builder) readExternalEtcd(block value.Cursor) {
	if block.IsNull() {
		return
	}
	endpoints, ca, cert, key := block.Attr("endpoints"), block.Attr("ca_cert"), block.Attr("client_cert"), block.Attr("client_key")
	for c := range endpoints.Each() {
		if c.IsKnown() && !isEtcdURL(c.Text, cert.IsKnown() || ca.IsKnown()) {
			b.Problems.Add(problem.ValueInvalid, c.At(), "%s is not "+anEtcdURL, c.Show())
		}
	}
	if endpoints.IsEmpty() {
		b.Problems.Add(problem.ValueMissing, endpoints.At(), "Name at least one member.")
	}
	if cert.IsKnown() && ca.IsNull() {
		b.Problems.Add(problem.ValueMissing, block.At(), "kubeadm takes a client certificate only together with ca_cert.")
	}
	certPEM, keyPEM, _ := Pair(cert, key, false, b.Problems)
	for _, f := range [...]struct {
		field, file string
		content     value.Value
		from        value.Cursor
	}{{"caFile", "etcd/ca.crt", certs.Clean(ca, b.Problems), ca}, {"certFile", "apiserver-etcd-client.crt", certPEM, cert}, {"keyFile", "apiserver-etcd-client.key", keyPEM, key}} {
		b.addPEM(f.file, f.content, f.from)
		if b.role != roleInit || f.from.IsNull() {
			continue
		}
		where := value.UnknownValue
		if dir := b.pkiDir(); dir != "" && f.from.IsKnown() {
			where = value.Str(path.Join(dir, f.file))
		}
		b.addInput(f.from.With(where), setting.Plain, clusterKind, "etcd.external."+f.field, nil)
	}
	if b.role == roleInit {
		b.addInput(endpoints, setting.Plain, clusterKind, "etcd.external.endpoints", nil)
	}
}

// externalEtcd is true, false or unknown.
func (b *builder) externalEtcd() value.Value {
	block, inConfig := b.Config.Get(name, externalEtcd), key(clusterKind, "etcd.external")
	switch {
	case block.IsKnown() && !block.IsOnlyUnknown(), b.given(inConfig) != nil:
		return value.Boolean(true)
	case block.MayBeSet() || b.Set.WaitsForApply(inConfig...):
		return value.UnknownValue
	}
	return value.Boolean(false)
}

// externalEtcd is the block, and the Source of its entries.
const externalEtcd = "external_etcd"

// checkEtcd judges external etcd as merged (ValidateEtcd). The block alone has been judged in its own words.
func (b *builder) checkEtcd() {
	entries := b.Set.Under(key(clusterKind, "etcd.external")...)
	isTyped := func(e *setting.Entry) bool { return e.Source == externalEtcd }
	first := slices.IndexFunc(entries, func(e *setting.Entry) bool { return !isTyped(e) })
	if first < 0 || b.role != roleInit {
		return
	}
	field := func(name string) value.Value { return b.Set.Value(key(clusterKind, "etcd.external."+name)...) }
	has := func(name string) bool { return field(name).Text != "" }
	lacks := func(name string) bool { return !field(name).IsUnknown() && !has(name) }
	switch e := entries[first]; {
	case has("certFile") && lacks("keyFile"), has("keyFile") && lacks("certFile"):
		e.Report(b.Problems, problem.ValueMissing, "External etcd needs both certFile and keyFile, or neither.")
	case has("certFile") && lacks("caFile"):
		e.Report(b.Problems, problem.ValueMissing, "kubeadm takes a client certificate only together with caFile.")
	case field("endpoints").IsNull() || field("endpoints").IsEmpty():
		e.Report(b.Problems, problem.ValueMissing, "External etcd needs at least one member in endpoints.")
	}
	needsTLS := has("caFile") || has("certFile")
	for _, e := range entries {
		for _, text := range e.Value.Texts() {
			scheme, _, isURL := strings.Cut(text, "://")
			lacksTLS := needsTLS && e.Leaf() == "endpoints" && scheme != "https"
			if !isTemplate(text) && (!isURL || lacksTLS) {
				e.Report(b.Problems, problem.ValueInvalid, "%s is not "+anEtcdURL, value.Str(text).Show())
			}
		}
	}
}
