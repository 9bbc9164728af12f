//go:build linux

package runtime_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/talos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const talosPart = "/etc/cri/conf.d/20-customization.part"

func TestTalosContainerdConformance(t *testing.T) {
	first, count := conformance.Samples(25)
	judgeAll(t, first, count, func(t *testing.T, number uint64) *sample {
		t.Helper()
		return generate(t, number, pair{"talos", machine.Containerd22})
	})
}

// addTalosPart gives that file in a patch or in a file block.
func (g *generator) addTalosPart() {
	first := len(g.asked)
	config, _ := g.tree()
	file := value.StringMap(map[string]string{"path": talosPart, "content": toml.Write(config)})
	if g.Chance(30) {
		g.config.Put(value.ListOf(file), "file")
		return
	}
	g.markExisting(first)
	patch := value.Value{}.Replace(value.ListOf(file.Replace(value.Str("create"), "op")), "machine", "files")
	g.config.Put(value.Str(yaml.Write(patch)), "existing_user_data")
}

func bootTalos(t *testing.T, m *machine.Machine, patch string) error {
	t.Helper()
	config, err := talos.Apply(t, patch, "1.12", "worker")
	if err != nil {
		return err
	}
	files, err := config.RuntimeFiles(t)
	for name, content := range files {
		m.Write(name, content)
	}
	return err
}
