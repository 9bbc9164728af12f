package node

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Sysctls is the domain of kernel settings.
const Sysctls = "sysctls"

var sysctlName = regexp.MustCompile(`^[a-z][a-z0-9_]*([./][\w:@*-]+)+$`)

// Slashes stand for dots, unless a name has both: then they are the dots of an interface's name.
func dotted(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return strings.ReplaceAll(name, "/", ".")
}

// AddSysctl adds one kernel setting.
func (n *Node) AddSysctl(name string, c value.Cursor, rank setting.Rank) {
	name = dotted(name)
	n.Set.Add(setting.Entry{
		Key: setting.Key{Sysctls, name}, Value: c.Value, At: c.At(), Name: problem.At(Sysctls).Key(name), Rank: rank, Show: setting.Plain,
		Same: func(a, b value.Value) bool { return slices.Equal(strings.Fields(a.Text), strings.Fields(b.Text)) },
	})
}

// ReadSysctls reads the sysctls map.
func (n *Node) ReadSysctls() {
	roots := []string{"abi", "crypto", "debug", "dev", "fs", "kernel", "net", "sunrpc", "user", "vm"}
	for name, c := range n.Config.Attr(Sysctls).Pairs() {
		switch root := name[:max(strings.IndexAny(name, "./"), 0)]; {
		case len(name) > 256 || !sysctlName.MatchString(name):
			n.Problems.Add(problem.ValueUnusable, c.At(), "%q is not a sysctl's name, such as vm.max_map_count.", problem.Clip(name))
		case !slices.Contains(roots, root):
			n.Problems.Add(problem.ValueInvalid, c.At(), "The kernel has no sysctls under %q.%s", root, problem.Suggest(root, slices.Values(roots)))
		case strings.ContainsFunc(c.Text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
			n.Problems.Add(problem.ValueUnusable, c.At(), "A sysctl's value must be one line.")
		}
		n.AddSysctl(name, c, setting.Input)
	}
}

func (n *Node) readSysctlFile(w Written, loaded bool) {
	if !loaded && w.Path != "/etc/sysctl.conf" && (path.Dir(w.Path) != "/etc/sysctl.d" || path.Ext(w.Path) != ".conf") {
		return
	}
	at, line := w.Source()
	for text := range strings.Lines(w.Content) {
		n.addSysctlLine(text, at.Line(line), loaded)
		line++
	}
}

// addSysctlLine adds an existing "name = value", and passes over any other text.
func (n *Node) addSysctlLine(text string, at *problem.Path, loaded bool) {
	name, v, ok := strings.Cut(text, "=")
	if name = strings.TrimPrefix(strings.TrimSpace(name), "-"); !ok || !sysctlName.MatchString(name) || shell.IsComputed(v) {
		return
	}
	if n.sysctlLoaded == nil {
		n.sysctlLoaded = map[string]bool{}
	}
	n.sysctlLoaded[dotted(name)] = loaded
	n.AddSysctl(name, value.Cursor{Value: value.Str(strings.TrimSpace(v)), Path: at}, setting.Existing)
}

// maxLoads bounds how often files are read again for a script that keeps loading them.
const maxLoads = 16

// ReadSysctlCall adds what a command of the existing data gives the kernel.
func (n *Node) ReadSysctlCall(c shell.Call, at *problem.Path) {
	if program := c.Program(); c.Conditional || program != "sysctl" && program != "systemctl" {
		return
	}
	args := c.Args()
	all := slices.Contains(args, "--system") || slices.ContainsFunc(args, func(a string) bool { return strings.HasPrefix(a, "systemd-sysctl") })
	var files []string
	for _, arg := range args {
		switch name := strings.TrimPrefix(strings.TrimPrefix(arg, "--load="), "-p"); {
		case c.Program() != "sysctl":
		case path.IsAbs(name):
			files = append(files, name)
		default:
			n.addSysctlLine(arg, at.Line(c.Line), true)
		}
	}
	if all || files == nil && (slices.Contains(args, "-p") || slices.Contains(args, "--load")) {
		files = append(files, "/etc/sysctl.conf")
	}
	if files == nil || n.sysctlLoads == maxLoads {
		return
	}
	n.sysctlLoads++
	for _, w := range n.Written {
		if slices.Contains(files, w.Path) || all && path.Dir(w.Path) == "/etc/sysctl.d" && path.Ext(w.Path) == ".conf" {
			n.readSysctlFile(w, true)
		}
	}
}

func (n *Node) checkSysctls() {
	for _, e := range n.Set.Under(Sysctls) {
		// User data comes after the boot has read its files, so one that nothing loads waits for the next boot.
		if loaded, inData := n.sysctlLoaded[e.Leaf()]; inData && !loaded && n.Set.Has(setting.Input, e.Key) {
			e.Pending = true
		}
		want, guarded := kubelet.GuardedSysctls[e.Leaf()]
		if guarded && e.Value.IsKnown() && strings.TrimSpace(e.Value.Text) != want {
			e.Report(n.Problems, problem.SysctlGuarded, "The kubelet needs %s = %s. With protect_kernel_defaults it exits on %s, and without it it overwrites the value. Remove the setting.", e.Leaf(), want, e.Text())
		}
	}
}
