package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The domains of the host's settings.
const (
	// Environment is by service and then variable.
	Environment = "environment"
	// Rlimits is by lower-case name. Each value has soft and hard, with -1 for no limit.
	Rlimits = "rlimits"
)

// privateVariables ends the name of the file in which a drop-in of the provider's has its secret variables.
const privateVariables = ".nodeconfig.env"

// PrivateVariables names that file.
func PrivateVariables(dropIn string) string { return dropIn + privateVariables }

func isPrivateVariables(file string) bool { return strings.HasSuffix(file, privateVariables) }

// HasPrivateVariables reports whether an earlier rendering has given a service such a file, which beats any Environment line.
func (n *Node) HasPrivateVariables(service string) bool {
	return slices.ContainsFunc(n.WrittenIn(n.Image.DropInDir(service)), func(w Written) bool { return isPrivateVariables(w.Path) })
}

func (n *Node) readDropIn(w Written) {
	service := n.Image.dropInOf(strings.TrimSuffix(w.Path, privateVariables))
	if service == "" {
		return
	}
	if isPrivateVariables(w.Path) {
		n.addExistingVariables(service, systemd.FileVariables(w.Content), w)
		return
	}
	unit, err := parseDropIn(w.Content, w.Append)
	if err != nil { // checkDropInSyntax reports it, and nothing in the file counts as in place
		return
	}
	n.addExistingVariables(service, unit.Variables(), w)
	if service == n.Image.Runtime && !n.Image.LimitsInSpec {
		n.addExistingLimits(unit, w)
	}
}

func (n *Node) addExistingVariables(service string, assignments []string, w Written) {
	for _, assignment := range assignments {
		if name, v, _ := strings.Cut(assignment, "="); !shell.IsComputed(assignment) && systemd.IsAssignment(assignment) {
			n.AddVariable(service, name, value.Cursor{Value: value.Str(v), Path: w.Origin()}, setting.Existing)
		}
	}
}

func (n *Node) addExistingLimits(unit systemd.Unit, w Written) {
	for _, line := range unit.Lines(systemd.Service) {
		if name, isLimit := strings.CutPrefix(line.Key, "Limit"); isLimit {
			limits := strings.Split(strings.ReplaceAll(line.Value, "infinity", "-1"), ":")
			soft, hard := value.Str(limits[0]), value.Str(limits[len(limits)-1])
			n.AddRlimit(name, soft.Convert(value.Number), hard.Convert(value.Number), w.Origin(), setting.Existing)
		}
	}
}

// checkEnvironment finds drop-ins outside the merge that beat a variable of the configuration.
func (n *Node) checkEnvironment() {
	n.checkDropInSyntax()
	n.checkExpansions()
	n.checkStrayWords()
	if len(n.Set.From(setting.Input, Environment)) == 0 {
		return
	}
	for _, unit := range n.changes {
		service := n.Image.dropInOf(unit.Path)
		if service == "" {
			continue
		}
		if unit.Source != ExistingData {
			n.checkVariables(service, unit.unit().Variables(), unit.At)
		}
		for _, file := range n.Changes(unit.unit().EnvironmentFiles()...) {
			if !isPrivateVariables(file.Path) { // that one is in the merge
				n.checkVariables(service, systemd.FileVariables(file.Content), file.At)
			}
		}
	}
}

func (n *Node) checkVariables(service string, assignments []string, at *problem.Path) {
	for _, assignment := range assignments {
		name, text, _ := strings.Cut(assignment, "=")
		for _, e := range slices.Concat(n.Set.From(setting.Input, Environment, service, name), n.Set.From(setting.Input, Environment, AllServices, name)) {
			if shell.IsComputed(text) {
				n.Problems.Add(problem.ExistingComputed, at, "This gives %s a %s that is worked out at boot, and may beat %s.", service, name, e.At)
			} else if e.Value.IsKnown() && !e.Is(value.Str(text)) {
				e.Report(n.Problems, problem.Overwritten, "%s gives %s its own %s, which can beat this one. Remove one of them.", at, service, name)
			}
		}
	}
}

// remark is a comment at the end of a line. systemd knows of none there, but it drops these words, so nothing is lost.
var remark = regexp.MustCompile(`(?m)[ \t]#[^"'\n]*$`)

