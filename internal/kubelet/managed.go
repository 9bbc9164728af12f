package kubelet

import (
	"net/netip"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

const leaveManaged = "Leave %s to the node's bootstrap: %s."

func (c *checker) checkManaged(e *setting.Entry, f *Field) {
	why, managed := c.Profile.ManagedFields[f]
	if managed && !e.Value.IsUnknown() && !f.Same(e.Value, c.Profile.Base[f]) {
		e.Report(c.Set.Problems, problem.KubeletManaged, leaveManaged, f.Path, why)
	}
}

// bringsOwn reports whether a managed flag of the existing data names what the bootstrap does, or a file that the data writes.
func (c *checker) bringsOwn(e *setting.Entry) bool {
	written := map[string]bool{"config": c.OwnConfig, "config-dir": c.OwnDropIns, "kubeconfig": c.OwnCredentials, "bootstrap-kubeconfig": c.OwnCredentials}
	standard, hasStandard := c.Profile.StandardFlags[e.Leaf()]
	isStandard := hasStandard && e.Value.Text == standard
	return e.Rank == setting.Existing && (written[e.Leaf()] || isStandard)
}

// checkFlags follows ValidateKubeletFlags in cmd/kubelet/app/options/options.go.
func (c *checker) checkFlags() {
	problems := c.Set.Problems
	for _, e := range c.Set.Under(Flags) {
		name, text := e.Leaf(), e.Value.Text
		if e.Value.IsUnknown() || e.Value.ComesAtBoot() {
			continue
		}
		if why, managed := c.Profile.ManagedFlags[name]; managed && !c.bringsOwn(e) {
			e.Report(problems, problem.KubeletManaged, leaveManaged, "--"+name, why)
		}
		switch {
		case name == "help" || name == "version":
			e.Report(problems, problem.KubeletManaged, "With --%s the kubelet prints and exits. Remove it.", name)
		case strings.HasPrefix(name, "windows-") && !c.Profile.Windows:
			e.Report(problems, problem.KubeletFlag, "Only the Windows kubelet has --%s. This one exits on it.", name)
		case name == "node-ip" && text != "" && !isNodeIP(text):
			e.Report(problems, problem.KubeletValue, "%s is not one IP address, or one of each family.", e.Text())
		case name == "cloud-provider" && text != "" && text != "external":
			e.Report(problems, problem.KubeletValue, `%s is refused: the kubelet has no cloud provider built in, and takes only "external" or "".`, e.Text())
		case name == "exit-on-lock-contention" && isEnabled(item{Value: e.Value}) && c.Set.Value(Flags, "lock-file").IsNull():
			e.Report(problems, problem.KubeletCombination, "--exit-on-lock-contention needs --lock-file.")
		}
	}
}

func isNodeIP(text string) bool {
	first, second, dual := strings.Cut(text, ",")
	a, errA := netip.ParseAddr(first)
	b, errB := netip.ParseAddr(second)
	if errA != nil || !dual {
		return errA == nil
	}
	specific := !a.IsUnspecified() && !b.IsUnspecified()
	return errB == nil && a.Is4() != b.Is4() && specific
}
