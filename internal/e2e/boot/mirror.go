//go:build linux

package boot

import (
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// Mirror has the lab's images for a node that has three things right: the proxy, which alone knows
// its name and can reach it; its certificate; and its password.
type Mirror struct {
	Host, Certificate, Username, Password string
	// Proxy is a URL.
	Proxy string

	address  string
	requests atomic.Int64
}

// Secret is a part of the password of every proxy, to look for on a node.
const Secret = "tr0ub4dor"

// StartMirror starts one, with its proxy, until the test ends.
func StartMirror(t testing.TB) *Mirror {
	t.Helper()
	m := &Mirror{Host: "mirror.example.com", Username: "puller", Password: rand.Text() + "\"'$, \\[\n&é"}
	server, certificate, err := newTLSServer(m.Host, "127.0.0.1:0", http.HandlerFunc(m.serveImage))
	must(t, err)
	m.Certificate, m.address = certificate, server.Listener.Addr().String()
	server.StartTLS()
	t.Cleanup(server.Close)

	proxy, err := newServer(gateway+":0", http.HandlerFunc(m.tunnel))
	must(t, err)
	proxy.Start()
	t.Cleanup(proxy.Close)
	m.Proxy = strings.Replace(proxy.URL, "://", "://u:"+Secret+"$%25@", 1)
	return m
}

// Requests counts those that had the password.
func (m *Mirror) Requests() int64 { return m.requests.Load() }

func (m *Mirror) serveImage(w http.ResponseWriter, request *http.Request) {
	username, password, _ := request.BasicAuth()
	if username != m.Username || password != m.Password {
		w.Header().Set("WWW-Authenticate", `Basic realm="lab"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	m.requests.Add(1)
	images.ServeHTTP(w, request)
}

// tunnel is the proxy. It leads to the mirror and nowhere else.
func (m *Mirror) tunnel(w http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodConnect || request.Host != m.Host+":443" {
		http.Error(w, "the proxy leads only to "+m.Host, http.StatusForbidden)
		return
	}
	mirror, err := net.Dial("tcp", m.address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = mirror.Close()
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n") // a failure ends the copies too
	go relay(mirror, client)
	relay(client, mirror)
}

// relay copies until either side hangs up, which is no fault.
func relay(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}
