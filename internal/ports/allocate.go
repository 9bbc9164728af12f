package ports

import (
	"encoding/json"
	"errors"
	"fmt"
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

// Allocate keeps each tenant's ports in held, and gives new tenants the lowest free ones in name order.
func (p *Pool) Allocate(held map[string]Tenant, names []string, problems *problem.List) map[string]Tenant {
	out, taken, freed := p.Keep(held, names, problems), map[int64]bool{}, map[int64]bool{}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for name, tenant := range held {
		_, stays := out[name]
		for _, n := range tenant {
			taken[n], freed[n] = taken[n] || stays, !stays
		}
	}
	// A tenant that leaves in this apply may still be running, so its ports go last.
	var free, last []int64
	for n := p.From; n <= p.To; n++ {
		if freed[n] && !taken[n] {
			last = append(last, n)
		} else if !taken[n] {
			free = append(free, n)
		}
	}
	free = append(free, last...)
	var homeless []string
	next := map[string]int{}
	for _, name := range names {
		if _, ok := out[name]; ok {
			continue
		}
		var tenant Tenant
		for i, role := range Roles {
			at := next[role.Protocol]
			for at < len(free) && (taken[free[at]] || !p.offers(Port{free[at], role.Protocol})) {
				at++
			}
			next[role.Protocol] = at
			if at < len(free) {
				tenant[i], taken[free[at]] = free[at], true
			}
		}
		out[name] = tenant
		if slices.Contains(tenant[:], 0) {
			homeless = append(homeless, strconv.Quote(name))
		}
	}
	if homeless != nil {
		problems.Add(problem.PortAllocation, problem.At("to"), "The range %d to %d is full, and has no ports for %s. Each tenant takes %d. Widen the range: no tenant will move.",
			p.From, p.To, problem.Clip(strings.Join(homeless, ", ")), len(Roles))
	}
	return out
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

// ParseAllocation reads an import id: jsonencode of the ports output, or name=api_server,etcd,kubelet,flannel
// for each tenant with semicolons between them.
func ParseAllocation(id string) (map[string]Tenant, error) {
	byRole := map[string]map[string]int64{}
	if strings.HasPrefix(strings.TrimSpace(id), "{") {
		if err := json.Unmarshal([]byte(id), &byRole); err != nil {
			return nil, fmt.Errorf("it is not the JSON of a ports output: %w", err)
		}
	} else {
		for item := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(id), ";"), ";") {
			name, list, _ := strings.Cut(strings.TrimSpace(item), "=")
			name = strings.TrimSpace(name)
			numbers := strings.Split(list, ",")
			if name == "" || byRole[name] != nil || len(numbers) != len(Roles) {
				return nil, errors.New("each tenant must come once, as name=api_server,etcd,kubelet,flannel, with semicolons between tenants")
			}
			byRole[name] = map[string]int64{}
			for i, role := range Roles {
				byRole[name][role.Name], _ = strconv.ParseInt(strings.TrimSpace(numbers[i]), 10, 64)
			}
		}
	}
	out, owners := map[string]Tenant{}, map[Port]string{}
	for _, name := range slices.Sorted(maps.Keys(byRole)) {
		var tenant Tenant
		for i, role := range Roles {
			port := Port{byRole[name][role.Name], role.Protocol}
			if port.Number < Unprivileged || port.Number > 65535 {
				return nil, fmt.Errorf("the %s port of %q is not a number from %d to 65535", role.Name, name, Unprivileged)
			}
			if owner, used := owners[port]; used {
				return nil, fmt.Errorf("port %s is given to both %q and %q", port, owner, name)
			}
			tenant[i], owners[port] = port.Number, name
		}
		out[name] = tenant
	}
	return out, nil
}
