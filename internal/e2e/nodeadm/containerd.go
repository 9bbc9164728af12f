//go:build linux

package nodeadm

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"sigs.k8s.io/yaml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
)

//go:embed containerd.yaml
var containerdFacts []byte

// The files that nodeadm writes for containerd.
const (
	ConfigFile = "/etc/containerd/config.toml"
	SpecFile   = "/etc/containerd/base-runtime-spec.json"
)

const (
	version2Plugin = "io.containerd.grpc.v1.cri"
	imagesPlugin   = "io.containerd.cri.v1.images"
	runtimePlugin  = "io.containerd.cri.v1.runtime"
)

// Configure is nodeadm's first run, before cloud-init. It writes those files on a machine that is large enough for SOCI.
// minor is the kubelet's. An error is one that nodeadm exits on.
func (n Node) Configure(t testing.TB, m *machine.Machine, minor int) error {
	t.Helper()
	if err := n.describeInstance(); err != nil {
		return err
	}
	return n.writeFiles(t, m, minor)
}

func (n Node) writeFiles(t testing.TB, m *machine.Machine, minor int) error {
	t.Helper()
	var facts tree
	if err := yaml.Unmarshal(containerdFacts, &facts); err != nil {
		t.Fatal(err)
	}
	spec, err := overDefaults(below(facts, "spec"), below(n.spec, "containerd", "baseRuntimeSpec"))
	if err != nil {
		return err
	}
	m.Write(SpecFile, spec)
	return n.writeConfig(m, facts, minor)
}

func (n Node) writeConfig(m *machine.Machine, facts tree, minor int) error {
	given, err := toml.Marshal(n.containerd)
	if err != nil {
		return err
	}
	// The template is chosen by a search for version 3's table names (nodeadm/internal/containerd/config.go).
	namesV3 := strings.Contains(string(given), imagesPlugin) || strings.Contains(string(given), runtimePlugin)
	isMajor2 := m.Containerd.Major() == 2
	if namesV3 && !isMajor2 {
		return errors.New("nodeadm: containerd 1 cannot take config version 3")
	}
	v3 := namesV3 || (isMajor2 && len(n.containerd) == 0)
	config, err := toml.Marshal(merge(n.template(facts, v3, minor), n.containerd))
	if err != nil {
		return err
	}
	m.Write(ConfigFile, string(config))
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

func (n Node) template(facts tree, v3 bool, minor int) tree {
	handler := "runc"
	if n.Instance.HasNVIDIA { // it takes runc's place (nodeadm/internal/containerd/runtime_config_nvidia.go)
		handler = "nvidia"
	}
	handlers := tree{handler: merge(below(facts, "handler"), tree{"options": tree{"BinaryName": below(facts, "binaries")[handler]}})}
	pods := merge(below(facts, "pods"), tree{"enable_cdi": minor >= 32, "containerd": tree{"default_runtime_name": handler, "runtimes": handlers}})
	config, pulls := below(facts, "common"), below(facts, "pulls")
	if n.settings.Gates["FastImagePull"] {
		pulls = merge(pulls, below(facts, "soci", "pulls"))
		config = merge(config, tree{"proxy_plugins": tree{"soci": below(facts, "soci", "plugin")}})
	}
	if v3 {
		pulls = merge(pulls, tree{"registry": facts["registry"], "pinned_images": tree{"sandbox": facts["pause"]}})
		return merge(config, tree{"version": 3, "plugins": tree{imagesPlugin: pulls, runtimePlugin: pods}})
	}
	pods = merge(pods, tree{"containerd": pulls, "registry": facts["registry"], "sandbox_image": facts["pause"]})
	return merge(config, tree{"version": 2, "plugins": tree{version2Plugin: pods}})
}
