package kubeadm

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Hash is how a join pins a CA: by its public key.
func Hash(cert *x509.Certificate) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(cert.RawSubjectPublicKeyInfo))
}

// privateKey parses a key of a type that kubeadm signs with, and returns it with its clean PEM.
func privateKey(c value.Cursor, problems *problem.List) (crypto.Signer, value.Value) {
	if !c.IsKnown() {
		return nil, c.Value
	}
	blocks := node.PEMBlocks(c, problems)
	for _, block := range blocks {
		var key crypto.PrivateKey
		var err error
		switch block.Type {
		case "RSA PRIVATE KEY":
			key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
		case "EC PRIVATE KEY":
			key, err = x509.ParseECPrivateKey(block.Bytes)
		default:
			key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
		}
		_, isRSA := key.(*rsa.PrivateKey)
		_, isECDSA := key.(*ecdsa.PrivateKey)
		if signer, ok := key.(crypto.Signer); ok && err == nil && (isRSA || isECDSA) {
			return signer, value.Str(string(pem.EncodeToMemory(block)))
		}
	}
	if blocks != nil {
		problems.Add(problem.Certificate, c.At(), "This is not an RSA or ECDSA private key without a passphrase.")
	}
	return nil, c.Value
}

// Pair checks a certificate and its key, and returns both as clean PEM. parsed is nil if the certificate is unknown or wrong.
func Pair(cert, key value.Cursor, isCA bool, problems *problem.List) (certPEM, keyPEM value.Value, parsed *x509.Certificate) {
	certs := node.Certificates(cert, problems)
	signer, keyPEM := privateKey(key, problems)
	if cert.MayBeSet() != key.MayBeSet() && !cert.IsUnknown() && !key.IsUnknown() {
		missing := cert
		if cert.MayBeSet() {
			missing = key
		}
		problems.Add(problem.ValueMissing, missing.At(), "%s and %s go together, and this one is missing.", cert.Path, key.Path)
	}
	if certs == nil {
		return cert.Value, keyPEM, nil
	}
	if isCA && !certs[0].IsCA {
		problems.Add(problem.Certificate, cert.At(), "This certificate is not a CA's, so kubeadm would refuse to sign with it.")
	}
	if public, ok := certs[0].PublicKey.(interface{ Equal(crypto.PublicKey) bool }); ok && signer != nil && !public.Equal(signer.Public()) {
		problems.Add(problem.Certificate, key.At(), "This key does not belong to the certificate in %s.", cert.Path)
	}
	return value.Str(node.PEM(certs...)), keyPEM, certs[0]
}

func (b *builder) pkiPath(file string) string {
	return path.Join(b.givenOr(key(clusterKind, "certificatesDir"), "/etc/kubernetes/pki"), file)
}

func (b *builder) addPEM(file string, content value.Value, from value.Cursor) {
	if content.IsNull() {
		return
	}
	e := node.FileEntry(b.pkiPath(file), content, node.Public, from)
	if strings.HasSuffix(file, ".key") {
		e.Value.Fields["mode"], e.Show = value.Str(node.Private), setting.Masked
	}
	b.Set.Add(e)
}

var authorities = [...][2]string{{"ca", "ca"}, {"front_proxy_ca", "front-proxy-ca"}, {"etcd_ca", "etcd/ca"}}

func (b *builder) readPKI(block value.Cursor) {
	clusterCA := b.Config.Attr(node.Cluster, node.CA)
	for _, a := range authorities {
		cert, key := block.Attr(a[0]+"_cert"), block.Attr(a[0]+"_key")
		if a[0] == "ca" && cert.IsNull() && key.MayBeSet() {
			cert = clusterCA
		}
		certPEM, keyPEM, parsed := Pair(cert, key, true, b.Problems)
		b.addPEM(a[1]+".crt", certPEM, cert)
		b.addPEM(a[1]+".key", keyPEM, key)
		if known := node.Certificates(clusterCA, &problem.List{}); a[0] == "ca" && parsed != nil && known != nil && !slices.ContainsFunc(known, func(c *x509.Certificate) bool { return Hash(c) == Hash(parsed) }) {
			b.Problems.Add(problem.Conflict, cert.At(), "This is not the CA in cluster.certificate_authority, so no node could join. Remove one of them.")
		}
	}
	c := block.Attr("service_account_key")
	signer, keyPEM := privateKey(c, b.Problems)
	public := c.Value
	if signer != nil {
		der, _ := x509.MarshalPKIXPublicKey(signer.Public()) // RSA and ECDSA keys always encode
		public = value.Str(string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})))
	}
	b.addPEM("sa.key", keyPEM, c)
	b.addPEM("sa.pub", public, c)
}

