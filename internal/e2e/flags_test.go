//go:build linux

package e2e_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
)

func TestFlagTableMatchesRealKubelets(t *testing.T) {
	t.Parallel()
	for _, minor := range oracle.Minors {
		ask := func(flags ...string) string {
			cmd, _ := oracle.Command(t.Context(), t, oracle.Start{Minor: minor}, false, flags...)
			out, _ := cmd.CombinedOutput()
			return string(out)
		}
		listed := map[string]bool{}
		for _, m := range regexp.MustCompile(`(?m)^ +(?:-\w, )?--([\w-]+)`).FindAllStringSubmatch(ask("--help"), -1) {
			listed[m[1]] = true
			if !kubelet.AllFlags[m[1]].In(minor) {
				t.Errorf("1.%d has --%s, and the table does not", minor, m[1])
			}
		}
		for name, flag := range kubelet.AllFlags {
			if listed[name] || strings.HasPrefix(name, "windows-") {
				continue
			}
			// --help leaves out hidden flags.
			if hidden := !strings.Contains(ask("--"+name+"=1", "--help"), "unknown flag"); hidden != flag.In(minor) {
				t.Errorf("1.%d has --%s: %t, and the table differs", minor, name, hidden)
			}
		}
	}
}
