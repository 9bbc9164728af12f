package kernel

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// removal is a name that guides still give. One that ends in * stands for all that start so.
type removal struct {
	name    string
	in      hostos.Kernel
	instead string
}

const inDebugfs = "It has moved to /sys/kernel/debug/sched."

// removedSysctls follows Linux's Documentation/admin-guide/sysctl and Documentation/networking/ip-sysctl.rst.
var removedSysctls = []removal{
	{"fs.may_detach_mounts", linux(3, 18), "Only RHEL 7 had it, and later kernels always act so."},
	{"kernel.exec-shield", linux(3, 10), "Only RHEL up to 6 had it."},
	{"kernel.numa_balancing_scan_*", linux(5, 13), inDebugfs},
	{"kernel.random.read_wakeup_threshold", linux(5, 6), ""},
	{"kernel.sched_child_runs_first", linux(6, 7), ""},
	{"kernel.sched_compat_yield", linux(3, 0), ""},
	{"kernel.sched_latency_ns", linux(5, 13), inDebugfs},
	{"kernel.sched_migration_cost_ns", linux(5, 13), inDebugfs},
	{"kernel.sched_min_granularity_ns", linux(5, 13), inDebugfs},
	{"kernel.sched_nr_migrate", linux(5, 13), inDebugfs},
	{"kernel.sched_tunable_scaling", linux(5, 13), inDebugfs},
	{"kernel.sched_wakeup_granularity_ns", linux(5, 13), inDebugfs},
	{"net.ipv4.ip_conntrack_max", linux(2, 6), "Its successor is net.netfilter.nf_conntrack_max."},
	{"net.ipv4.netfilter.ip_conntrack_*", linux(4, 9), "Its successor starts with net.netfilter.nf_conntrack_."},
	{"net.ipv4.tcp_abc", linux(3, 9), ""},
	{"net.ipv4.tcp_frto_response", linux(3, 10), ""},
	{"net.ipv4.tcp_thin_dupack", linux(4, 11), ""},
	{"net.ipv4.tcp_tw_recycle", linux(4, 12), ""},
	{"net.netfilter.nf_conntrack_dccp_*", linux(6, 17), ""},
	{"net.netfilter.nf_conntrack_helper", linux(6, 0), ""},
	{"vm.block_dump", linux(5, 14), ""},
	{"vm.hugepages_treat_as_movable", linux(4, 16), ""},
	{"vm.nr_pdflush_threads", linux(4, 15), ""},
	{"vm.percpu_pagelist_fraction", linux(5, 14), "Its successor is vm.percpu_pagelist_high_fraction."},
}

// removedModules follows Linux's net/ipv4/netfilter and net/ipv6/netfilter.
var removedModules = []removal{
	{"nf_conntrack_ipv4", linux(4, 19), "It is part of nf_conntrack."},
	{"nf_conntrack_ipv6", linux(4, 19), "It is part of nf_conntrack."},
	{"nf_nat_ipv4", linux(5, 1), "It is part of nf_nat."},
	{"nf_nat_ipv6", linux(5, 1), "It is part of nf_nat."},
}

func (r removal) matches(name string) bool {
	start, isPattern := strings.CutSuffix(r.name, "*")
	return name == r.name || (isPattern && strings.HasPrefix(name, start))
}

// checkRemoved reports a name that the node's kernel lacks, and whether the table has it.
func checkRemoved(n *node.Node, table []removal, name string, at, input *problem.Path) (isListed bool) {
	i := slices.IndexFunc(table, func(r removal) bool { return r.matches(name) })
	if i < 0 {
		return false
	}
	r := table[i]
	fix := strings.TrimSpace("Remove it. " + r.instead)
	gone := problem.Flaw{Error: problem.KeyVersion, Warning: problem.KernelVersion}
	oldestHasIt := n.Image.Kernel.IsBefore(r.in)
	switch {
	case n.Image.IsUsersOwn && oldestHasIt:
		n.Problems.AddFor(problem.Doubt{Code: problem.KernelVersion}, at, input, "Linux has no %s from %s on, so on such a host this fails. %s", name, r.in, fix)
	case n.Image.IsUsersOwn:
		n.Problems.AddFor(gone, at, input, "Linux has no %s from %s on, so this fails. %s", name, r.in, fix)
	case !oldestHasIt:
		n.Problems.AddFor(gone, at, input, "Linux has no %s from %s on, and this image has %s or later. %s", name, r.in, n.Image.Kernel, fix)
	}
	return true
}

func linux(major, minor int) hostos.Kernel { return hostos.Kernel{Major: major, Minor: minor} }
