package node

import (
	"crypto/sha256"
	"fmt"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// CAPrefix starts the name of each trusted certificate.
const CAPrefix = "nodeconfig-"

// TrustedCAs yields each certificate of trusted_cas, under a name that follows from its content.
// One that is not known yet may set anything under key.
func (n *Node) TrustedCAs(key setting.Key, yield func(name, pem string, from value.Cursor)) {
	list := n.Config.Attr("trusted_cas")
	if list.HasUnknown() {
		n.Set.AddUnknown(key...)
	}
	for c := range list.Each() {
		bundle := certs.Parse(c, n.Problems)
		for _, cert := range bundle {
			yield(fmt.Sprintf("%s%.8x", CAPrefix, sha256.Sum256(cert.Raw)), certs.PEM(cert), c)
		}
		if bundle == nil && c.IsKnown() { // in case the check is off
			yield(fmt.Sprintf("%s%.8x", CAPrefix, sha256.Sum256([]byte(c.Text))), c.Text, c)
		}
	}
}
