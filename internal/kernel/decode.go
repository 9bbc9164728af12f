package kernel

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// HasOnlySysctls reports whether the entries of the Sysctls domain say all that the existing data writes to a file.
func HasOnlySysctls(n *node.Node, name string) bool {
	return !slices.ContainsFunc(n.Timeline.Writes, func(w timeline.Write) bool { return w.Path == name && !isOnlySysctls(w) })
}

func isOnlySysctls(w timeline.Write) bool {
	if shell.IsComputed(w.Content) {
		return false
	}
	if !isSysctlFile(w.Path) {
		return strings.HasPrefix(w.Path, procSys)
	}
	for line := range strings.Lines(w.Content) {
		text := strings.TrimSpace(line)
		if _, isSetting := parseSysctl(text, nil); !isSetting && !isComment(text) {
			return false
		}
	}
	return true
}

// SetsOnlySysctls reports whether the entries of the Sysctls domain say all that a command does.
func SetsOnlySysctls(n *node.Node, c shell.Call) bool {
	if c.Program() != "sysctl" || c.Conditional {
		return false
	}
	return !slices.ContainsFunc(c.Args(), func(arg string) bool {
		_, isSetting := parseSysctl(arg, nil)
		isOtherFile := !isSetting && strings.Contains(arg, "/") && !n.Timeline.HasWrite(arg)
		return shell.IsComputed(arg) || isOtherFile
	})
}
