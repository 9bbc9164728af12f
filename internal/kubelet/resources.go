package kubelet

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

var (
	// signals is from pkg/kubelet/eviction/helpers.go, as are the rules for thresholds.
	signals = []string{
		"memory.available", "allocatableMemory.available", "pid.available", "nodefs.available", "nodefs.inodesFree",
		"imagefs.available", "imagefs.inodesFree", "containerfs.available", "containerfs.inodesFree",
	}
	// hugeReservations has, by resource, what few hosts could give up, and what none has.
	hugeReservations = map[string]struct{ few, none float64 }{
		"cpu": {256, 4096}, "memory": {1 << 40, 64 << 40}, "ephemeral-storage": {64 << 40, 4 << 50}, "pid": {1 << 20, 1 << 22},
	}
)

// hasKey reports whether the item's key is allowed and its value can be judged.
func (c *checker) hasKey(it item, what string, keys ...string) bool {
	if !slices.Contains(keys, it.key) {
		check := c.Version.unlisted(it.key, slices.Values(keys), problem.KubeletValue)
		c.report(check, it, "%q is not %s. The kubelet takes %s%s.%s", problem.Clip(it.key), what, problem.OneOf(keys...), c.Version.asFarAsKnown(), problem.Suggest(it.key, slices.Values(keys)))
		return problem.IsAdvice(check) && it.IsKnown()
	}
	return it.IsKnown()
}

func parsePercent(text string) (float64, bool) {
	p, err := strconv.ParseFloat(strings.TrimRight(text, "%"), 32)
	inRange := 0 <= p && p <= 100
	return p, err == nil && strings.HasSuffix(text, "%") && inRange
}

// isOff is true for the two spellings that switch an eviction signal off.
func isOff(it item) bool { return it.Text == "0%" || it.Text == "100%" }

func checkThreshold(c *checker, it item) {
	if !c.hasKey(it, "an eviction signal", signals...) {
		return
	}
	_, isPercent := parsePercent(it.Text)
	q, isQuantity := ParseQuantity(it.Text)
	switch {
	case !isPercent && !isQuantity:
		c.bad(it, `is neither a percentage from 0 to 100 nor a quantity such as "500Mi". There is no MB or K, and no '<'.`)
	case isQuantity && q.Sign() <= 0:
		c.bad(it, `is refused: a quantity must be above zero. "0%%" switches the signal off.`)
	case strings.HasPrefix(it.key, "containerfs"):
		c.report(problem.Lost, it, "The kubelet ignores thresholds for %s, and takes them from nodefs or imagefs. Set those instead.", it.key)
	}
	c.checkBytes(it, it.Value)
}

func checkReclaim(c *checker, it item) {
	if !c.hasKey(it, "an eviction signal", signals...) {
		return
	}
	p, _ := parsePercent(it.Text) // here it may be over 100
	q, isQuantity := ParseQuantity(it.Text)
	validPercent := strings.HasSuffix(it.Text, "%") && p > 0
	validQuantity := isQuantity && q.Sign() >= 0
	if !validPercent && !validQuantity {
		c.bad(it, "is neither a percentage above 0 nor a quantity from 0.")
	}
	c.checkBytes(it, it.Value)
}

func checkGracePeriod(c *checker, it item) {
	if d, err := time.ParseDuration(it.Text); c.hasKey(it, "an eviction signal", signals...) && (err != nil || d < 0) {
		c.bad(it, `is not a duration from zero, such as "90s".`)
	}
}

func reservable(version Version) []string {
	names := []string{"cpu", "memory", "ephemeral-storage", "pid"}
	if version.Minor >= reservesHugePages {
		names = append(names, hugePages+"SIZE")
	}
	return names
}

func checkReserved(c *checker, it item) {
	if strings.HasPrefix(it.key, hugePages) && c.Version.Minor >= reservesHugePages {
		c.checkReservedPages(it)
		return
	}
	if !c.hasKey(it, "a resource that can be reserved", reservable(c.Version)...) {
		return
	}
	huge, isListed := hugeReservations[it.key]
	switch q, ok := ParseQuantity(it.Text); {
	case !ok:
		c.bad(it, notQuantityFormat)
	case q.Sign() < 0:
		c.bad(it, "is negative.")
	case isListed && q.AsApproximateFloat64() >= huge.none:
		c.bad(it, "is more than any host has, so the kubelet would exit. Check the unit.")
	case isListed && q.AsApproximateFloat64() >= huge.few:
		c.report(problem.Doubt{Code: problem.KubeletTrap}, it, "%s is more than most hosts have, and the kubelet exits if it is more than this one has. Check the unit.", it)
	case it.key != "cpu":
		c.checkBytes(it, it.Value)
	case c.get(ReservedSystemCPUs).on() && it.entry.Rank != setting.Baseline && !q.IsZero():
		c.report(problem.Lost, it, "With reserved_system_cpus set, the kubelet ignores %s. Remove one of them.", it)
	}
}

