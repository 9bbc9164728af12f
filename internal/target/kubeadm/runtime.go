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
	if w := b.Final(containerd.ConfigFile, before); w != nil && !w.Append && !shell.IsComputed(w.Content) {
		b.runtime.ReadHost(*w)
	}
	b.runtime.ReadEdits()
}

func installsRuntime(c shell.Call) bool {
	return slices.Contains([]string{"apt", "apt-get", "dnf", "yum", "zypper", "dpkg", "rpm", "tar"}, c.Program()) &&
		slices.ContainsFunc(c.Args(), func(a string) bool { return strings.Contains(a, "containerd") || strings.HasPrefix(a, "docker") })
}

func (b *builder) checkRuntime() {
	if changes := b.Changes(containerd.ConfigFile); len(changes) > 0 {
		if last := changes[len(changes)-1]; last.Command != nil && last.Command.Fresh && !last.Command.Filtered {
			b.runtime.Host.DefaultsAt = last.At
		}
	}
	b.runtime.Check()
	edits := b.FirstPending(containerd.Domain) != nil
	if edits { // otherwise the config is the host's own business
		b.runtime.CheckImports("/etc/containerd/conf.d/")
		b.runtime.CheckGenerated(node.After(b.Changes(containerd.ConfigFile), b.reached()))
	}
	restarts := b.FirstPending(node.Environment, node.Rlimits) != nil || b.Config.Get("trusted_cas").MayBeSet() && !b.Unchanged()
	if b.call == nil || !edits && !restarts {
		return
	}
	installs, _ := b.existing.Calls(b.Node, installsRuntime)
	for _, c := range installs {
		if c.Step > b.reached() && c.Step < b.call.Step {
			b.Problems.Add(problem.Conflict, c.At(), "containerd is installed here, and its settings cannot be added between this and the kubeadm call, which are inside a file or sh -c. Make that script a part of its own.")
		}
	}
}