func (b *builder) readExternalEtcd(block value.Cursor) {
	if block.IsNull() {
		return
	}
	endpoints, ca, cert, key := block.Attr("endpoints"), block.Attr("ca_cert"), block.Attr("client_cert"), block.Attr("client_key")
	for c := range endpoints.Each() {
		if u, err := url.Parse(c.Text); c.IsKnown() && (err != nil || !node.IsHost(u.Host) || u.Scheme != "https" && (u.Scheme != "http" || cert.IsKnown())) {
			b.Problems.Add(problem.ValueInvalid, c.At(), "%s is not a URL such as https://etcd.example.com:2379.", c.Show())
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
	}{{"caFile", "etcd/ca.crt", node.CleanPEM(ca, b.Problems), ca}, {"certFile", "apiserver-etcd-client.crt", certPEM, cert}, {"keyFile", "apiserver-etcd-client.key", keyPEM, key}} {
		b.addPEM(f.file, f.content, f.from)
		if b.role == roleInit && f.from.MayBeSet() {
			b.lower(f.from.With(value.Str(b.pkiPath(f.file))), setting.Plain, clusterKind, "etcd.external."+f.field, nil)
		}
	}
	if b.role == roleInit {
		b.lower(endpoints, setting.Plain, clusterKind, "etcd.external.endpoints", nil)
	}
}

func (b *builder) hasExternalEtcd() bool {
	return b.Config.Get(name, "external_etcd").MayBeSet() || b.given(key(clusterKind, "etcd.external")) != nil
}

var hashPattern = regexp.MustCompile(`^(?i:sha256):[0-9a-fA-F]{64}$`)

func (b *builder) readHashes(block value.Cursor) {
	ca := b.Config.Attr(node.Cluster, node.CA)
	if ca.IsNull() {
		ca = block.Attr("pki", "ca_cert")
	}
	var computed []string
	for _, cert := range node.Certificates(ca, &problem.List{}) {
		computed = append(computed, Hash(cert))
	}
	shares := func(a, b value.Value) bool {
		return slices.ContainsFunc(a.Texts(), func(x string) bool {
			return slices.ContainsFunc(b.Texts(), func(y string) bool { return strings.EqualFold(x, y) })
		})
	}
	hashes := block.Attr("ca_cert_hashes")
	switch {
	case len(hashes.Items) > 0 && computed != nil && !hashes.HasUnknown() && !shares(hashes.Value, value.Strings(computed...)):
		b.Problems.Add(problem.KubeadmSecret, hashes.At(), "None of these is the hash of the CA in %s, which is %s.", ca.Path, computed[0])
	case len(hashes.Items) > 0 || hashes.IsUnknown():
	case computed != nil:
		hashes = ca.With(value.Strings(computed...))
	case ca.MayBeSet():
		hashes = ca.With(value.UnknownValue)
	default:
		return
	}
	b.lower(hashes, setting.Plain, joinKind, "discovery.bootstrapToken.caCertHashes", shares)
}

// checkPKI runs after the merge, so that files from any source count.
func (b *builder) checkPKI() {
	lacks := func(file string) bool { return b.Set.Value(node.Files, b.pkiPath(file)).IsNull() }
	ca := b.Set.Get(node.Cluster, node.CA)
	if b.role == roleInit && ca != nil && lacks("ca.crt") {
		ca.Report(b.Problems, problem.KubeadmRole, "Without the key, kubeadm init makes another CA, and no node that trusts this one could join. Set kubeadm.pki.ca_key.")
	}
	if b.role != roleControlPlane {
		return
	}
	var missing []string
	for _, a := range authorities {
		if lacks(a[1]+".key") && (a[0] != "etcd_ca" || !b.hasExternalEtcd()) {
			missing = append(missing, a[0]+"_key")
		}
	}
	if lacks("sa.key") {
		missing = append(missing, "service_account_key")
	}
	uploaded := key(joinKind, "controlPlane.certificateKey")
	switch e := b.Set.Get(uploaded...); {
	case e != nil && e.Value.IsKnown():
		e.Report(b.Problems, problem.KubeadmExpiring, "The certificates that init uploads are deleted after two hours, so this node cannot be replaced later. Give every control plane kubeadm.pki instead.")
	case len(missing) > 0 && b.Set.Value(uploaded...).IsNull():
		b.Problems.Add(problem.ValueMissing, problem.At(name, "pki"), "A further control plane needs the cluster's keys, and lacks %s. Give it the whole pki block, or certificate_key.", strings.Join(missing, ", "))
	}
}
