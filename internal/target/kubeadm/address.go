package kubeadm

import (
	"net/netip"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (b *builder) addressKey() setting.Key { return key(b.nodeKind(), b.localAPI()+"advertiseAddress") }

// firstAddress is the primary one of a node that has two.
func firstAddress(v value.Value) value.Value {
	return v.MapStrings(func(text string) string {
		first, _, _ := strings.Cut(text, ",")
		return first
	})
}

// readAdvertiseAddress gives the API server the node's first address. kubeadm does not look at --node-ip, and would take
// the address of the default route (util/config/common.go).
func (b *builder) readAdvertiseAddress(c value.Cursor) {
	b.addInput(c.With(firstAddress(c.Value)), setting.Plain, b.nodeKind(), b.localAPI()+"advertiseAddress", nil)
	if c.MayBeSet() || b.fixed != nil {
		return
	}
	if b.Set.WaitsForApply(kubelet.Flags, "node-ip") {
		b.Set.AddUnknown(b.addressKey()...)
	}
	for _, e := range b.Set.From(setting.Input, kubelet.Flags, "node-ip") {
		if address := firstAddress(e.Value); isOwnAddress(address.Text) {
			b.imply(e.Cursor().With(address), b.addressKey())
		}
	}
}

// isOwnAddress is false for 0.0.0.0 and ::, which only choose a family.
func isOwnAddress(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.IsGlobalUnicast()
}

// checkAdvertised reports a control plane whose kubelet is given an address, and whose API server is not.
func (b *builder) checkAdvertised() {
	e, advertised := b.Set.Get(kubelet.Flags, "node-ip"), b.Set.Value(b.addressKey()...)
	if b.flagged != nil {
		advertised = b.flagged.Value(b.addressKey()...)
	}
	isRead := b.readable() || (b.flagged != nil && !b.callIsFilledIn())
	if e != nil && b.role != roleWorker && isRead && advertised.IsNull() && isOwnAddress(firstAddress(e.Value).Text) {
		e.Report(b.Problems, problem.Doubt{Code: problem.HostTrap}, "kubeadm does not look at --node-ip, so the API server and etcd would advertise the address of the default route. Give kubeadm the address too, as kubeadm.advertise_address or in its own config.")
	}
}
