package unit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Check reports what systemd would ignore in a drop-in, and the drop-ins outside the merge that beat a typed variable.
func Check(n *node.Node) {
	checkDropInSyntax(n)
	checkExpansions(n)
	checkStrayWords(n)
	if len(n.Set.From(setting.Input, Environment)) == 0 {
		return
	}
	for _, dropIn := range n.Timeline.AllChanges() {
		service := n.Image.DropInOf(dropIn.Path)
		if service == "" {
			continue
		}
		if dropIn.Source != timeline.ExistingData {
			checkVariables(n, service, Of(dropIn).Variables(), dropIn.At)
		}
		for _, file := range n.Timeline.Changes(Of(dropIn).EnvironmentFiles()...) {
			if !isPrivateVariables(file.Path) { // that one is in the merge
				checkVariables(n, service, systemd.FileVariables(file.Content), file.At)
			}
		}
	}
}

func checkVariables(n *node.Node, service string, assignments []string, at *problem.Path) {
	for _, assignment := range assignments {
		name, text, _ := strings.Cut(assignment, "=")
		for _, e := range slices.Concat(n.Set.From(setting.Input, Environment, service, name), n.Set.From(setting.Input, Environment, hostos.AllServices, name)) {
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
func checkStrayWords(n *node.Node) {
	isStray := func(word string) bool { return word != "" && !shell.IsComputed(word) && !systemd.IsAssignment(word) }
	for _, c := range n.Timeline.AllChanges() {
		if n.Image.DropInOf(c.Path) == "" {
			continue
		}
		c.Content = remark.ReplaceAllString(c.Content, "")
		if slices.ContainsFunc(Of(c).Variables(), isStray) {
			n.Problems.Add(problem.Lost, c.At, `An Environment line in %s has a word that is not NAME=value, and systemd drops it. If a value has a space, quote the whole of it, as in Environment="NAME=a b".`, c.Path)
		}
	}
}

// checkExpansions finds variables that are meant to add to their old value.
func checkExpansions(n *node.Node) {
	for _, e := range n.Set.Under(Environment) {
		checkExpansion(n, e.Leaf(), e.Value.Text, e.At)
	}
	for _, c := range timeline.From(n.Timeline.AllChanges(), timeline.FileBlock, timeline.ScriptBlock) {
		if n.Image.DropInOf(c.Path) != "" {
			for _, assignment := range Of(c).Variables() {
				name, text, _ := strings.Cut(assignment, "=")
				checkExpansion(n, name, text, c.At)
			}
		}
	}
}

var reference = regexp.MustCompile(`\$\{?(\w+)`)

// Neither systemd's Environment= nor nodeadm expands a variable (systemd, man/systemd.exec.xml).
func checkExpansion(n *node.Node, name, text string, at *problem.Path) {
	namesItself := slices.ContainsFunc(reference.FindAllStringSubmatch(text, -1), func(m []string) bool { return m[1] == name })
	hasPrograms := slices.ContainsFunc(strings.Split(text, ":"), func(dir string) bool { return dir == "/usr/bin" || dir == "/bin" })
	if shell.IsComputed(text) {
		return
	}
	switch {
	case name == "PATH" && namesItself && !hasPrograms:
		n.Problems.Add(problem.ValueInvalid, at, "$PATH is not expanded here, so the service would find no program. Write the whole list, as in /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin and then your own folders.")
	case namesItself:
		n.Problems.Add(problem.Lost, at, "$%s is not expanded here, so it stays as text and the old value is lost. Write the whole value.", name)
	}
}
