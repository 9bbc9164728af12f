//go:build linux

package machine

import (
	"cmp"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
)

// Containerd is a release that tools/install.sh provides.
type Containerd string

// The zero value is Debian's 1.6, and 2.2 is the AL2023 image's.
const (
	Containerd16 Containerd = ""
	Containerd17 Containerd = "1.7"
	Containerd22 Containerd = "2.2"
	Containerd24 Containerd = "2.4"
)

// Containerds lists them all.
var Containerds = []Containerd{Containerd16, Containerd17, Containerd22, Containerd24}

func (c Containerd) String() string { return cmp.Or(string(c), "1.6") }

// Major is 1 or 2.
func (c Containerd) Major() int { return int(c.String()[0] - '0') }

// Binary is the program's path.
func (c Containerd) Binary(t testing.TB) string {
	t.Helper()
	if c == Containerd16 {
		return sandbox.Tool(t, "debian", "usr/bin/containerd")
	}
	return sandbox.Tool(t, "containerd-"+c.String(), "bin/containerd")
}

// DialCRI connects to the socket on which a kubelet looks for containerd.
func (m *Machine) DialCRI() *grpc.ClientConn {
	m.t.Helper()
	conn, err := grpc.NewClient("unix://"+m.Path("/run/containerd/containerd.sock"), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		m.t.Fatal(err)
	}
	m.t.Cleanup(func() { _ = conn.Close() })
	return conn
}
