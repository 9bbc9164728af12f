package unit

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// parse reads one write to a service's unit file. Appended lines are taken to continue [Service],
// in which the drop-ins of the images and of Kubernetes' packages end.
func parse(w timeline.Write) (systemd.Unit, error) {
	if w.Appends {
		return systemd.ParseAppended(systemd.Service, w.Content)
	}
	return systemd.ParseUnit(w.Content)
}

// Of is what systemd reads of a change to a service's unit file.
func Of(c timeline.Change) systemd.Unit {
	unit, _ := parse(c.Write) // checkDropInSyntax reports the error
	return unit
}

// checkDropInSyntax reports the drop-ins of any service that have lines which systemd would not read.
func checkDropInSyntax(n *node.Node) {
	var dropIns []timeline.Change
	for _, c := range n.Timeline.ChangesWithPath() {
		if isDropIn, _ := path.Match(n.Image.DropInDir("*")+"/*.conf", c.Path); isDropIn {
			dropIns = append(dropIns, c)
		}
	}
	pieces := map[string][]timeline.Change{}
	for _, c := range timeline.InOrder(dropIns) {
		if !c.Appends {
			pieces[c.Path] = nil
		}
		pieces[c.Path] = append(pieces[c.Path], c)
	}
	for _, file := range slices.Sorted(maps.Keys(pieces)) {
		checkDropInLines(n, pieces[file])
	}
}

// checkDropInLines judges the file that one write and the appends after it leave.
func checkDropInLines(n *node.Node, pieces []timeline.Change) {
	var content strings.Builder
	lost := problem.Lost
	for _, piece := range pieces {
		content.WriteString(piece.Content)
		lost = lost.With(piece.At)
	}
	file := pieces[0]
	file.Content = content.String()
	unit, err := parse(file.Write)
	isComputed := func(line systemd.Line) bool { return line.Key == "" && shell.IsComputed(line.Value) }
	mayHideHeader := slices.ContainsFunc(unit.Ignored(), isComputed)
	ignored := slices.DeleteFunc(unit.Ignored(), isComputed)
	switch {
	case err != nil:
		n.Problems.Add(lost, file.At, "systemd stops reading %s, because %s. Correct that line.", file.Path, err)
	case len(ignored) > 0 && mayHideHeader:
		n.Problems.Add(problem.ExistingComputed, file.At, "A line of %s is worked out at boot, so it cannot be checked whether systemd reads the others.", file.Path)
	case len(ignored) > 0:
		n.Problems.Add(lost, file.At, "systemd ignores part of %s: %s.", file.Path, ignored[0].WhyIgnored())
	}
}
