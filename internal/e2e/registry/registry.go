//go:build linux

// Package registry serves one small image, named app, on loopback.
package registry

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// Options say how a registry differs from an open one over plain HTTP.
type Options struct {
	CA       *testkit.CA
	Password string
}

// Registry lives until its test ends.
type Registry struct {
	// Address is its host and port.
	Address string

	Options
	manifest string
	blobs    map[string]string
	mu       sync.Mutex
	asked    []string
}

// Start starts one.
func Start(t testing.TB, o Options) *Registry {
	t.Helper()
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	if err := archive.WriteHeader(&tar.Header{Name: "a", Mode: 0o644}); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	blobs := map[string]string{}
	describe := func(kind, content string) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
		blobs[digest] = content
		return fmt.Sprintf(`{"mediaType": "application/vnd.oci.image.%s", "digest": %q, "size": %d}`, kind, digest, len(content))
	}
	image := fmt.Sprintf(`{"architecture": %q, "os": "linux", "rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`, runtime.GOARCH, sha256.Sum256(layer.Bytes()))
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "config": %s, "layers": [%s]}`, describe("config.v1+json", image), describe("layer.v1.tar", layer.String()))
	r := &Registry{Options: o, manifest: manifest, blobs: blobs}
	server := httptest.NewUnstartedServer(r)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	r.Address = server.Listener.Addr().String()
	if o.CA == nil {
		server.Start()
		return r
	}
	pair, err := tls.X509KeyPair([]byte(o.CA.Cert), []byte(o.CA.Key))
	if err != nil {
		t.Fatal(err)
	}
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	return r
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if _, given, _ := request.BasicAuth(); given != r.Password {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	body := r.blobs[path.Base(request.URL.Path)]
	if strings.Contains(request.URL.Path, "/manifests/") {
		body = r.manifest
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		r.mu.Lock()
		r.asked = append(r.asked, request.URL.Path+"?"+request.URL.RawQuery)
		r.mu.Unlock()
	}
	if !strings.Contains(request.URL.Path, "/app/") {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Length", fmt.Sprint(len(body)))
	_, _ = w.Write([]byte(body))
}

// Asked lists the requests for a manifest since the last call.
func (r *Registry) Asked() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	asked := r.asked
	r.asked = nil
	return asked
}
