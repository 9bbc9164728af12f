package usernetes

import (
	"crypto/sha256"
	"encoding/binary"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Usernetes and its flannel chart fix these.
var (
	serviceRange = netip.MustParsePrefix("10.96.0.0/16")
	podRange     = netip.MustParsePrefix("10.244.0.0/16")
)

// Subnets are the /24s from 10.112.0.0 to 10.223.255.0, which avoids those two and Usernetes' own 10.100.
// The entry script has the same numbers: a batch job's slot has maxRanks of them.
const (
	firstOctet = 112
	maxRanks   = 1024
	subnets    = maxRanks * ports.MaxSlots
)

// host is one node block.
type host struct {
	value.Cursor
	name         string
	address      netip.Addr
	subnet       netip.Prefix
	controlPlane bool
	settings     *settings
}

func (h *host) nodeName() string { return "u7s-" + strings.ToLower(h.name) }

func subnetIndex(names ...string) int {
	sum := sha256.Sum256([]byte(strings.Join(names, "/")))
	return int(binary.BigEndian.Uint32(sum[:]) % subnets)
}

func subnetAt(i int) netip.Prefix {
	i %= subnets
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{10, byte(firstOctet + i/256), byte(i), 0}), 24)
}

func (b *bundle) readHosts() {
	list := b.config.Attr("node")
	if len(list.Items) > maxRanks {
		b.problems.Add(problem.InputTooLarge, list.At(), "There are more than %d nodes.", maxRanks)
		return
	}
	if each := b.config.Size() - list.Size(); each*len(list.Items) > pipeline.MaxInput {
		b.problems.Add(problem.InputTooLarge, list.At(), "Each of the %d nodes would get %d bytes of settings, and the limit for all is %d. Put large settings in node_image.", len(list.Items), each, pipeline.MaxInput)
		return
	}
	seen := map[string]*problem.Path{}
	once := func(c value.Cursor, id string) {
		if first := seen[id]; first != nil && c.IsKnown() {
			b.problems.Add(problem.UsernetesNodes, c.At(), "%s is in %s too. Each node needs its own.", c.Show(), first)
		} else if c.IsKnown() {
			seen[id] = c.Path
		}
	}
	var planes []*host
	rolesKnown := true
	for block := range list.Each() {
		h := b.readHost(block)
		once(block.Attr("hostname"), h.nodeName())
		once(block.Attr("host_ip"), "ip "+block.Get("host_ip").Text)
		once(block.Attr("subnet"), "subnet "+block.Get("subnet").Text)
		b.hosts = append(b.hosts, h)
		if h.controlPlane {
			planes = append(planes, h)
		}
		rolesKnown = rolesKnown && !block.Get("role").IsUnknown()
	}
	if len(planes) > 1 {
		b.problems.Add(problem.UsernetesNodes, planes[1].Attr("role").At(), "%s is the control plane already, and Usernetes has only one.", planes[0].Path)
	} else if len(planes) == 0 && len(b.hosts) > 0 && rolesKnown {
		b.problems.Add(problem.UsernetesNodes, b.hosts[0].At(), `No node is the control plane. Give one role = "control_plane".`)
	}
	b.assignSubnets()
}

func (b *bundle) readHost(block value.Cursor) *host {
	name, address, role, subnet := block.Attr("hostname"), block.Attr("host_ip"), block.Attr("role"), block.Attr("subnet")
	h := &host{Cursor: block, name: name.Text, controlPlane: role.Text == roleControlPlane, settings: b.shared}
	role.OneOf(problem.ValueUnusable, b.problems, roleControlPlane, roleWorker)
	if name.IsKnown() && (len(content.IsDNS1123Subdomain(h.nodeName())) > 0 || len(h.nodeName()) > 63) {
		b.problems.Add(problem.ValueUnusable, name.At(), "%s is not a host name of at most 59 letters, digits, '-' and '.'.", name.Show())
	}
	h.address, _ = netip.ParseAddr(address.Text)
	if address.IsKnown() && (!h.address.Is4() || !h.address.IsGlobalUnicast()) {
		b.problems.Add(problem.ValueUnusable, address.At(), "%s is not an IPv4 address that other hosts can reach.", address.Show())
	} else if serviceRange.Contains(h.address) || podRange.Contains(h.address) {
		b.problems.Add(problem.NetworkOverlap, address.At(), "Usernetes keeps %s for services and %s for pods, so its nodes could not reach this host.", serviceRange, podRange)
	}
	h.subnet, _ = netip.ParsePrefix(subnet.Text)
	is24 := h.subnet.Addr().Is4() && h.subnet.Bits() == 24 && h.subnet == h.subnet.Masked()
	if subnet.IsKnown() && !is24 {
		b.problems.Add(problem.ValueUnusable, subnet.At(), "%s is not of the form x.y.z.0/24, from which Usernetes works out the node's address.", subnet.Show())
	} else if h.subnet.Overlaps(serviceRange) || h.subnet.Overlaps(podRange) {
		b.problems.Add(problem.NetworkOverlap, subnet.At(), "%s lies in Usernetes' service range, %s, or its pod range, %s.", h.subnet, serviceRange, podRange)
	}
	hasTaints := block.Get("taint").MayBeSet() && !block.Get("taint").IsEmpty()
	if hasTaints || block.Get("labels").MayBeSet() {
		h.settings = b.lowerNode(block, h.controlPlane)
	}
	return h
}

// assignSubnets gives each node the subnet that its name hashes to, so that it does not depend on
// the other nodes. Only when two names meet, about once in 28,672 pairs, does the later one move on.
func (b *bundle) assignSubnets() {
	taken := map[netip.Prefix]bool{}
	for _, h := range b.hosts {
		if h.address.Is4() {
			taken[netip.PrefixFrom(h.address, 24).Masked()] = true
		}
	}
	for _, h := range b.hosts {
		if taken[h.subnet] {
			b.problems.Add(problem.NetworkOverlap, h.Attr("subnet").At(), "%s holds a host's own address, which the node then could not reach.", h.subnet)
		}
	}
	for _, h := range b.hosts {
		taken[h.subnet] = true
	}
	byName := slices.SortedFunc(slices.Values(b.hosts), func(x, y *host) int { return strings.Compare(x.name, y.name) })
	// Everyone's first choice is settled before anyone's second, so a newcomer's move displaces nobody.
	for round := 0; slices.ContainsFunc(byName, func(h *host) bool { return !h.subnet.IsValid() }); round++ {
		for _, h := range byName {
			if choice := subnetAt(subnetIndex(b.config.Get("name").Text, h.name) + round); !h.subnet.IsValid() && !taken[choice] {
				h.subnet, taken[choice] = choice, true
			}
		}
	}
}

// unknownNodes has the hosts' names if they are known, so that for_each can use them.
func (b *bundle) unknownNodes() value.Value {
	nodes := value.MapOf(nil)
	for _, h := range b.hosts {
		if h.Get("hostname").IsUnknown() {
			return value.UnknownValue
		}
		nodes.Fields[h.name] = value.MapOf(value.Fields{"env": value.UnknownValue, "files": value.UnknownValue, "user_data": value.UnknownValue, "host_script": value.UnknownValue})
	}
	if b.config.Get("node").IsUnknown() {
		return value.UnknownValue
	}
	return nodes
}
