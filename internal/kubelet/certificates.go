package kubelet

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// The algorithms are from pkg/kubelet/apis/config/types.go.
const usualKeyAlgorithm = "ECDSA-P256"

var aKeyAlgorithm = oneOf(usualKeyAlgorithm, "ECDSA-P384", "RSA-2048", "RSA-3072", "RSA-4096", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87")

func isMLDSA(algorithm item) bool { return strings.HasPrefix(algorithm.Text, "ML-DSA-") }

func isChosen(algorithm item) bool {
	return algorithm.entry != nil && algorithm.IsKnown() && algorithm.Text != usualKeyAlgorithm
}

// Only the certificate manager reads the algorithm, and it runs only with rotation (cmd/kubelet/app/server.go).
func (c *checker) checkClientKey() {
	algorithm := c.get(ClientCertificateKeyAlgorithm)
	if !isChosen(algorithm) {
		return
	}
	switch rotate := c.get(RotateCertificates); {
	case rotate.off():
		c.report(problem.Lost.With(rotate.entry.Origin()), algorithm, "%s applies only with rotate_certificates, which is off here. Remove it.", algorithm)
	case rotate.IsTrue():
		c.checkSigner(algorithm)
	}
}

func (c *checker) checkServerKey() {
	algorithm := c.get(ServerCertificateKeyAlgorithm)
	if !isChosen(algorithm) {
		return
	}
	if least := c.get(TLSMinVersion); isMLDSA(algorithm) && !least.IsUnknown() && least.Text != "VersionTLS13" {
		c.clash(algorithm, least, `ML-DSA needs tls_min_version = "VersionTLS13".`)
	}
	switch requests, file := c.get(ServerTLSBootstrap), c.get(TLSCertFile); {
	case requests.IsTrue():
		c.checkSigner(algorithm)
	case requests.off() && file.on():
		c.report(problem.Lost.With(file.entry.Origin()), algorithm, "%s applies only with a key that the kubelet makes, and it is given one by %s. Remove it.", algorithm, file)
	}
}

// The API server refuses such a request while its gate is off (pkg/apis/certificates/validation/validation.go).
func (c *checker) checkSigner(algorithm item) {
	const gate = "CertificateSigningRequestMLDSA"
	if isMLDSA(algorithm) && !GateIn(gate, c.Version).IsOn() {
		c.report(problem.Doubt{Code: problem.KubeletTrap}, algorithm, "With %s the kubelet gets its certificate only if the API server has the feature gate %s on.", algorithm, gate)
	}
}
