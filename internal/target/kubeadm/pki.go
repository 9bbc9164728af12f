package kubeadm

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Hash is how a join pins a CA: by its public key (util/pubkeypin/pubkeypin.go).
func Hash(cert *x509.Certificate) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(cert.RawSubjectPublicKeyInfo))
}

// privateKey parses a key of a type that kubeadm signs with (util/pkiutil/pki_helpers.go), and returns it with its clean PEM.
func privateKey(c value.Cursor, problems *problem.List) (crypto.Signer, value.Value) {
	if !c.IsKnown() {
		return nil, c.Value
	}
	blocks := certs.Blocks(c, problems)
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
		if err == nil && (isRSA || isECDSA) {
			signer, _ := key.(crypto.Signer)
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
	bundle := certs.Parse(cert, problems)
	signer, keyPEM := privateKey(key, problems)
	for _, pair := range [...][2]value.Cursor{{cert, key}, {key, cert}} {
		if given, other := pair[0], pair[1]; given.IsKnown() && other.IsNull() {
			problems.Add(problem.ValueMissing, other.At(), "%s and %s go together, and this one is missing.", cert.Path, key.Path)
		}
	}
	if bundle == nil {
		return cert.Value, keyPEM, nil
	}
	if isCA && !bundle[0].IsCA {
		problems.Add(problem.Certificate, cert.At(), "This certificate is not a CA's, so kubeadm would refuse to sign with it.")
	}
	if public, ok := bundle[0].PublicKey.(interface{ Equal(crypto.PublicKey) bool }); ok && signer != nil && !public.Equal(signer.Public()) {
		problems.Add(problem.Certificate, key.At(), "This key does not belong to the certificate in %s.", cert.Path)
	}
	return value.Str(certs.PEM(bundle...)), keyPEM, bundle[0]
}

// pkiDir is empty while it is unknown.
func (b *builder) pkiDir() string {
	return b.givenOr(key(clusterKind, "certificatesDir"), "/etc/kubernetes/pki").Text
}

func (b *builder) addPEM(file string, content value.Value, from value.Cursor) {
	mode := hostos.Public
	if path.Ext(file) == ".key" {
		mode = hostos.Private
	}
	if content.MayBeSet() {
		b.addFile(b.pkiDir(), file, content, mode, from)
	}
}

// authorities has each CA's input and file (constants/constants.go).
var authorities = [...]struct{ input, file string }{{"ca", "ca"}, {"front_proxy_ca", "front-proxy-ca"}, {"etcd_ca", "etcd/ca"}}

func (b *builder) readPKI(block value.Cursor) {
	clusterCA := b.Config.Attr(node.Cluster, node.CA)
	for _, a := range authorities {
		cert, key := block.Attr(a.input+"_cert"), block.Attr(a.input+"_key")
		if a.input == "ca" && cert.IsNull() && key.IsKnown() {
			cert = clusterCA
		}
		certPEM, keyPEM, parsed := Pair(cert, key, true, b.Problems)
		b.addPEM(a.file+".crt", certPEM, cert)
		b.addPEM(a.file+".key", keyPEM, key)
		if a.input == "ca" && parsed != nil && isOtherCA(parsed, clusterCA) {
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

func isOtherCA(cert *x509.Certificate, bundle value.Cursor) bool {
	known := certs.Parse(bundle, &problem.List{})
	return known != nil && !slices.ContainsFunc(known, func(c *x509.Certificate) bool { return Hash(c) == Hash(cert) })
}

var hashPattern = regexp.MustCompile(`^(?i:sha256):[0-9a-fA-F]{64}$`)

func (b *builder) readHashes(block value.Cursor) {
	ca := b.Config.Attr(node.Cluster, node.CA)
	if ca.IsNull() {
		ca = block.Attr("pki", "ca_cert")
	}
	var computed []string
	for _, cert := range certs.Parse(ca, &problem.List{}) {
		computed = append(computed, Hash(cert))
	}
	shares := func(a, b value.Value) bool {
		return slices.ContainsFunc(a.Texts(), func(x string) bool {
			return slices.ContainsFunc(b.Texts(), func(y string) bool { return strings.EqualFold(x, y) })
		})
	}
	hashes := block.Attr("ca_cert_hashes")
	if hashes.HasUnknown() {
		b.addInput(hashes, setting.Plain, joinKind, "discovery.bootstrapToken.caCertHashes", shares)
		return
	}
	switch {
	case len(hashes.Items) > 0:
		if computed != nil && !shares(hashes.Value, value.Strings(computed...)) {
			b.Problems.Add(problem.KubeadmSecret, hashes.At(), "None of these is the hash of the CA in %s, which is %s.", ca.Path, computed[0])
		}
	case computed != nil:
		hashes = ca.With(value.Strings(computed...))
	case ca.IsUnknown():
		hashes = ca
	case ca.IsKnown(): // it is no certificate, which has been reported
		b.Set.AddUnreadable(key(joinKind, "discovery.bootstrapToken.caCertHashes")...)
		return
	default:
		return
	}
	b.addInput(hashes, setting.Plain, joinKind, "discovery.bootstrapToken.caCertHashes", shares)
}

// checkPKI runs after the merge, so that files from any source count.
func (b *builder) checkPKI() {
	lacks := func(file string) bool { return b.Set.Value(node.Files, path.Join(b.pkiDir(), file)).IsNull() }
	if b.mayFetchKeys() {
		lacks = func(string) bool { return false }
	}
	ca := b.Set.Get(node.Cluster, node.CA)
	if b.role == roleInit && ca != nil && lacks("ca.crt") {
		ca.Report(b.Problems, problem.KubeadmRole, "Without the key, kubeadm init makes another CA, and no node that trusts this one could join. Set kubeadm.pki.ca_key.")
	}
	if b.role != roleControlPlane {
		return
	}
	var missing []string
	for _, a := range authorities {
		if lacks(a.file+".key") && (a.input != "etcd_ca" || b.externalEtcd().IsFalse()) {
			missing = append(missing, a.input+"_key")
		}
	}
	if lacks("sa.key") {
		missing = append(missing, "service_account_key")
	}
	uploaded := key(joinKind, "controlPlane.certificateKey")
	switch e := b.Set.Get(uploaded...); {
	case e != nil && e.Value.IsKnown() && !e.Value.ComesAtBoot(): // a command may upload them again
		e.Report(b.Problems, problem.KubeadmExpiring, "The certificates that init uploads are deleted after two hours, so this node cannot be replaced later. Give every control plane kubeadm.pki instead.")
	case len(missing) > 0 && b.Set.Value(uploaded...).IsNull():
		b.Problems.Add(problem.ValueMissing, problem.At(name, "pki"), "A further control plane needs the cluster's keys, and lacks %s. Give it the whole pki block, or certificate_key.", strings.Join(missing, ", "))
	}
}

// mayFetchKeys reports whether a script may bring the cluster's keys before kubeadm runs, which is kubeadm's manual certificate distribution.
func (b *builder) mayFetchKeys() bool {
	dir := path.Clean(b.pkiDir())
	isThere := func(file string) bool {
		return file == path.Dir(dir) || file == dir || strings.HasPrefix(file, dir+"/")
	}
	comesFirst := func(step int, source timeline.Source) bool {
		return source != timeline.ExistingData || b.call == nil || step < b.call.Step
	}
	unpacks := func(c timeline.Command) bool {
		isInFolder := slices.ContainsFunc(c.Args(), func(arg string) bool { return isThere(c.Path(arg[strings.IndexByte(arg, '=')+1:])) })
		return isInFolder && !slices.Contains(bringNothing, c.Program()) && c.Phase != timeline.AfterKubelet && comesFirst(c.Step, c.Source)
	}
	writes := func(c timeline.Change) bool {
		return isThere(c.Path) && c.Command != nil && c.Phase != timeline.AfterKubelet
	}
	return b.MayChangeMore() || slices.ContainsFunc(b.Timeline.Commands(), unpacks) || slices.ContainsFunc(b.Timeline.AllChanges(), writes) || b.Timeline.HasForeignScriptWith(dir)
}

// bringNothing are the programs that put no key into a folder that they are given.
var bringNothing = strings.Fields("mkdir chmod chown chgrp ls stat test [ echo printf cat rm restorecon kubeadm")
