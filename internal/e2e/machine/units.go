//go:build linux

package machine

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/coreos/go-systemd/v22/unit"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// BeforeStart runs the commands that a service's drop-ins have it run before it starts, in systemd's order.
// Their quoting must be what a shell takes too.
func (m *Machine) BeforeStart(service string) error {
	m.t.Helper()
	dropIns, _ := filepath.Glob(m.Path("/etc/systemd/system/" + service + ".service.d/*.conf"))
	for _, file := range dropIns {
		options, err := unit.DeserializeOptions(strings.NewReader(testkit.ReadFile(m.t, file)))
		if err != nil {
			return err
		}
		for _, option := range options {
			if option.Section != "Service" || option.Name != "ExecStartPre" {
				continue
			}
			command, mayFail := strings.CutPrefix(option.Value, "-")
			if out, err := m.Command(command).CombinedOutput(); err != nil && !mayFail {
				return fmt.Errorf("%s: %w: %s", command, err, out)
			}
		}
	}
	return nil
}
