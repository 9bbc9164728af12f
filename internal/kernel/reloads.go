package kernel

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// reloadsSysctlConf reports whether a command loads /etc/sysctl.conf after every other file (procps, src/sysctl.c).
func reloadsSysctlConf(c shell.Call) bool {
	if c.Program() != "sysctl" {
		return false
	}
	args := c.Args()
	namesOther := slices.ContainsFunc(args, func(a string) bool { return !strings.HasPrefix(a, "-") && a != sysctlConf })
	loads := slices.Contains(args, "-p") || slices.Contains(args, "--load")
	return slices.Contains(args, "--system") || (loads && !namesOther)
}

// isResetByImage reports whether a reload would give a sysctl the image's value in place of the entry's.
func isResetByImage(n *node.Node, e *setting.Entry) bool {
	own, has := n.Image.LastSysctls[e.Leaf()]
	if !has || e.Value.IsUnknown() || e.Is(value.Str(own)) {
		return false
	}
	return len(n.Timeline.Changes(sysctlConf)) == 0 && !n.FileMayWrite(sysctlConf)
}

// ResetAfter reports whether the existing data gives a sysctl the image's value again after a step.
func (k *Settings) ResetAfter(e *setting.Entry, step int) bool {
	return isResetByImage(k.n, e) && slices.ContainsFunc(k.reloads, func(c timeline.Command) bool { return c.Source == timeline.ExistingData && c.Step > step })
}

func (k *Settings) checkReloads() {
	for _, reload := range k.reloads {
		if reload.Source != timeline.ScriptBlock || reload.Phase.MayBe(timeline.BeforeRuntime) {
			continue
		}
		for _, e := range k.n.Set.From(setting.Input, Sysctls) {
			setAgain := slices.ContainsFunc(k.late, func(line sysctlLine) bool { return line.name == e.Leaf() })
			if isResetByImage(k.n, e) && !setAgain && !k.n.Set.WaitsForApply(node.Scripts) {
				e.Report(k.n.Problems, problem.Overwritten, "%s loads the image's %s last, which sets this back to %s. The provider has loaded the sysctls by then: remove that command, or give it your own file alone.", reload.At(), sysctlConf, k.n.Image.LastSysctls[e.Leaf()])
			}
		}
	}
}
