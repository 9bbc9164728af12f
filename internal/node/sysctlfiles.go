package node

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/sysctl"
)

// loadedBy lists the files of sysctls that a command loads, or says that it loads them all (procps, src/sysctl.c).
func loadedBy(c shell.Call) (files []string, all bool) {
	switch c.Program() {
	case "systemctl":
		// The unit has run at boot and stays active, so start does nothing.
		restarts := slices.ContainsFunc(c.Args(), func(a string) bool { return strings.HasSuffix(a, "restart") || a == "force-reload" })
		return nil, restarts && slices.ContainsFunc(c.Args(), func(a string) bool { return strings.HasPrefix(a, "systemd-sysctl") })
	case "sysctl":
		args := c.Args()
		for _, arg := range args {
			if name := strings.TrimPrefix(strings.TrimPrefix(arg, "--load="), "-p"); path.IsAbs(name) {
				files = append(files, name)
			}
		}
		if files == nil && (slices.Contains(args, "-p") || slices.Contains(args, "--load")) {
			files = []string{sysctlConf}
		}
		return files, slices.Contains(args, "--system")
	}
	return nil, false
}

// sysctlLoader is a command that loads some files, or all.
type sysctlLoader struct {
	files         []string
	all           bool
	source        Source
	isConditional bool
}

func (n *Node) noteSysctlLoad(c shell.Call, source Source) {
	files, all := loadedBy(c)
	if all = all || c.Program() == "reboot"; all || files != nil {
		n.sysctlLoaders = append(n.sysctlLoaders, sysctlLoader{files, all, source, c.Conditional})
	}
}

func (l sysctlLoader) isCertain() bool { return !l.isConditional }

// loadersOf lists the commands that may load the file of a file block.
func (n *Node) loadersOf(file string) []sysctlLoader {
	isNew := len(n.Set.Pending(Files, file)) > 0
	return slices.DeleteFunc(slices.Clone(n.sysctlLoaders), func(l sysctlLoader) bool {
		comesTooEarly := l.source == ExistingData && isNew && n.Image.WritesFilesLate
		takesFile := l.all || slices.Contains(l.files, file)
		return comesTooEarly || !takesFile
	})
}

// LoadSysctls is the command that loads a file. It passes over a name that the kernel may lack, as a boot does.
// systemd sets that of a network interface when the interface appears (systemd, rules.d/99-systemd.rules.in).
func LoadSysctls(f hostos.File) string {
	mayBeMissing := func(line sysctlLine) bool { return line.mayFail || sysctl.IsOfLaterInterface(line.name) }
	if slices.ContainsFunc(sysctlsOf(Written{File: f}), mayBeMissing) {
		return "sysctl -e -p " + shell.Quote(f.Path) + "\n"
	}
	return "sysctl -p " + shell.Quote(f.Path) + "\n"
}

// HasSysctlFileBlock reports whether a file block is known to be one of sysctls.
func (n *Node) HasSysctlFileBlock() bool {
	return slices.ContainsFunc(n.Set.From(setting.Input, Files), func(e *setting.Entry) bool { return isSysctlFile(e.Leaf()) })
}

// SysctlFilesToLoad lists the new files of sysctls that no script loads, in the order of a boot.
// The boot has read their folder before the user data writes them.
func (n *Node) SysctlFilesToLoad() (files []hostos.File) {
	for _, e := range n.Set.Pending(Files) {
		if isSysctlFile(e.Leaf()) && !slices.ContainsFunc(n.loadersOf(e.Leaf()), sysctlLoader.isCertain) {
			files = append(files, FileOf(e))
		}
	}
	slices.SortFunc(files, func(a, b hostos.File) int { return strings.Compare(loadOrder(a.Path), loadOrder(b.Path)) })
	return files
}

// loadOrder sorts as sysctl --system loads: by name, and /etc/sysctl.conf last.
func loadOrder(file string) string {
	if file == sysctlConf {
		return "~"
	}
	return file
}

// blockFiles lists what the file and script blocks write.
func (n *Node) blockFiles() []Written {
	var files []Written
	for _, c := range From(n.changes, FileBlock, ScriptBlock) {
		files = append(files, Written{File: c.File, At: c.At})
	}
	return files
}

func (n *Node) fileBlockSysctls() []sysctlLine {
	var lines []sysctlLine
	byPlace := func(a, b Written) int { return strings.Compare(loadOrder(a.Path), loadOrder(b.Path)) }
	for _, w := range slices.SortedStableFunc(slices.Values(n.blockFiles()), byPlace) {
		if isSysctlFile(w.Path) {
			lines = append(lines, sysctlsOf(w)...)
		}
	}
	return lines
}

func (n *Node) checkSysctlFiles() {
	for _, c := range From(n.changes, FileBlock) {
		if !isSysctlFile(c.Path) {
			continue
		}
		n.checkSysctlSyntax(Written{File: c.File, At: c.At})
		e := n.Set.Get(Files, c.Path)
		if e != nil && e.IsInPlace() && len(n.loadersOf(c.Path)) == 0 && !n.Set.WaitsForApply(Scripts) {
			n.Problems.Add(problem.SettingLost, c.At, "The existing data has this file too, and nothing loads %s until the node's next boot. Put its lines in sysctls.", c.Path)
		}
	}
}

// checkSysctlSyntax reports the lines that a loader would pass over. A name after a minus alone is an exception to a wildcard (systemd, man/sysctl.d.xml).
func (n *Node) checkSysctlSyntax(w Written) {
	if shell.IsComputed(w.Content) {
		return
	}
	at, number := w.Source()
	for text := range strings.Lines(w.Content) {
		text, hasMark := strings.CutPrefix(text, blob.BOM)
		switch text = strings.TrimSpace(text); {
		case text == "" || strings.ContainsAny(text[:1], "#;"):
		case hasMark:
			n.Problems.Add(problem.SettingLost, at.Line(number), "The file starts with a byte order mark (BOM), which sysctl takes for a part of this name. Save it without one.")
		case !strings.Contains(text, "=") && text[0] != '-':
			n.Problems.Add(problem.SettingLost, at.Line(number), "sysctl passes over this line. Write it as name = value.")
		}
		number++
	}
}
