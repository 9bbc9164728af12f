package kernel

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/sysctl"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// sysctlLoader is a command that may load files of sysctls: those that it names, or all.
type sysctlLoader struct {
	files []string
	all   bool
	// reboots marks a command after which the next boot loads them all.
	reboots       bool
	source        timeline.Source
	isConditional bool
}

// loaderOf follows procps, src/sysctl.c.
func loaderOf(c timeline.Command) sysctlLoader {
	loader := sysctlLoader{source: c.Source, isConditional: c.Conditional}
	switch c.Program() {
	case "reboot":
		loader.reboots = true
	case "systemctl":
		// The unit has run at boot and stays active, so start does nothing.
		restarts := slices.ContainsFunc(c.Args(), func(a string) bool { return strings.HasSuffix(a, "restart") || a == "force-reload" })
		loader.all = restarts && slices.ContainsFunc(c.Args(), func(a string) bool { return strings.HasPrefix(a, "systemd-sysctl") })
	case "sysctl":
		args := c.Args()
		for _, arg := range args {
			if name := strings.TrimPrefix(strings.TrimPrefix(arg, "--load="), "-p"); path.IsAbs(name) {
				loader.files = append(loader.files, name)
			}
		}
		if loader.files == nil && (slices.Contains(args, "-p") || slices.Contains(args, "--load")) {
			loader.files = []string{sysctlConf}
		}
		loader.all = slices.Contains(args, "--system")
	}
	return loader
}

func (l sysctlLoader) loadsAny() bool { return l.all || l.files != nil }

func (l sysctlLoader) isCertain() bool { return !l.isConditional }

// loadersOf lists the commands that may load the file of a file block.
func (k *Settings) loadersOf(file string) []sysctlLoader {
	isNew := len(k.n.Set.Pending(node.Files, file)) > 0
	return slices.DeleteFunc(slices.Clone(k.loaders), func(l sysctlLoader) bool {
		comesTooEarly := l.source == timeline.ExistingData && isNew && k.n.Image.WritesFilesLate
		takesFile := l.all || l.reboots || slices.Contains(l.files, file)
		return comesTooEarly || !takesFile
	})
}

// LoadSysctls is the command that loads a file. It passes over a name that the kernel may lack, as a boot does.
// systemd sets that of a network interface when the interface appears (systemd, rules.d/99-systemd.rules.in).
func LoadSysctls(f hostos.File) string {
	mayBeMissing := func(line sysctlLine) bool { return line.mayFail || sysctl.IsOfLaterInterface(line.name) }
	if slices.ContainsFunc(sysctlsOf(timeline.Write{File: f}), mayBeMissing) {
		return "sysctl -e -p " + shell.Quote(f.Path) + "\n"
	}
	return "sysctl -p " + shell.Quote(f.Path) + "\n"
}

// HasSysctlFileBlock reports whether a file block is known to be one of sysctls.
func HasSysctlFileBlock(n *node.Node) bool {
	return slices.ContainsFunc(n.Set.From(setting.Input, node.Files), func(e *setting.Entry) bool { return isSysctlFile(e.Leaf()) })
}

// FilesToLoad lists the new files of sysctls that no script loads, in the order of a boot.
// The boot has read their folder before the user data writes them.
func (k *Settings) FilesToLoad() (files []hostos.File) {
	for _, e := range k.n.Set.Pending(node.Files) {
		if isSysctlFile(e.Leaf()) && !slices.ContainsFunc(k.loadersOf(e.Leaf()), sysctlLoader.isCertain) {
			files = append(files, node.FileOf(e))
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

func (k *Settings) checkSysctlFiles() {
	for _, w := range k.existingFiles {
		if isSysctlFile(w.Path) {
			checkSysctlSyntax(k.n, w)
		}
	}
	for _, c := range timeline.From(k.n.Timeline.AllChanges(), timeline.FileBlock) {
		if !isSysctlFile(c.Path) {
			continue
		}
		checkSysctlSyntax(k.n, c.AsFile())
		e := k.n.Set.Get(node.Files, c.Path)
		if e != nil && e.IsInPlace() && len(k.loadersOf(c.Path)) == 0 && !k.n.Set.WaitsForApply(node.Scripts) {
			k.n.Problems.Add(problem.SettingLost, c.At, "The existing data has this file too, and nothing loads %s until the node's next boot. Put its lines in sysctls.", c.Path)
		}
	}
}

// checkSysctlSyntax reports the lines that a loader would pass over. A name after a minus alone is an exception to a wildcard (systemd, man/sysctl.d.xml).
func checkSysctlSyntax(n *node.Node, w timeline.Write) {
	if shell.IsComputed(w.Content) {
		return
	}
	at, number := w.Lines()
	for text := range strings.Lines(w.Content) {
		text, hasMark := strings.CutPrefix(text, blob.BOM)
		text = strings.TrimSpace(text)
		if isComment(text) {
			number++
			continue
		}
		switch {
		case hasMark:
			n.Problems.Add(problem.Lost, at.Line(number), "The file starts with a byte order mark (BOM), which sysctl takes for a part of this name. Save it without one.")
		case !strings.Contains(text, "=") && text[0] != '-':
			n.Problems.Add(problem.Lost, at.Line(number), "sysctl passes over this line. Write it as name = value.")
		}
		number++
	}
}

// isComment reports whether a trimmed line of a file of sysctls says nothing.
func isComment(line string) bool { return line == "" || strings.ContainsAny(line[:1], "#;") }

// NamesIn lists the sysctls that the text of a file sets.
func NamesIn(text string) (names []string) {
	for _, line := range sysctlsOf(timeline.Write{File: hostos.File{Content: text}}) {
		names = append(names, line.name)
	}
	return names
}

// Sets reports whether the text of a file gives a sysctl some value.
func Sets(text, name, value string) bool {
	return slices.ContainsFunc(sysctlsOf(timeline.Write{File: hostos.File{Content: text}}), func(line sysctlLine) bool {
		return line.name == name && line.value == value
	})
}