func checkQOSReserved(c *checker, it item) {
	if !c.hasKey(it, "a resource that can be reserved by QoS class", "memory") {
		return
	}
	_, isPercent := parsePercent(it.Text)
	if _, err := strconv.Atoi(strings.TrimRight(it.Text, "%")); err != nil || !isPercent {
		c.bad(it, `is not a whole percentage from "0%%" to "100%%".`)
	}
	c.needs(it, "QOSReserved", idleWithoutGate)
}

// checkReservedMemory follows pkg/kubelet/apis/config/validation/validation_reserved_memory.go.
func checkReservedMemory(c *checker, it item) {
	seen := map[string]bool{}
	for _, reservation := range it.Items {
		numa, limits := reservation.Get("numaNode"), reservation.Get("limits")
		n, _ := numa.Int64()
		if limits.IsNull() || limits.IsEmpty() {
			c.report(problem.KubeletValue, it, `Each reservation needs limits, such as { memory = "1Gi" }.`)
		}
		for _, kind := range limits.Keys() {
			id := kind + " on NUMA node " + strconv.FormatInt(n, 10)
			q, ok := ParseQuantity(limits.Fields[kind].Text)
			switch {
			case limits.Fields[kind].IsUnknown():
				continue
			case kind != "memory" && !strings.HasPrefix(kind, hugePages):
				c.report(problem.KubeletValue, it, "%q cannot be reserved on a NUMA node; only memory and hugepages-SIZE can.", problem.Clip(kind))
			case (ok && q.Sign() <= 0) || n < 0:
				c.report(problem.KubeletValue, it, "The reservation of %s must be above zero, on a node from 0.", id)
			case seen[id] && !numa.IsUnknown():
				c.report(problem.KubeletValue, it, "There are two reservations of %s.", id)
			}
			seen[id] = !numa.IsUnknown()
			c.checkBytes(it, limits.Fields[kind])
		}
	}
}

func enforcements(version Version) []string {
	choices := []string{"pods", "kube-reserved", "system-reserved", "none"}
	if version.Minor >= compressibleEnforcement {
		choices = append(choices, "kube-reserved-compressible", "system-reserved-compressible")
	}
	return choices
}

func checkEnforcement(c *checker, it item) {
	enforced.judge(c, it)
	names := it.Texts()
	for i, name := range names {
		switch {
		case slices.Contains(names[:i], name) && c.Version.Minor >= uniqueEnforcements:
			c.bad(it, "has %q twice.", problem.Clip(name))
		case name == "none" && len(names) > 1:
			c.bad(it, `has "none" among other entries. It must stand alone.`)
		case slices.Contains(names, name+"-compressible"):
			c.bad(it, "has both %q and its compressible form. Keep one.", name)
		}
	}
}

func (c *checker) checkEviction() {
	for _, soft := range c.keys(EvictionSoft) {
		if !soft.IsKnown() || isOff(soft) || !slices.Contains(signals, soft.key) {
			continue
		}
		if grace := c.key(EvictionSoftGracePeriod, soft.key); grace.IsNull() {
			c.report(problem.KubeletCombination, soft, `%s has no grace period. Set eviction_soft_grace_period = { %q = "1m" }, or the time that you want.`, soft, soft.key)
		}
		hard := c.key(EvictionHard, soft.key)
		if !isOff(hard) && isBelow(soft.Text, hard.Text) {
			c.report(lostToTrap.With(hard.entry.Origin()), soft, "%s is below %s, so pods are always evicted without grace first. Raise it, or lower the hard one.", soft, hard)
		}
	}
	if merge := c.get(MergeDefaultEvictionSettings); merge.IsTrue() && c.Profile.Base[EvictionHard].IsKnown() {
		c.report(problem.NoEffect, merge, "The kubelet reads this only from its main file, which this target writes. A partial eviction_hard keeps the target's other signals anyway.")
	}
}

