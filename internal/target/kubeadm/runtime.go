package kubeadm

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// reached is the last step of the existing data that has run when the provider's steps do.
func (b *builder) reached() int {
	if b.call == nil {
		return b.lastStep
	}
	return b.existing.Reached(*b.call)
}

// readRuntime reads the containerd config that the provider's steps will find.
func (b *builder) readRuntime() {
	before := func(step int) bool { return step <= b.reached() }
	if w := b.Final(b.Image.RuntimeConfig, before); w != nil && !w.Append && !shell.IsComputed(w.Content) {
		b.runtime.ReadHost(*w)
	}
	b.runtime.ReadEdits()
}

func installsRuntime(c shell.Call) bool {
	return slices.Contains([]string{"apt", "apt-get", "dnf", "yum", "zypper", "dpkg", "rpm", "tar"}, c.Program()) &&
		slices.ContainsFunc(c.Args(), func(a string) bool { return strings.Contains(a, "containerd") || strings.HasPrefix(a, "docker") })
}

// findRuntimeDefaults notes a last command that leaves containerd with its default config.
func (b *builder) findRuntimeDefaults() {
	changes := b.Changes(b.Image.RuntimeConfig)
	if len(changes) == 0 || b.MayChangeMore() {
		return
	}
	if last := changes[len(changes)-1]; last.Command != nil && last.Command.Fresh && !last.Command.Filtered {
		b.runtime.DefaultsAt = last.At
	}
}

func (l *lowered) checkRuntime() {
	l.runtime.CheckConfig(l.kubelet)
	edits := l.FirstPending(containerd.Domain) != nil
	if edits { // otherwise the config is the host's own business
		l.runtime.CheckGenerated(node.After(l.Changes(l.Image.RuntimeConfig), l.reached()))
	}
	if l.call == nil || !edits && !l.work.Restart {
		return
	}
	installs, _ := l.existing.Calls(l.Node, installsRuntime)
	for _, c := range installs {
		if c.Step > l.reached() && c.Step < l.call.Step {
			l.Problems.Add(problem.Conflict, c.At(), "containerd is installed here, and its settings cannot be added between this and the kubeadm call, which are inside a file or sh -c. Make that script a part of its own.")
		}
	}
}
