// Package testkit holds what the tests of several packages share.
package testkit

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"
)

// CA is a self-signed certificate that can also serve TLS on loopback, with its key. Both are PEM.
type CA struct{ Cert, Key string }

const fixedCert = `-----BEGIN CERTIFICATE-----
MIIBUDCB96ADAgECAgEBMAoGCCqGSM49BAMCMA8xDTALBgNVBAMTBHRlc3QwIBcN
MjYwMTAxMDAwMDAwWhgPMjEyNjAxMDEwMDAwMDBaMA8xDTALBgNVBAMTBHRlc3Qw
WTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAATrx9/v59N0KlUQrnkj/NQnjpWbrAEb
eKYVnG+6urOQHDZzuyg1vw95I2V+4Jyv7sPSgKmk+8hWUQW3Y02uZe9bo0IwQDAO
BgNVHQ8BAf8EBAMCAoQwDwYDVR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUA/hViz18
8C5c+kh3FL1YiNPiGacwCgYIKoZIzj0EAwIDSAAwRQIhAKPyEW3FivD/1SFSDb8U
u73O54yNvw9CzjLRpP6L68e7AiBUfwpP5Z4f7KRtWTVEajBACY037J22HHweKl6m
bH3F6A==
-----END CERTIFICATE-----
`

// FixedCA is the same in every run, so that outputs which hold it have a digest. Its key follows
// from a phrase, and guards nothing.
func FixedCA(t testing.TB) CA {
	t.Helper()
	seed := sha256.Sum256([]byte("nodeconfig test CA"))
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), seed[:])
	if err != nil {
		t.Fatal(err)
	}
	return CA{Cert: fixedCert, Key: keyPEM(t, key)}
}

// NewCA makes a fresh CA.
func NewCA(t testing.TB) CA {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "test"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(10, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return CA{Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})), Key: keyPEM(t, key)}
}

func keyPEM(t testing.TB, key *ecdsa.PrivateKey) string {
	t.Helper()
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}
