//go:build linux

package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/images"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// boot lays a sample's outputs over its target's image. An error is one that stops the node.
func boot(t *testing.T, s *sample, m *machine.Machine, outputs value.Value) error {
	t.Helper()
	m.Record("systemctl", "sysctl", "modprobe", "systemd-run")
	switch s.target {
	case "talos":
		return bootTalos(t, m, outputs.Get("rendered").Text)
	case "usernetes":
		images.Kind(m)
		return run(m, outputs.Get("nodes", "plane", "files", "nodeconfig/setup.sh").Text)
	case "al2":
		images.AL2(m)
	case "kubeadm":
		images.Host(m)
		m.Record("kubectl", "swapoff")
		m.Write("/usr/local/bin/kubelet", fmt.Sprintf("#!/bin/sh\necho Kubernetes v1.%d.0\n", s.minor))
		m.Write("/usr/local/bin/kubeadm", "#!/bin/sh\nmkdir -p /etc/kubernetes && touch /etc/kubernetes/kubelet.conf\n")
	case "al2023":
		n, err := nodeadm.Decode(t, outputs.Get("rendered").Text)
		if err == nil {
			err = n.Configure(t, m, s.minor)
		}
		if err != nil {
			return err
		}
	}
	return runParts(t, m, outputs.Get("parts").Items)
}

// runParts writes the files, and then runs the scripts. It stands in for cloud-init, which would take longer than all the rest.
func runParts(t *testing.T, m *machine.Machine, parts []value.Value) error {
	t.Helper()
	var scripts []string
	for _, part := range parts {
		switch content := part.Get("content").Text; part.Get("content_type").Text {
		case "text/x-shellscript":
			scripts = append(scripts, content)
		case "text/cloud-config":
			for _, file := range testkit.YAML(t, content).Get("write_files").Items {
				m.Write(file.Get("path").Text, testkit.WrittenContent(t, file))
			}
		}
	}
	for _, script := range scripts {
		if err := run(m, script); err != nil {
			return err
		}
	}
	return nil
}

func run(m *machine.Machine, script string) error {
	m.Write("/run/part", script)
	if out, err := m.Command("bash /run/part").CombinedOutput(); err != nil {
		return fmt.Errorf("a script failed: %s", tail(string(out)))
	}
	return nil
}

func tail(log string) string { return strings.TrimSpace(log[max(len(log)-300, 0):]) }
