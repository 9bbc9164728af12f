//go:build linux

package boot

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// The roles that a Member can have.
const (
	Init         = "init"
	ControlPlane = "control_plane"
	Worker       = "worker"
)

// Cluster renders and starts the nodes of one kubeadm cluster, in any order.
type Cluster struct {
	// CA is the one that its user data gives.
	CA testkit.CA
	// pki is the block that each control plane gets.
	pki string
	// Endpoint is the address of its init node.
	Endpoint netip.Addr
}

// NewCluster has no nodes yet.
func NewCluster(t testing.TB) Cluster {
	t.Helper()
	const format = `
pki {
  ca_key              = %[1]q
  front_proxy_ca_cert = %[2]q
  front_proxy_ca_key  = %[3]q
  etcd_ca_cert        = %[2]q
  etcd_ca_key         = %[3]q
  service_account_key = %[3]q
}`
	ca, other := testkit.NewCA(t), testkit.NewCA(t)
	return Cluster{CA: ca, Endpoint: NewAddress(), pki: fmt.Sprintf(format, ca.Key, other.Cert, other.Key)}
}

// Member says how a node differs from the plainest one that works.
type Member struct {
	Role string
	// Inputs is HCL for the body of nodeconfig_userdata, and Kubeadm for its kubeadm block.
	Inputs, Kubeadm string
	// AtBoot leaves the token and the address out, for Inputs to give.
	AtBoot bool
	// Address is a new one, or the init node's, unless it is given.
	Address netip.Addr
	// Version is the lab's unless it is given.
	Version string
	VM      bool
	Changes []Change
}

// Token is every cluster's.
const Token = "abcdef.0123456789abcdef"

const memberFormat = `target             = "kubeadm"
kubernetes_version = %q
cluster {
  endpoint              = %q
  certificate_authority = %q
  pod_cidr              = "10.244.0.0/16"
}
kubeadm {
  role              = %q
  token_ttl         = "0"
  %s
}
%s`

// Start renders a node's user data and switches it on. Its Node has the same name as its host.
func (c Cluster) Start(t testing.TB, m Member) *Node {
	t.Helper()
	if !m.Address.IsValid() && m.Role == Init {
		m.Address = c.Endpoint
	} else if !m.Address.IsValid() {
		m.Address = NewAddress()
	}
	h := Host{Address: m.Address, VM: m.VM, Changes: m.Changes, UserData: Render(t, c.Inputs(m))}
	h.Name = fmt.Sprint(strings.ReplaceAll(m.Role, "_", "-"), "-", h.number())
	return Start(t, h)
}

// Inputs is the body of a member's nodeconfig_userdata. The member must have its address.
func (c Cluster) Inputs(m Member) string {
	if m.Role != Worker {
		m.Kubeadm += c.pki
	}
	if !m.AtBoot {
		m.Kubeadm += fmt.Sprintf("\nadvertise_address = %q\ntoken = %q", m.Address, Token)
	}
	return fmt.Sprintf(memberFormat, cmp.Or(m.Version, Version), c.Endpoint, c.CA.Cert, m.Role, m.Kubeadm, m.Inputs)
}