// checkStrayWords finds a value that a space cuts short. The word is not shown, since it may be the rest of a password.
func (n *Node) checkStrayWords() {
	isStray := func(word string) bool { return word != "" && !shell.IsComputed(word) && !systemd.IsAssignment(word) }
	for _, c := range n.changes {
		if n.Image.dropInOf(c.Path) == "" {
			continue
		}
		c.Content = remark.ReplaceAllString(c.Content, "")
		if slices.ContainsFunc(c.unit().Variables(), isStray) {
			n.Problems.Add(problem.Lost, c.At, `An Environment line in %s has a word that is not NAME=value, and systemd drops it. If a value has a space, quote the whole of it, as in Environment="NAME=a b".`, c.Path)
		}
	}
}

// checkExpansions finds variables that are meant to add to their old value.
func (n *Node) checkExpansions() {
	for _, e := range n.Set.Under(Environment) {
		n.checkExpansion(e.Leaf(), e.Value.Text, e.At)
	}
	for _, c := range From(n.changes, FileBlock, ScriptBlock) {
		if n.Image.dropInOf(c.Path) != "" {
			for _, assignment := range c.unit().Variables() {
				name, text, _ := strings.Cut(assignment, "=")
				n.checkExpansion(name, text, c.At)
			}
		}
	}
}

var reference = regexp.MustCompile(`\$\{?(\w+)`)

// Neither systemd's Environment= nor nodeadm expands a variable (systemd, man/systemd.exec.xml).
func (n *Node) checkExpansion(name, text string, at *problem.Path) {
	namesItself := slices.ContainsFunc(reference.FindAllStringSubmatch(text, -1), func(m []string) bool { return m[1] == name })
	hasPrograms := slices.ContainsFunc(strings.Split(text, ":"), func(dir string) bool { return dir == "/usr/bin" || dir == "/bin" })
	switch {
	case shell.IsComputed(text):
	case name == "PATH" && namesItself && !hasPrograms:
		n.Problems.Add(problem.ValueInvalid, at, "$PATH is not expanded here, so the service would find no program. Write the whole list, as in /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin and then your own folders.")
	case namesItself:
		n.Problems.Add(problem.Lost, at, "$%s is not expanded here, so it stays as text and the old value is lost. Write the whole value.", name)
	}
}

// AddRlimit adds a limit for every container. The name may have RLIMIT_ before it.
func (n *Node) AddRlimit(name string, soft, hard value.Value, at *problem.Path, rank setting.Rank) {
	name = RlimitName(name)
	n.Set.Add(setting.Entry{
		Key: setting.Key{Rlimits, name}, Value: value.MapOf(value.Fields{"soft": soft, "hard": hard}),
		At: at, Name: problem.At("runtime", "rlimit").Key(name), Rank: rank, Show: setting.Plain,
	})
}

// RlimitName turns RLIMIT_NOFILE into nofile.
func RlimitName(text string) string { return strings.TrimPrefix(strings.ToLower(text), "rlimit_") }

// shownProxies are the variables whose values are known to be a URL or a list of hosts. Any other is masked.
var shownProxies = map[string]setting.Show{
	"all_proxy": setting.Proxy, "ftp_proxy": setting.Proxy, "http_proxy": setting.Proxy, "https_proxy": setting.Proxy, "no_proxy": setting.Plain,
}

// AddVariable adds an environment variable of one service.
func (n *Node) AddVariable(service, name string, c value.Cursor, rank setting.Rank) {
	n.Set.Add(variableEntry(service, name, c, rank))
}

func variableEntry(service, name string, c value.Cursor, rank setting.Rank) setting.Entry {
	e := setting.Entry{Key: setting.Key{Environment, service, name}, Value: c.Value, At: c.At(), Name: c.Path, Rank: rank}
	if rank == setting.Existing {
		e.Name = problem.At(Environment).Key(service).Key(name)
	}
	if IsProxyVariable(name) {
		e.Show = shownProxies[strings.ToLower(name)]
		e.Same = func(a, b value.Value) bool { return sameItems(a.Text, b.Text) }
	}
	return e
}

// ReadLinux reads the host inputs of a target that has cloud-init, but for the proxy.
func (n *Node) ReadLinux() {
	n.ReadFiles(false)
	n.ReadScripts(n.readHostScript)
	n.ReadSysctls()
	n.readModules()
	n.TrustedCAs(setting.Key{Files}, func(name, pem string, from value.Cursor) {
		n.Set.Add(FileEntry(path.Join(n.Image.Trust.Dir, name+".crt"), value.Str(pem), Public, from))
	})
}
