//go:build linux

package boot

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// Rancher stands in for the servers and the download sites of k3s and RKE2. It gives a node that has the token the credentials
// of a kubeadm cluster, whose real API server the node then joins.
type Rancher struct {
	// Address has the supervisors' ports, and Token is what they take.
	Address netip.Addr
	Token   string
	// IsDown makes the downloads fail.
	IsDown atomic.Bool

	cluster      Cluster
	authority    tls.Certificate
	certificates string
	hosts        string
}

// StartRancher starts one until the test ends.
func StartRancher(t testing.TB, cluster Cluster) *Rancher {
	t.Helper()
	r := &Rancher{Address: NewAddress(), Token: `t0k/en&"x\y|z=`, cluster: cluster}
	var err error
	r.authority, err = tls.X509KeyPair([]byte(cluster.CA.Cert), []byte(cluster.CA.Key))
	must(t, err)
	serve := func(name string, address netip.Addr, port uint16, handler http.HandlerFunc) {
		must(t, run("ip", "address", "replace", address.String()+"/24", "dev", bridge))
		server, certificate, err := newTLSServer(name, netip.AddrPortFrom(address, port).String(), handler)
		must(t, err)
		server.StartTLS()
		t.Cleanup(server.Close)
		r.certificates += certificate
	}
	installer := testkit.ReadFile(t, "testdata/rancher-install.sh")
	for program, port := range map[string]uint16{"k3s": 6443, "rke2": 9345} {
		serve(program, r.Address, port, r.supervise)
		site := NewAddress()
		r.hosts += fmt.Sprintf("%s get.%s.io\n", site, program)
		variables := fmt.Sprintf("program=%s supervisor=https://%s:%d kubelet_args='%s'\n", program, r.Address, port, containerKubelet)
		serve("get."+program+".io", site, 443, func(w http.ResponseWriter, request *http.Request) {
			switch {
			case r.IsDown.Load():
				http.NotFound(w, request)
			case request.URL.Path == "/binary":
				http.ServeFile(w, request, tool("k3s/bin/k3s"))
			default:
				_, _ = io.WriteString(w, variables+installer) // the node reports a short one
			}
		})
	}
	return r
}

// containerKubelet is what testdata/container gives the kubelet's unit.
const containerKubelet = "--feature-gates=KubeletInUserNamespace=true --cgroup-driver=cgroupfs --cgroups-per-qos=false --enforce-node-allocatable="

// Host takes Kubernetes off a disk, and lets it reach the download sites.
func (r *Rancher) Host(t testing.TB, root string) {
	t.Helper()
	File("/etc/ssl/certs/ca-certificates.crt", r.certificates)(t, root)
	Chroot(`systemctl --quiet disable kubelet containerd
mkdir /opt/standin
mv /usr/bin/kube{let,ctl} /opt/standin
rm -r /usr/bin/kubeadm /etc/containerd
echo '`+r.hosts+`' >>/etc/hosts`)(t, root)
}

func (r *Rancher) supervise(w http.ResponseWriter, request *http.Request) {
	if request.URL.Path == "/ping" {
		_, _ = io.WriteString(w, "pong")
		return
	}
	request.Body = http.MaxBytesReader(w, request.Body, 1<<12)
	if request.PostFormValue("token") != r.Token {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	certificate, key, err := r.sign(request.PostFormValue("name"))
	if err == nil {
		err = json.NewEncoder(w).Encode(map[string]string{"API": "https://" + r.cluster.Endpoint.String() + ":6443", "CA": r.cluster.CA.Cert, "Certificate": certificate, "Key": key})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// sign makes a node's certificate, for both of its ends.
func (r *Rancher) sign(name string) (certificate, key string, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", "", err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "system:node:" + name, Organization: []string{"system:nodes"}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	}
	der, errSigning := x509.CreateCertificate(rand.Reader, template, r.authority.Leaf, private.Public(), r.authority.PrivateKey)
	keyDER, errKey := x509.MarshalECPrivateKey(private)
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return encode("CERTIFICATE", der), encode("EC PRIVATE KEY", keyDER), errors.Join(errSigning, errKey)
}
