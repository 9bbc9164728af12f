//go:build linux

// Package nodeadm stands in for AL2023's nodeadm, which has no build that can be installed. It finds
// and merges NodeConfig parts as that does, with the standard library's MIME reader and Kubernetes' YAML.
package nodeadm

import (
	_ "embed"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"testing"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Base is the kubelet config that nodeadm writes for an m5.large on 1.34.
//
//go:embed kubelet-1.34.json
var Base string

// Node is the merged NodeConfig.
type Node struct {
	Spec       value.Value
	flags      []string
	containerd value.Value
}

// Read merges the NodeConfig parts of user data.
func Read(t testing.TB, userData string) Node {
	t.Helper()
	n := Node{Spec: value.MapOf(nil), containerd: value.MapOf(nil)}
	for _, part := range parts(t, userData) {
		asJSON, err := k8syaml.YAMLToJSON([]byte(part))
		if err != nil {
			t.Fatalf("%v in:\n%s", err, part)
		}
		spec := testkit.YAML(t, string(asJSON)).Get("spec")
		config, fault := toml.Parse(spec.Get("containerd", "config").Text, 1)
		if fault != nil {
			t.Fatal(fault)
		}
		n.Spec, n.containerd = merge(n.Spec, spec), merge(n.containerd, config)
		n.flags = append(n.flags, spec.Get("kubelet", "flags").Texts()...)
	}
	return n
}

// A null stays, and reaches the kubelet's drop-in.
func merge(under, over value.Value) value.Value {
	if under.Kind != value.Map || over.Kind != value.Map {
		return over
	}
	for k, v := range over.Fields {
		under.Fields[k] = merge(under.Fields[k], v)
	}
	return under
}

func parts(t testing.TB, userData string) []string {
	t.Helper()
	msg, err := mail.ReadMessage(strings.NewReader(userData))
	if err != nil || !strings.HasPrefix(msg.Header.Get("Content-Type"), "multipart/") {
		return []string{userData}
	}
	_, params, _ := mime.ParseMediaType(msg.Header.Get("Content-Type"))
	var found []string
	for r := multipart.NewReader(msg.Body, params["boundary"]); ; {
		part, err := r.NextPart()
		if errors.Is(err, io.EOF) {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
		if body, _ := io.ReadAll(part); strings.HasPrefix(part.Header.Get("Content-Type"), "application/node.eks.aws") {
			found = append(found, string(body))
		}
	}
}

// BaseFor is the main kubelet config of one version.
func BaseFor(t testing.TB, minor int) value.Value {
	t.Helper()
	base := testkit.YAML(t, Base)
	if minor < 34 {
		delete(base.Fields, "shutdownGracePeriod")
		delete(base.Fields, "shutdownGracePeriodCriticalPods")
		delete(base.Get("featureGates").Fields, "MutableCSINodeAllocatableCount")
	}
	if minor < 33 {
		delete(base.Get("featureGates").Fields, "DynamicResourceAllocation")
	}
	return base
}

// Kubelet is what the node's kubelet is started with.
func (n Node) Kubelet(t testing.TB, minor int) oracle.Start {
	t.Helper()
	flags, err := systemd.Split(strings.Join(n.flags, " "))
	if err != nil {
		t.Fatal(err)
	}
	s := oracle.Start{Minor: minor, Config: BaseFor(t, minor).JSON(), Flags: flags}
	if config := n.Spec.Get("kubelet", "config"); len(config.Fields) > 0 {
		s.DropIn = merge(testkit.YAML(t, "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration}"), config).JSON()
	}
	return s
}

const (
	templateV2 = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/kubernetes/pause"
registry.config_path = "/etc/containerd/certs.d:/etc/docker/certs.d"
containerd.discard_unpacked_layers = true
containerd.runtimes.runc = {runtime_type = "io.containerd.runc.v2", options.SystemdCgroup = true}
`
	templateV3 = `version = 3
[plugins."io.containerd.cri.v1.images"]
pinned_images.sandbox = "localhost/kubernetes/pause"
registry.config_path = "/etc/containerd/certs.d:/etc/docker/certs.d"
discard_unpacked_layers = true
[plugins."io.containerd.cri.v1.runtime"]
containerd.runtimes.runc = {runtime_type = "io.containerd.runc.v2", options.SystemdCgroup = true}
`
)

// Containerd is the node's config.toml. The template is chosen by a search for version 3's table names.
func (n Node) Containerd() string {
	template := templateV2
	if strings.Contains(n.containerd.JSON(), "io.containerd.cri.v1.") {
		template = templateV3
	}
	base, _ := toml.Parse(template, 1) // both are valid
	return toml.Write(merge(base, n.containerd))
}
