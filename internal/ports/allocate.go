package ports

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Role is one of the ports that a Usernetes cluster publishes on every host.
type Role struct{ Name, Protocol, Purpose string }

// Roles lists them in the order of a Tenant.
var Roles = [...]Role{{"api_server", TCP, "API server"}, {"etcd", TCP, "etcd client API"}, {"kubelet", TCP, "kubelet API"}, {"flannel", UDP, "flannel VXLAN"}}

// Tenant has one port for each of Roles.
type Tenant [len(Roles)]int64

// InsideNode are the listeners in a Usernetes node that are not published. The kubelet's health port is one more.
var InsideNode = append([]Listener{
	Fixed(2380, "etcd peer API", ""), Fixed(2381, "etcd metrics", Loopback), Fixed(10257, "controller manager", Loopback), Fixed(10259, "scheduler", Loopback),
}, KubeProxy...)

const kubeletHealth = 10248

// Unprivileged is the lowest port that a rootless node can publish.
const Unprivileged = 1024

// Pool is the ports that may be handed out.
type Pool struct {
	From, To int64
	Excluded map[Port]bool
	// Slots is how many sets of ports each tenant gets. Zero is one.
	Slots int64
}

// State is what an allocation remembers.
type State struct {
	Tenants map[string]Tenant
	// Step is what each further slot adds to a port. It is zero with one slot.
	Step int64
	// Freed has the ports of the tenants that have left, the oldest first.
	Freed []int64
}

// Exclude takes "6443", "6443/tcp" or a range such as "20000-20099/udp" out of the pool.
func (p *Pool) Exclude(text string) bool {
	span, protocol, named := strings.Cut(text, "/")
	if named {
		protocol = "/" + protocol
	}
	from, to, isRange := strings.Cut(span, "-")
	if !isRange {
		to = from
	}
	first, okFirst := Parse(from + protocol)
	last, okLast := Parse(to + protocol)
	if !okFirst || !okLast || first[0].Number > last[0].Number {
		return false
	}
	if p.Excluded == nil {
		p.Excluded = map[Port]bool{}
	}
	for _, port := range first {
		for ; port.Number <= last[0].Number; port.Number++ {
			p.Excluded[port] = true
		}
	}
	return true
}

func (p *Pool) offers(port Port) bool {
	return !p.Excluded[port] && port.Number != kubeletHealth && !slices.ContainsFunc(InsideNode, func(l Listener) bool { return l.Port == port })
}

// CheckShared warns if the pool offers a port that a service or the kernel may take.
func (p *Pool) CheckShared(problems *problem.List) {
	for n := max(p.From, firstNodePort); n <= min(p.To, lastEphemeral); n++ {
		if p.offers(Port{n, TCP}) || p.offers(Port{n, UDP}) {
			problems.Add(problem.PortShared, problem.At("to"), "The range offers port %d. NodePort services and outgoing connections take ports from %d to %d, so end it before those, or exclude them.", n, firstNodePort, lastEphemeral)
			return
		}
	}
}

// Keep returns the ports of the named tenants that have some in held, and reports those that the pool would take away.
func (p *Pool) Keep(held map[string]Tenant, names []string, problems *problem.List) map[string]Tenant {
	kept := map[string]Tenant{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		if tenant, ok := held[name]; ok {
			kept[name] = tenant
			p.checkKept(name, tenant, problems)
		}
	}
	return kept
}

