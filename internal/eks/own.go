package eks

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

// WroteMIME is the Wrote of the targets that render MIME.
func WroteMIME(text string) target.Authorship {
	if cloudinit.IsOwn(text) {
		return target.Ours
	}
	return target.NotOurs
}
