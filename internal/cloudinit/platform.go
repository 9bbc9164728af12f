package cloudinit

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
)

// Platform is how an image, and the way to it, differ from a stock host that gets its user data directly.
type Platform struct {
	// Guest is the content type of the parts that another program on the image reads, if there is one.
	Guest string
	// UsesShell is true if its cloud-init hands a script without a #! line to the shell.
	UsesShell bool
	// ImageUser is the account that the image has beside the system's, if that is known.
	ImageUser string
	// Strict is the program that reads the MIME before cloud-init does, or nil.
	Strict *mime.Strict
	Relay  Relay
}

// Relay is a program that adds to the user data on its way to the node. The zero Relay leaves it alone.
type Relay struct {
	Name string
	// LabelsAsScript is true if a text with no marker becomes a script part, or the start of a script.
	LabelsAsScript bool
	// WritesMIME is true if it writes the document anew, with its own MIME-Version header. A bare text becomes
	// a part with no encoding, and so does a part in any encoding but base64.
	WritesMIME bool
	// DropsHeaders is true if a part keeps only its Content-Type.
	DropsHeaders bool
	// KeepsPosition is true if scripts then run in the order of the parts, whatever their names.
	KeepsPosition bool
}