// Allocate keeps each tenant's ports, and gives new tenants the lowest unused ones in name order. A tenant that has
// left may still be running, so its ports are handed out only when there are no others.
func (p *Pool) Allocate(prior State, names []string, problems *problem.List) State {
	next := State{Tenants: p.Keep(prior.Tenants, names, problems), Freed: slices.Clone(prior.Freed)}
	if next.Step = p.findStep(next.Tenants, prior.Step); next.Step == 0 && p.Slots > 1 {
		problems.Add(problem.PortAllocation, problem.At("slots"), "The range %d to %d has no room for %d slots of each tenant's ports. Widen the range: no tenant will move.", p.From, p.To, p.Slots)
		return next
	}
	taken := map[int64]bool{}
	take := func(port int64) {
		for slot := range max(p.Slots, 1) {
			taken[port+slot*next.Step] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(prior.Tenants)) {
		_, stays := next.Tenants[name]
		for _, port := range prior.Tenants[name] {
			if stays {
				take(port)
			} else {
				next.Freed = append(next.Freed, port)
			}
		}
	}
	var homeless []string
	order, reached := p.inOrder(next), map[string]int{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if _, ok := next.Tenants[name]; ok {
			continue
		}
		var tenant Tenant
		for i, role := range Roles {
			isFree := func(port Port) bool { return !taken[port.Number] }
			at := reached[role.Protocol]
			for at < len(order) && !p.fits(Port{order[at], role.Protocol}, next.Step, isFree) {
				at++
			}
			reached[role.Protocol] = at
			if at < len(order) {
				tenant[i] = order[at]
				take(order[at])
			}
		}
		next.Tenants[name] = tenant
		if slices.Contains(tenant[:], 0) {
			homeless = append(homeless, strconv.Quote(name))
		}
	}
	if homeless != nil {
		problems.Add(problem.PortAllocation, problem.At("to"), "The range %d to %d is full, and has no ports for %s. Each tenant takes %d. Widen the range: no tenant will move.",
			p.From, p.To, problem.Clip(strings.Join(homeless, ", ")), int64(len(Roles))*max(p.Slots, 1))
	}
	next.Freed = slices.DeleteFunc(next.Freed, func(port int64) bool { return taken[port] })
	return next
}

// inOrder lists the range: first the ports whose slots meet none of a freed port's, then the freed ones, and then the rest.
func (p *Pool) inOrder(s State) []int64 {
	isNear := map[int64]bool{}
	for _, port := range s.Freed {
		for slot := range max(p.Slots, 1) {
			isNear[port+slot*s.Step], isNear[port-slot*s.Step] = true, true
		}
	}
	var unused, near []int64
	for port := p.From; port <= p.To; port++ {
		if isNear[port] {
			near = append(near, port)
		} else {
			unused = append(unused, port)
		}
	}
	return slices.Concat(unused, s.Freed, near)
}

// fits reports whether a port can be had in every slot.
func (p *Pool) fits(first Port, step int64, isFree func(Port) bool) bool {
	for slot := range max(p.Slots, 1) {
		port := Port{first.Number + slot*step, first.Protocol}
		if port.Number < p.From || port.Number > p.To || !p.offers(port) || !isFree(port) {
			return false
		}
	}
	return true
}

// findStep keeps the step while it fits the tenants, and otherwise takes the largest that does. It is zero with one slot, or if none does.
func (p *Pool) findStep(tenants map[string]Tenant, prior int64) int64 {
	if p.Slots < 2 {
		return 0
	}
	fitsAll := func(step int64) bool {
		used := map[Port]bool{}
		claim := func(port Port) bool {
			wasUsed := used[port]
			used[port] = true
			return !wasUsed
		}
		for _, tenant := range tenants {
			for i, role := range Roles {
				if !p.fits(Port{tenant[i], role.Protocol}, step, claim) {
					return false
				}
			}
		}
		return true
	}
	if prior > 0 && fitsAll(prior) {
		return prior
	}
	for step := (p.To - p.From + 1) / p.Slots; step > 0; step-- {
		if fitsAll(step) {
			return step
		}
	}
	return 0
}

func (p *Pool) checkKept(name string, tenant Tenant, problems *problem.List) {
	for i, role := range Roles {
		port, attr := Port{tenant[i], role.Protocol}, ""
		switch {
		case port.Number < p.From:
			attr = "from"
		case port.Number > p.To:
			attr = "to"
		case p.Excluded[port]:
			attr = "exclude"
		default:
			continue
		}
		problems.Add(problem.PortAllocation, problem.At(attr), "This would take port %s (%s) from the tenant %q, whose cluster uses it. Undo the change, or remove the tenant in one apply and add it again in the next.", port, role.Name, name)
		return
	}
}