// vitalKeys are those of a map without which a node runs out of something unnoticed.
var vitalKeys = map[*Field][]string{
	EvictionHard: {"memory.available", "nodefs.available", "nodefs.inodesFree"},
	KubeReserved: {"cpu", "memory"},
}

// checkPartialMaps finds a flag or a main file of the existing data that gives some keys of a map, and so takes the others away.
func (c *checker) checkPartialMaps() {
	for _, f := range []*Field{EvictionHard, KubeReserved} {
		whole := c.Set.Get(f.key...)
		if whole == nil || whole.Rank != setting.Existing || !whole.Value.IsEmpty() || len(c.keys(f)) == 0 || c.Set.MaySetUnder(f.key...) {
			continue
		}
		usual := c.Profile.Base[f].Or(f.DefaultIn(c.Version))
		lost := slices.DeleteFunc(slices.Clone(vitalKeys[f]), func(key string) bool { return usual.Get(key).IsNull() || c.key(f, key).MayBeSet() })
		if len(lost) > 0 {
			whole.Report(c.Set.Problems, lostToTrap, "This replaces the node's whole %s, so it has none for %s. Add those, or move this to kubelet.%[1]s, which keeps the others.", f.attr(), strings.Join(lost, ", "))
		}
	}
}

// isBelow compares two quantities or two percentages. One of each cannot be compared.
func isBelow(a, b string) bool {
	if x, ok := ParseQuantity(a); ok {
		y, ok := ParseQuantity(b)
		return ok && x.Cmp(y) < 0
	}
	x, okA := parsePercent(a)
	y, okB := parsePercent(b)
	return okA && okB && x < y
}

// checkStaticMemory follows validateReservedMemory in pkg/kubelet/cm/memorymanager/memory_manager.go.
func (c *checker) checkStaticMemory() {
	policy, reserved := c.get(MemoryManagerPolicy), c.get(ReservedMemory)
	if policy.Text == "None" && reserved.on() {
		c.report(problem.Lost.With(policy.entry.Origin()), reserved, `reserved_memory applies only with memory_manager_policy = "Static".`)
	}
	if policy.Text != "Static" || reserved.HasUnknown() || !c.gate("MemoryManager").IsTrue() {
		return
	}
	c.checkStaticPages(policy, reserved)
	var have, want resource.Quantity
	for _, reservation := range reserved.Items {
		q, _ := ParseQuantity(reservation.Get("limits", "memory").Text)
		have.Add(q)
	}
	if have.IsZero() {
		c.report(problem.KubeletCombination, policy, "The static memory policy needs reserved_memory blocks that add up to kube_reserved, system_reserved and the hard threshold for memory.available.")
		return
	}
	var terms []string
	for _, it := range []item{c.key(KubeReserved, "memory"), c.key(SystemReserved, "memory"), c.key(EvictionHard, "memory.available")} {
		if it.IsNull() || isOff(it) {
			continue
		}
		q, ok := ParseQuantity(it.Text)
		switch _, isPercent := parsePercent(it.Text); {
		case it.byInstance || isPercent:
			c.report(problem.Doubt{Code: problem.KubeletTrap}.With(policy.entry.Origin()), reserved, "The kubelet exits unless reserved_memory equals a sum that includes %s, which depends on the host. Set that to a fixed quantity.%s", it.name(), c.Profile.ReservedElsewhere)
			return
		case !ok:
			return
		default:
			want.Add(q)
			terms = append(terms, it.String())
		}
	}
	if have.Cmp(want) != 0 {
		c.report(problem.KubeletCombination, reserved, "reserved_memory adds up to %s, and the static policy needs exactly %s: the sum of %s.", &have, &want, strings.Join(terms, " and "))
	}
}

// checkStaticCPU follows NewManager in pkg/kubelet/cm/cpumanager/cpu_manager.go.
func (c *checker) checkStaticCPU() {
	policy := c.get(CPUManagerPolicy)
	if policy.Text != "static" || !c.get(ReservedSystemCPUs).off() {
		return
	}
	for _, it := range []item{c.key(KubeReserved, "cpu"), c.key(SystemReserved, "cpu")} {
		if q, ok := ParseQuantity(it.Text); it.MayBeSet() && (!ok || q.Sign() != 0) {
			return
		}
	}
	c.report(problem.KubeletCombination, policy, "The static CPU policy needs some CPU reserved. Set kube_reserved.cpu, system_reserved.cpu or reserved_system_cpus.")
}
