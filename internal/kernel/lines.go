package kernel

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// sysctlLine is a "name = value" of any source.
type sysctlLine struct {
	name, value string
	at          *problem.Path
	// mayFail marks a line that says that a kernel may lack its name.
	mayFail bool
	// phase is that of the script block that has the line.
	phase timeline.Phase
	// file has the line, unless a command or an input does. isInBlock is true if a file or script block writes that.
	file      hostos.File
	isInBlock bool
}

func lineOf(e *setting.Entry) sysctlLine {
	return sysctlLine{name: e.Leaf(), value: strings.TrimSpace(e.Value.Text), at: e.Origin()}
}

func (l sysctlLine) input() *problem.Path { return problem.At(Sysctls).Key(l.name) }

func parseSysctl(text string, at *problem.Path) (sysctlLine, bool) {
	name, v, ok := strings.Cut(text, "=")
	name, mayFail := strings.CutPrefix(strings.TrimSpace(name), "-")
	return sysctlLine{name: dotted(name), value: strings.TrimSpace(v), at: at, mayFail: mayFail}, ok && sysctlName.MatchString(name)
}

func sysctlsOf(w timeline.Write) []sysctlLine {
	var lines []sysctlLine
	at, number := w.Lines()
	for text := range strings.Lines(w.Content) {
		if line, ok := parseSysctl(text, at.Line(number)); ok {
			line.file = w.File
			lines = append(lines, line)
		}
		number++
	}
	return lines
}

const sysctlConf = "/etc/sysctl.conf"

func isSysctlFile(name string) bool {
	isDropIn := path.Dir(name) == "/etc/sysctl.d" && path.Ext(name) == ".conf"
	return isDropIn || name == sysctlConf
}

const procSys = "/proc/sys/"

// procLine reads a write to /proc/sys.
func procLine(c timeline.Change) (sysctlLine, bool) {
	name, ok := strings.CutPrefix(c.Path, procSys)
	return sysctlLine{name: dotted(name), value: strings.TrimSpace(c.Content), at: c.At, phase: c.Phase}, ok
}

// argumentsOf lists the settings on the command line of sysctl.
func argumentsOf(c timeline.Command) []sysctlLine {
	if c.Program() != "sysctl" {
		return nil
	}
	args := c.Args()
	mayFail := c.MayFail || slices.Contains(args, "-e") || slices.Contains(args, "--ignore")
	var lines []sysctlLine
	for _, arg := range args {
		if line, ok := parseSysctl(arg, c.At()); ok {
			line.mayFail = mayFail
			line.phase = c.Phase
			lines = append(lines, line)
		}
	}
	return lines
}

// blockLines lists the lines of the files of sysctls that the file and script blocks write, in the order of a boot.
func blockLines(n *node.Node) []sysctlLine {
	files := slices.DeleteFunc(timeline.From(n.Timeline.AllChanges(), timeline.FileBlock, timeline.ScriptBlock), func(c timeline.Change) bool { return !isSysctlFile(c.Path) })
	slices.SortStableFunc(files, func(a, b timeline.Change) int { return strings.Compare(loadOrder(a.Path), loadOrder(b.Path)) })
	var lines []sysctlLine
	for _, c := range files {
		for _, line := range sysctlsOf(c.AsFile()) {
			line.phase = c.Phase
			line.isInBlock = true
			lines = append(lines, line)
		}
	}
	return lines
}
