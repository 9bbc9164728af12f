package node

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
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
	n.Set.Add(sysctlEntry(name, c, rank))
}

func sysctlEntry(name string, c value.Cursor, rank setting.Rank) setting.Entry {
	name = dotted(name)
	return setting.Entry{
		Key: setting.Key{Sysctls, name}, Value: c.Value, At: c.At(), Name: problem.At(Sysctls).Key(name), Rank: rank, Show: setting.Plain,
		Same: func(a, b value.Value) bool { return slices.Equal(strings.Fields(a.Text), strings.Fields(b.Text)) },
	}
}

// ReadSysctls reads the sysctls map.
func (n *Node) ReadSysctls() {
	for name, c := range n.Pairs(n.Config.Attr(Sysctls), Sysctls) {
		switch {
		case c.IsUnknown():
		case len(name) > 256 || !sysctlName.MatchString(name):
			n.Problems.Add(problem.ValueUnusable, c.At(), "%q is not a sysctl's name, such as vm.max_map_count.", problem.Clip(name))
		case strings.ContainsFunc(c.Text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
			n.Problems.Add(problem.ValueUnusable, c.At(), "A sysctl's value must be one line.")
		}
		n.AddSysctl(name, c, setting.Input)
	}
}

// sysctlLine is an existing "name = value".
type sysctlLine struct {
	name, value string
	at          *problem.Path
	// mayFail marks a line that says that a kernel may lack its name.
	mayFail bool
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

func sysctlsOf(w Written) []sysctlLine {
	var lines []sysctlLine
	at, number := w.Source()
	for text := range strings.Lines(w.Content) {
		if line, ok := parseSysctl(text, at.Line(number)); ok {
			lines = append(lines, line)
		}
		number++
	}
	return lines
}

const sysctlConf = "/etc/sysctl.conf"

func isSysctlFile(name string) bool {
	return name == sysctlConf || path.Dir(name) == "/etc/sysctl.d" && path.Ext(name) == ".conf"
}

const procSys = "/proc/sys/"

func procLine(w Written) (sysctlLine, bool) {
	name, ok := strings.CutPrefix(w.Path, procSys)
	return sysctlLine{name: dotted(name), value: strings.TrimSpace(w.Content), at: w.Origin()}, ok
}

func (n *Node) readLateSysctls(c shell.Call, at *problem.Path) {
	if c.Program() != "sysctl" || c.Conditional {
		return
	}
	mayFail := c.MayFail || slices.Contains(c.Args(), "-e") || slices.Contains(c.Args(), "--ignore")
	for _, arg := range c.Args() {
		if line, ok := parseSysctl(arg, c.Origin(at)); ok {
			line.mayFail = mayFail
			n.lateSysctls = append(n.lateSysctls, line)
		}
	}
}

func (n *Node) readSysctlFile(w Written) {
	if line, ok := procLine(w); ok {
		n.addSysctlLine(line, true, w.Step)
	} else if isSysctlFile(w.Path) {
		for _, line := range sysctlsOf(w) {
			n.addSysctlLine(line, false, 0)
		}
	}
}

// step is that of the command which has the last word by itself, or zero.
func (n *Node) addSysctlLine(line sysctlLine, loaded bool, step int) {
	if shell.IsComputed(line.value) {
		n.maySetSysctl(line.name, line.at)
		return
	}
	e := sysctlEntry(line.name, value.Cursor{Value: value.Str(line.value), Path: line.at}, setting.Existing)
	// User data comes after the boot has read its files, so one that nothing loads waits for the next boot.
	e.Dormant = !loaded
	if step > 0 {
		if n.sysctlSteps == nil {
			n.sysctlSteps = map[string]int{}
		}
		n.sysctlSteps[line.name] = step
	}
	n.Set.Add(e)
}

func (n *Node) maySetSysctl(name string, at *problem.Path) {
	if n.sysctlMaybe == nil {
		n.sysctlMaybe = map[string]*problem.Path{}
	}
	n.sysctlMaybe[name] = at
	// The value so far may not hold, so an equal input still has to be rendered.
	for _, e := range n.Set.From(setting.Existing, Sysctls, name) {
		e.Dormant = true
	}
}

// SetsSysctl reports whether the existing data may give a sysctl a value of its own.
func (n *Node) SetsSysctl(name string) bool {
	return n.Set.Has(setting.Existing, setting.Key{Sysctls, name}) || n.sysctlMaybe[name] != nil
}

// SetsSysctlAfter reports whether a command of the existing data gives a sysctl a value after a step.
func (n *Node) SetsSysctlAfter(name string, step int) bool { return n.sysctlSteps[name] > step }

// maxLoads bounds how often files are read again for a script that keeps loading them.
const maxLoads = 16

// readSysctlCall adds what a command of the existing data gives the kernel.
func (n *Node) readSysctlCall(c shell.Call, at *problem.Path) {
	if c.Program() == "sysctl" {
		n.readSysctlArguments(c, at)
	}
	files, all := loadedBy(c)
	n.loadSysctls(c, files, all)
}

// readSysctlArguments adds the settings on a command line.
func (n *Node) readSysctlArguments(c shell.Call, at *problem.Path) {
	for _, arg := range c.Args() {
		switch line, isLine := parseSysctl(arg, c.Origin(at)); {
		case isLine && c.Conditional:
			n.maySetSysctl(line.name, line.at)
		case isLine:
			n.addSysctlLine(line, true, c.Step)
		}
	}
}

// loadSysctls reads again the files that a command loads: those named, or all.
func (n *Node) loadSysctls(c shell.Call, files []string, all bool) {
	loads := all || files != nil
	if !loads || c.Conditional || n.sysctlLoads == maxLoads {
		return
	}
	n.sysctlLoads++
	last := map[string]sysctlLine{}
	for _, w := range n.Written {
		if slices.Contains(files, w.Path) || all && isSysctlFile(w.Path) {
			for _, line := range sysctlsOf(w) {
				last[line.name] = line
			}
		}
	}
	step := c.Step
	if all { // that loads the provider's file too, and later
		step = 0
	}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		n.addSysctlLine(last[name], true, step)
	}
}
