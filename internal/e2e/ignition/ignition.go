//go:build linux

// Package ignition gives a config to Debian's Ignition.
package ignition

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
)

// Validate returns all that ignition-validate says of a config.
func Validate(t testing.TB, config string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), sandbox.Tool(t, "ignition/usr/bin/ignition-validate"), "-")
	cmd.Stdin = strings.NewReader(config)
	out, _ := cmd.CombinedOutput() // it says why it fails
	return string(out)
}

// Apply runs Ignition's files stage on a root folder, with no network. It passes over users and disks.
func Apply(t testing.TB, config, root string) error {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), sandbox.Tool(t, "ignition/usr/lib/dracut/modules.d/30ignition/ignition"), "--offline", "--ignore-unsupported", "--root", root, "-")
	cmd.Args[0], cmd.Stdin, cmd.Env = "ignition-apply", strings.NewReader(config), []string{"container=test", "PATH=" + sandbox.Path}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out[max(len(out)-600, 0):])
	}
	return nil
}
