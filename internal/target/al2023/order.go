package al2023

import (
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// checkOrder reports what a party that runs the parts in another order would undo.
func (l *lowered) checkOrder() {
	if step, is := l.existing.RuncmdComesLast(); is {
		for _, e := range l.work.SetAgainAfter(step) {
			e.Report(l.Problems, problem.Overwritten, "Karpenter drops the names of the parts, so the existing runcmd runs after the provider's script and undoes this. Remove that command, or make it a script part.")
		}
	}
	// Under eks the parts may go to the module, or the whole document to a launch template.
	check := map[node.Mode]problem.Check{node.Module: problem.Overwritten, node.EKS: problem.Displaced}[l.Mode]
	if check != nil && l.Routes() {
		check = problem.Overwritten
	}
	if check == nil || len(l.existing.Parts) < 2 || len(l.existing.Parts)+3 <= inOrder || l.Set.WaitsForApply() {
		return
	}
	if late, early, found := swapped(l.Render().Parts); found {
		if isOwn := late >= len(l.existing.Parts); isOwn && check == problem.Displaced {
			check = problem.Doubt{Code: problem.Displaced}.With(l.Set.Pending()[0].At)
		}
		l.Problems.Add(check, problem.At("existing_user_data"), "terraform-aws-eks sorts parts by their number as text, so it would put part %d before part %d, and they depend on their order. Join some parts, so that there are at most %d.", late+1, early+1, inOrder)
	}
}

// inOrder is how many parts the module keeps in their order (terraform-aws-eks, modules/_user_data/main.tf).
const inOrder = 10

// swapped finds two parts that the module would swap, and whose order counts. A script with a name runs by that.
func swapped(parts []mime.Part) (late, early int, found bool) {
	for late = inOrder; late < len(parts); late++ {
		for early = range late {
			a, b := parts[early], parts[late]
			goesByName := strings.HasPrefix(a.Type, cloudinit.ShellScript) && a.Filename+b.Filename != ""
			if a.Type == b.Type && !goesByName && strconv.Itoa(late) < strconv.Itoa(early) {
				return late, early, true
			}
		}
	}
	return 0, 0, false
}
