package node

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Remark is one thing that existing data has or does, and its place. It never has a value, which may be a secret.
type Remark struct {
	At   *problem.Path
	Text string
}

var programName = regexp.MustCompile(`^[\w./\\:+-]+$`)

// Command is the remark on a command. A first word that is no program's name is data, and is not shown.
func Command(at *problem.Path, program string) Remark {
	if shell.IsComputed(program) {
		return Remark{at, "a command that is worked out at boot"}
	}
	if !programName.MatchString(program) {
		return Remark{at, "a statement"}
	}
	return Remark{at, "the command " + problem.Clip(program)}
}

// HasOnlySysctls reports whether the entries of the Sysctls domain say all that the existing data writes to a file.
func (n *Node) HasOnlySysctls(name string) bool {
	return !slices.ContainsFunc(n.Written, func(w Written) bool { return w.Path == name && !w.isOnlySysctls() })
}

func (w Written) isOnlySysctls() bool {
	if shell.IsComputed(w.Content) {
		return false
	}
	if !isSysctlFile(w.Path) {
		return strings.HasPrefix(w.Path, procSys)
	}
	for line := range strings.Lines(w.Content) {
		text := strings.TrimSpace(line)
		if _, isSetting := parseSysctl(text, nil); !isSetting && text != "" && !strings.ContainsAny(text[:1], "#;") {
			return false
		}
	}
	return true
}

// SetsOnlySysctls reports whether the entries of the Sysctls domain say all that a command does.
func (n *Node) SetsOnlySysctls(c shell.Call) bool {
	if c.Program() != "sysctl" || c.Conditional {
		return false
	}
	return !slices.ContainsFunc(c.Args(), func(arg string) bool {
		_, isSetting := parseSysctl(arg, nil)
		isRead := slices.ContainsFunc(n.Written, func(w Written) bool { return w.Path == arg })
		return shell.IsComputed(arg) || !isSetting && !isRead && strings.Contains(arg, "/")
	})
}
