package node

import (
	"cmp"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Cluster is the domain of the cluster details. Its keys are the names of the cluster block.
const Cluster = "cluster"

// CA is the key of the certificate authority, whose value is base64 of clean PEM.
const CA = "certificate_authority"

// ReadCluster reads the cluster block.
func (n *Node) ReadCluster() {
	for name, c := range n.Config.Attr(Cluster).Attrs() {
		n.AddCluster(name, c, setting.Input)
	}
}

// AddCluster adds one of the cluster details. An existing CA must be base64.
func (n *Node) AddCluster(name string, c value.Cursor, rank setting.Rank) {
	e := setting.Entry{Key: setting.Key{Cluster, name}, Value: c.Value, At: c.At(), Name: problem.At(Cluster, name), Rank: rank, Show: setting.Plain}
	switch {
	case name == "endpoint":
		e.Same = func(a, b value.Value) bool { return plainEndpoint(a.Text) == plainEndpoint(b.Text) }
	case name == CA && c.IsKnown():
		e.Value, e.Show = n.cleanCA(c, rank), setting.Digest
	}
	n.Set.Add(e)
}

// lastCleanCA spares parsing the same certificate for each of a fleet's groups. It holds the last
// good one in the provider's spelling, which is also how EKS gives it.
var lastCleanCA atomic.Pointer[string]

func (n *Node) cleanCA(c value.Cursor, rank setting.Rank) value.Value {
	if last := lastCleanCA.Load(); last != nil && *last == c.Text {
		return value.Str(c.Text)
	}
	_, isBase64 := blob.FromBase64(c.Text)
	if rank == setting.Existing && !isBase64 {
		n.Problems.Add(problem.Certificate, c.At(), "The node needs base64 of the PEM here.")
		return c.Value
	}
	if bundle := certs.Parse(c, n.Problems); bundle != nil {
		clean := blob.Base64(certs.PEM(bundle...))
		lastCleanCA.Store(&clean)
		return value.Str(clean)
	}
	if !isBase64 {
		return value.Str(blob.Base64(c.Text))
	}
	return c.Value
}

func plainEndpoint(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "/"), ":443")
}

// Ranges parses one range, or one of each family with a comma between them.
func Ranges(text string) ([]netip.Prefix, bool) {
	var ranges []netip.Prefix
	for item := range strings.SplitSeq(text, ",") {
		p, err := netip.ParsePrefix(item)
		sameFamily := func(other netip.Prefix) bool { return other.Addr().Is4() == p.Addr().Is4() }
		if err != nil || slices.ContainsFunc(ranges, sameFamily) {
			return nil, false
		}
		ranges = append(ranges, p)
	}
	return ranges, true
}

func (n *Node) checkCluster() {
	var seen []netip.Prefix
	for _, name := range []string{"service_cidr", "pod_cidr"} {
		e := n.Set.Get(Cluster, name)
		if e == nil || !e.Value.IsKnown() {
			continue
		}
		ranges, ok := Ranges(e.Value.Text)
		if !ok {
			e.Report(n.Problems, problem.ValueInvalid, "%s is not a range such as 172.20.0.0/16.", e.Text())
		}
		for _, p := range ranges {
			if p != p.Masked() {
				e.Report(n.Problems, problem.ValueInvalid, "%s does not start at the first address of its range, and the DNS address is worked out from that text. Write %s.", p, p.Masked())
			}
			for _, other := range seen {
				if p.Overlaps(other) {
					e.Report(n.Problems, problem.NetworkOverlap, "The pod range %s overlaps the service range %s.", p, other)
				}
			}
		}
		seen = ranges
	}
}

var hostPattern = regexp.MustCompile(`^([A-Za-z0-9_]([A-Za-z0-9_.-]*[A-Za-z0-9.])?|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?$`)

// IsHost reports whether text is a host name or address, with or without a port.
func IsHost(text string) bool { return len(text) < 300 && hostPattern.MatchString(text) }

// DNSAddress is the cluster DNS address that EKS derives from a service range (amazon-eks-ami, nodeadm/internal/api/net.go).
func DNSAddress(serviceCIDR string) (string, bool) {
	p, err := netip.ParsePrefix(serviceCIDR)
	if err != nil {
		return "", false
	}
	bytes := p.Masked().Addr().AsSlice()
	bytes[len(bytes)-1] = 10
	address, _ := netip.AddrFromSlice(bytes)
	return address.String(), true
}

// usualDNS has the DNS addresses of the default service ranges of EKS and kubeadm, which are copied from one cluster to another.
var usualDNS = []string{"10.100.0.10", "172.20.0.10", "10.96.0.10"}

// CheckClusterDNS reports a DNS address that no service of this cluster can have. A cache on the node
// or a server outside the cluster may answer there. services is null if only the cluster block gives that range.
func (n *Node) CheckClusterDNS(services value.Value) {
	e := n.Set.Get(kubelet.ClusterDNS.Key()...)
	services = services.Or(n.Set.Value(Cluster, "service_cidr"))
	ranges, ok := Ranges(services.Text)
	if e == nil || !ok {
		return
	}
	for _, text := range e.Value.Texts() {
		address, _ := netip.ParseAddr(text)
		tenth, _ := DNSAddress(text + "/" + strconv.Itoa(address.BitLen()))
		isInRange := slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(address) })
		if isInRange || !address.IsPrivate() || tenth != address.String() {
			continue
		}
		var check problem.Check = problem.KubeletTrap
		if slices.Contains(usualDNS, text) {
			check = problem.Doubt{Code: problem.KubeletTrap}
		}
		own, _ := DNSAddress(ranges[0].String())
		e.Report(n.Problems, check, "%s looks like the DNS service of another service range. In %s no service can have it, so pods may resolve nothing. Remove it, or give %s.", text, services.Text, own)
	}
}

// SplitEndpoint takes a host or an address, with or without https:// and a port.
func SplitEndpoint(text string) (host, port string, ok bool) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "https://"), "/")
	if kubelet.IsIP(text) {
		return text, "", true
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = strings.Trim(text, "[]")
	}
	_, inRange := value.Cursor{Value: value.Str(cmp.Or(port, "1")).Convert(value.Number)}.Between(problem.PortRange, &problem.List{}, 1, 65535)
	validHost := kubelet.IsIP(host) || IsDNSName(strings.ToLower(host))
	return host, port, IsHost(text) && inRange && validHost
}

// IsDNSName reports whether text can be the name of a Node, or of a host in lower case.
func IsDNSName(text string) bool { return len(content.IsDNS1123Subdomain(text)) == 0 }
