package kubelet

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

const hugePages = "hugepages-"

// checkReservedPages follows parseResourceList in cmd/kubelet/app/server.go.
func (c *checker) checkReservedPages(it item) {
	page, isSize := ParseQuantity(strings.TrimPrefix(it.key, hugePages))
	if !isSize || page.Sign() <= 0 {
		c.report(problem.KubeletValue, it, "%q does not end in a page size, as hugepages-2Mi does.", problem.Clip(it.key))
		return
	}
	if !it.IsKnown() {
		return
	}
	switch q, isQuantity := ParseQuantity(it.Text); {
	case !isQuantity:
		c.bad(it, notQuantityFormat)
	case q.Sign() < 0 || q.Value()%page.Value() != 0:
		c.bad(it, "is not a whole number of pages of %s.", &page)
	case !q.IsZero() && !c.mayHavePages(it.key, page):
		c.report(problem.Doubt{Code: problem.KubeletTrap}, it, "The kubelet exits unless the host has the huge pages for %s, and a stock one has none. "+
			"For pages of 2Mi, give their number as vm.nr_hugepages in sysctls.", it)
	}
}

// mayHavePages reports whether the configuration may give the host all the pages of one size that it reserves.
func (c *checker) mayHavePages(key string, page resource.Quantity) bool {
	const usualPage = 2 << 20 // the size that the sysctl counts
	count := c.Set.Value("sysctls", "vm.nr_hugepages")
	if page.Value() != usualPage {
		return false
	}
	pages, _ := strconv.ParseInt(strings.TrimSpace(count.Text), 10, 64)
	reserved, _ := c.reservedPages(key)
	return count.IsUnknown() || pages >= reserved.Value()/usualPage
}

// reservedPages adds up both reservations of one size.
func (c *checker) reservedPages(key string) (sum resource.Quantity, isKnown bool) {
	isKnown = true
	for _, it := range []item{c.key(KubeReserved, key), c.key(SystemReserved, key)} {
		q, ok := ParseQuantity(it.Text)
		sum.Add(q)
		isKnown = isKnown && (ok || it.IsNull())
	}
	return sum, isKnown
}

// checkStaticPages follows validateReservedMemory in pkg/kubelet/cm/memorymanager/memory_manager.go.
func (c *checker) checkStaticPages(policy, reserved item) {
	var sizes []string
	for _, reservation := range reserved.Items {
		sizes = append(sizes, reservation.Get("limits").Keys()...)
	}
	for _, it := range slices.Concat(c.keys(KubeReserved), c.keys(SystemReserved)) {
		sizes = append(sizes, it.key)
	}
	sizes = slices.DeleteFunc(sizes, func(key string) bool { return !strings.HasPrefix(key, hugePages) })
	for _, key := range slices.Compact(slices.Sorted(slices.Values(sizes))) {
		var have resource.Quantity
		for _, reservation := range reserved.Items {
			q, _ := ParseQuantity(reservation.Get("limits", key).Text)
			have.Add(q)
		}
		switch want, isKnown := c.reservedPages(key); {
		case c.Version.Minor < reservesHugePages && !have.IsZero():
			c.clash(reserved, policy, "The static policy needs reserved huge pages to match kube_reserved and system_reserved, which cannot hold any before Kubernetes 1.38.")
		case c.Version.Minor >= reservesHugePages && isKnown && have.Cmp(want) != 0:
			c.report(problem.KubeletCombination, policy, "reserved_memory has %s of %s, and the static policy needs exactly %s: the sum of kube_reserved and system_reserved.", &have, problem.Clip(key), &want)
		}
	}
}
