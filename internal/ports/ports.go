// Package ports finds clashes between listeners, and hands out ports to tenants.
package ports

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// The protocols. Each has its own ports.
const (
	TCP = "tcp"
	UDP = "udp"
)

// Port is a number with its protocol.
type Port struct {
	Number   int64
	Protocol string
}

func (p Port) String() string { return strconv.FormatInt(p.Number, 10) + "/" + p.Protocol }

// Parse reads "6443/tcp" or "8472/udp". A bare number stands for both.
func Parse(text string) ([]Port, bool) {
	number, protocol, named := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "/")
	n, err := strconv.ParseInt(number, 10, 64)
	switch {
	case err != nil || n < 1 || n > 65535:
		return nil, false
	case !named:
		return []Port{{n, TCP}, {n, UDP}}, true
	}
	return []Port{{n, protocol}}, protocol == TCP || protocol == UDP
}

// Listener is something that holds a port on a node.
type Listener struct {
	Port
	Purpose string
	// Address is empty for a listener on every address.
	Address string
	// At is where the port was set, or nil for a default.
	At *problem.Path
}

// Fixed is a TCP listener that the configuration does not set.
func Fixed(number int64, purpose, address string) Listener {
	return Listener{Port: Port{number, TCP}, Purpose: purpose, Address: address}
}

// Loopback is the address of listeners that no other host reaches.
const Loopback = "127.0.0.1"

// KubeProxy lists the ports that kube-proxy takes on every node.
var KubeProxy = []Listener{Fixed(10249, "kube-proxy metrics", Loopback), Fixed(10256, "kube-proxy health", "")}

func (l Listener) meets(other Listener) bool {
	if l.Port != other.Port {
		return false
	}
	a, errA := netip.ParseAddr(l.Address)
	b, errB := netip.ParseAddr(other.Address)
	return errA != nil || errB != nil || a == b || a.IsUnspecified() || b.IsUnspecified()
}

// CheckClashes reports each pair of listeners that cannot both start.
func CheckClashes(listeners []Listener, problems *problem.List) {
	for i, later := range listeners {
		for _, earlier := range listeners[:i] {
			if !later.meets(earlier) {
				continue
			}
			l, other := later, earlier
			if l.At == nil {
				l, other = other, l
			}
			origin := "by default"
			if other.At != nil {
				origin = fmt.Sprintf("from %s", other.At)
			}
			problems.Add(problem.PortClash, l.At, "Port %s is given to the %s, but the %s has it too, %s. Only one of them could start. Choose another port.",
				l.Port, l.Purpose, other.Purpose, origin)
		}
	}
}

const (
	firstNodePort = 30000
	lastEphemeral = 60999
)

// CheckShared warns of a port that the kernel or a NodePort service may take first.
func CheckShared(l Listener, problems *problem.List) {
	if l.At == nil {
		return
	}
	switch {
	case firstNodePort <= l.Number && l.Number <= 32767:
		problems.Add(problem.PortShared, l.At, "Port %d is in the NodePort range, 30000 to 32767, so a service may take it. Choose a port under 30000.", l.Number)
	case 32768 <= l.Number && l.Number <= lastEphemeral:
		problems.Add(problem.PortShared, l.At, "Port %d is in Linux's ephemeral range, 32768 to 60999, so an outgoing connection may hold it. Choose a port under 30000.", l.Number)
	}
}
