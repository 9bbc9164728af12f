package value

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// PlaceholderPrefix starts a text that the node replaces with a command's output. With its underscores
// it is no token, key, address or name, so kubeadm stops at one that was left in.
const PlaceholderPrefix = "nodeconfig_at_boot_"

// Placeholder stands for one input. It is the same in every rendering, so that output can be merged with again.
func Placeholder(input string) Value {
	sum := sha256.Sum256([]byte(input))
	return Str(fmt.Sprintf("%s%x", PlaceholderPrefix, sum[:6]))
}

// ComesAtBoot reports whether v is a text with a placeholder in it.
func (v Value) ComesAtBoot() bool { return strings.Contains(v.Text, PlaceholderPrefix) }
