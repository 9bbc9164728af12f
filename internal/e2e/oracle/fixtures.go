//go:build linux

package oracle

import (
	"context"
	"net"
	"os"
	"sync"
	"testing"

	"google.golang.org/grpc"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

type files struct{ runtime, kubeconfig, cert, key, certPEM, keyPEM string }

var (
	once   sync.Once
	shared files
)

const kubeconfig = `{"apiVersion": "v1", "kind": "Config", "current-context": "c",
"clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}],
"users": [{"name": "c", "user": {"token": "x"}}],
"contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}]}`

func fixtures(t testing.TB) files {
	t.Helper()
	once.Do(func() {
		dir, err := os.MkdirTemp("", "oracle")
		if err != nil {
			t.Fatal(err)
		}
		listener, err := net.Listen("unix", dir+"/cri.sock")
		if err != nil {
			t.Fatal(err)
		}
		server := grpc.NewServer()
		cri.RegisterRuntimeServiceServer(server, runtime{})
		cri.RegisterImageServiceServer(server, images{})
		go server.Serve(listener) //nolint:errcheck // it ends with the test binary
		ca := testkit.NewCA(t)
		// The kubelet opens these before it has finished judging its settings.
		for _, name := range []string{"kubernetes/pki/ca.crt", "a.crt", "b.crt"} {
			write(t, "/etc", name, ca.Cert+ca.Key)
		}
		for _, program := range []string{"k3s", "rke2"} {
			for _, name := range []string{"client-ca.crt", "serving-kubelet.crt", "serving-kubelet.key"} {
				write(t, "/var/lib/rancher/"+program+"/agent", name, ca.Cert+ca.Key)
			}
		}
		shared = files{
			runtime: "unix://" + dir + "/cri.sock", kubeconfig: write(t, dir, "kubeconfig", kubeconfig),
			cert: write(t, dir, "tls.crt", ca.Cert), key: write(t, dir, "tls.key", ca.Key), certPEM: ca.Cert, keyPEM: ca.Key,
		}
	})
	return shared
}

// runtime answers the version handshake and never reports itself ready, so no pod machinery starts.
type runtime struct {
	cri.UnimplementedRuntimeServiceServer
}

func (runtime) Version(context.Context, *cri.VersionRequest) (*cri.VersionResponse, error) {
	return &cri.VersionResponse{Version: "0.1.0", RuntimeName: "mock", RuntimeVersion: "2.0.0", RuntimeApiVersion: "v1"}, nil
}

type images struct {
	cri.UnimplementedImageServiceServer
}

func (images) ImageFsInfo(context.Context, *cri.ImageFsInfoRequest) (*cri.ImageFsInfoResponse, error) {
	return &cri.ImageFsInfoResponse{}, nil
}
