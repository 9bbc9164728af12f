//go:build linux

package nodeadm

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed containerd.yaml
var containerdFacts string

// The files that nodeadm writes for containerd.
const (
	ConfigFile = "/etc/containerd/config.toml"
	SpecFile   = "/etc/containerd/base-runtime-spec.json"
)

// Configure writes those files on a machine that is large enough for SOCI. minor is the kubelet's. An error is one that nodeadm exits on.
func (n Node) Configure(t testing.TB, m *machine.Machine, minor int) error {
	t.Helper()
	// The template is chosen by a search for version 3's table names (nodeadm/internal/containerd/config.go).
	text := n.containerd.JSON()
	namesV3 := strings.Contains(text, "io.containerd.cri.v1.images") || strings.Contains(text, "io.containerd.cri.v1.runtime")
	isMajor2 := m.Containerd.Major() == 2
	if namesV3 && !isMajor2 {
		return errors.New("nodeadm: containerd 1 cannot take config version 3")
	}
	v3 := namesV3 || (isMajor2 && n.containerd.IsEmpty())
	m.Write(SpecFile, merge(BaseSpec(t), n.Spec.Get("containerd", "baseRuntimeSpec").Or(value.MapOf(nil))).JSON())
	m.Write(ConfigFile, toml.Write(merge(n.template(t, v3, minor), n.containerd)))
	if !isMajor2 || v3 {
		return nil
	}
	migrated, err := m.Command("containerd config migrate").Output()
	if err != nil {
		return fmt.Errorf("nodeadm: containerd config migrate: %w", err)
	}
	m.Write(ConfigFile, string(migrated))
	return nil
}

// BaseSpec is the OCI spec that the user's is laid over.
func BaseSpec(t testing.TB) value.Value {
	t.Helper()
	return testkit.YAML(t, containerdFacts).Get("spec").Clone()
}

func (n Node) template(t testing.TB, v3 bool, minor int) value.Value {
	t.Helper()
	facts := testkit.YAML(t, containerdFacts)
	config, pods, pulls := facts.Get("common"), facts.Get("pods"), facts.Get("pulls")
	pods.Put(value.Boolean(minor >= 32), "enable_cdi")
	if n.Spec.Get("featureGates", "FastImagePull").IsTrue() {
		pulls = merge(pulls, facts.Get("soci", "pulls"))
		config.Put(facts.Get("soci", "plugin"), "proxy_plugins", "soci")
	}
	if v3 {
		pulls.Put(facts.Get("registry"), "registry")
		pulls.Put(facts.Get("pause"), "pinned_images", "sandbox")
		config.Put(value.Int(3), "version")
		config.Put(value.MapOf(value.Fields{"io.containerd.cri.v1.images": pulls, "io.containerd.cri.v1.runtime": pods}), "plugins")
		return config
	}
	config.Put(value.Int(2), "version")
	config.Put(merge(pods, value.MapOf(value.Fields{"containerd": pulls, "registry": facts.Get("registry"), "sandbox_image": facts.Get("pause")})), "plugins", "io.containerd.grpc.v1.cri")
	return config
}
