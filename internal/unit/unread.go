package unit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// Assignments finds where a script or a file sets one of some variables to a value.
func Assignments(names ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:export +|Environment=["']?|echo +["']?(?:export +)?)?(` + strings.Join(names, "|") + `)=["']?[^\s"']`)
}

// CheckUnreadVariables reports the variables that Assignments finds, and that neither the user data nor the target reads.
func CheckUnreadVariables(n *node.Node, assignments *regexp.Regexp, isRead func(name string) bool, why string) {
	texts := n.Timeline.Texts()
	judged := map[string]bool{}
	for _, t := range texts {
		if !strings.Contains(t.Content, "=") {
			continue
		}
		for _, m := range assignments.FindAllStringSubmatchIndex(t.Content, -1) {
			name := t.Content[m[2]:m[3]]
			if judged[name] {
				continue
			}
			judged[name] = true
			expands := func(t timeline.Text) bool {
				return strings.Contains(t.Content, "$"+name) || strings.Contains(t.Content, "${"+name)
			}
			if !slices.ContainsFunc(texts, expands) && !n.MayChangeMore() && !isRead(name) {
				n.Problems.Add(problem.Lost, t.PlaceOf(m[2]), "Nothing on this node reads %s as it is set here. %s", name, why)
			}
		}
	}
}

// KubeletMayGet reports whether a drop-in of the kubelet's unit, or one of some files, may give it a variable.
func KubeletMayGet(n *node.Node, name string, files ...string) bool {
	files = slices.Clone(files)
	for _, c := range n.Timeline.Changes(n.Image.DropInDir(n.Image.Kubelet)+"/", n.Image.UnitDir+"/"+n.Image.Kubelet+".service") {
		files = append(append(files, c.Path), Of(c).EnvironmentFiles()...)
	}
	return slices.ContainsFunc(n.Timeline.Changes(files...), func(c timeline.Change) bool { return strings.Contains(c.Content, name) || shell.IsComputed(c.Content) })
}
