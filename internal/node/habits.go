package node

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// text is a script or a file, for what a search of its words can show.
type text struct {
	content string
	at      *problem.Path
	line    int
}

// NoteText records a script that starts on a line.
func (n *Node) NoteText(content string, at *problem.Path, line int) {
	n.texts = append(n.texts, text{content, at, line})
}

// bootstrapVariable finds where a variable is set that AL2's bootstrap.sh takes in place of an option.
var bootstrapVariable = regexp.MustCompile(`(?m)^[ \t]*(?:export +|Environment=["']?|echo +["']?(?:export +)?)?(KUBELET_EXTRA_ARGS|USE_MAX_PODS|DNS_CLUSTER_IP|SERVICE_IPV4_CIDR|LOCAL_DISKS|CONTAINERD_CONFIG_FILE)=["']?[^\s"']`)

// CheckVariables reports those of AL2's variables that are set, and that neither the data nor the target reads.
func (n *Node) CheckVariables(isRead func(name string) bool, why string) {
	texts := slices.Clone(n.texts)
	for _, c := range n.changes {
		if !c.ByScript {
			texts = append(texts, text{c.Content, c.At, 0})
		}
	}
	judged := map[string]bool{}
	for _, t := range texts {
		if !strings.Contains(t.content, "_") {
			continue
		}
		for _, m := range bootstrapVariable.FindAllStringSubmatchIndex(t.content, -1) {
			name := t.content[m[2]:m[3]]
			if judged[name] {
				continue
			}
			judged[name] = true
			expands := func(t text) bool {
				return strings.Contains(t.content, "$"+name) || strings.Contains(t.content, "${"+name)
			}
			if !slices.ContainsFunc(texts, expands) && !n.MayChangeMore() && !isRead(name) {
				n.Problems.Add(problem.Lost, t.place(m[2]), "Nothing on this node reads %s as it is set here. %s", name, why)
			}
		}
	}
}

func (t text) place(offset int) *problem.Path {
	if t.line == 0 {
		return t.at
	}
	return t.at.Line(t.line + strings.Count(t.content[:offset], "\n"))
}

// UnitMayGet reports whether a drop-in of the kubelet's unit, or one of some files, may give it a variable.
func (n *Node) UnitMayGet(name string, files ...string) bool {
	files = slices.Clone(files)
	for _, c := range n.Changes(n.Image.DropInDir(n.Image.Kubelet)+"/", n.Image.UnitDir+"/"+n.Image.Kubelet+".service") {
		files = append(append(files, c.Path), c.unit().EnvironmentFiles()...)
	}
	return slices.ContainsFunc(n.Changes(files...), func(c Change) bool { return strings.Contains(c.Content, name) || shell.IsComputed(c.Content) })
}
