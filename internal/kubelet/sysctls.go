package kubelet

import (
	"regexp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// These are what pkg/kubelet/sysctl/allowlist.go takes.
var (
	sysctlPattern    = regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]$`)
	namespacedSysctl = regexp.MustCompile(`^(net[./].|fs[./]mqueue[./].|kernel[./](sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)\*?$)`)
	laterSysctl      = regexp.MustCompile(`^(kernel[./]domainname\*?$|user[./].)`)
)

const notPodSysctl = "is not a sysctl that a pod can have of its own: net.*, kernel.msg*, kernel.shm*, kernel.sem or fs.mqueue.*, and from 1.37 kernel.domainname or user.*. Put a setting for the whole host in sysctls."

func (c *checker) isPodSysctl(name string) bool {
	gainedNamespace := c.Version.Minor >= moreNamespaces && laterSysctl.MatchString(name)
	hasNamespace := namespacedSysctl.MatchString(name) || gainedNamespace
	return len(name) <= 253 && sysctlPattern.MatchString(name) && hasNamespace
}

func isNamespacedSysctl(c *checker, it item) {
	if !c.isPodSysctl(it.Text) {
		c.bad(it, notPodSysctl)
	}
}

// dotted is a sysctl's name with dots between its steps (component-helpers, node/util/sysctl/sysctl.go).
func dotted(sysctl string) string {
	if first := strings.IndexAny(sysctl, "./"); first < 0 || sysctl[first] == '.' {
		return sysctl
	}
	return strings.NewReplacer("/", ".", ".", "/").Replace(sysctl)
}

func checkPodSysctl(c *checker, it item) {
	c.needs(it, "DefaultPodSysctls", problem.KubeletGateNeeded)
	if !c.isPodSysctl(it.key) || strings.HasSuffix(it.key, "*") {
		c.report(problem.KubeletValue, it, "%q "+notPodSysctl, problem.Clip(it.key))
	}
	if other := c.key(DefaultPodSysctls, dotted(it.key)); other.key != it.key && other.IsKnown() {
		c.clash(it, other, "They are one sysctl. Keep one of them.")
	}
}
