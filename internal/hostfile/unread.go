package hostfile

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// mayBeRead reports whether the user data itself may have something read a file: another file, a
// setting or a command names it or its folder, or something is not known yet.
func mayBeRead(n *node.Node, c timeline.Change, place hostos.Place) bool {
	name := strings.TrimSuffix(place.Path, "/")
	inFile := func(other timeline.Change) bool {
		return !place.Holds(other.Path) && strings.Contains(other.Content, name)
	}
	inSetting := func(e *setting.Entry) bool {
		return e.Key[0] != node.Files && e.Key[0] != node.Scripts && strings.Contains(e.Value.JSON(), name)
	}
	return n.Set.WaitsForApply() || n.Timeline.CommandMayRead(c.Path) || slices.ContainsFunc(n.Timeline.AllChanges(), inFile) || slices.ContainsFunc(n.Set.Under(), inSetting)
}

func checkUnread(n *node.Node) {
	bySource := [...][]timeline.Change{timeline.From(n.Timeline.AllChanges(), timeline.ExistingData), timeline.From(n.Timeline.AllChanges(), timeline.FileBlock, timeline.ScriptBlock)}
	for _, place := range n.Image.Unread {
		if place == hostos.DockerConfig && n.Timeline.MayInstallDocker() {
			continue
		}
		for _, changes := range bySource {
			i := slices.IndexFunc(changes, func(c timeline.Change) bool { return place.Holds(c.Path) })
			if i >= 0 && !mayBeRead(n, changes[i], place) {
				ReportUnread(n, changes[i], place.Instead)
			}
		}
	}
}

// ReportUnread reports a change to a file that nothing reads.
func ReportUnread(n *node.Node, c timeline.Change, instead string) {
	n.Problems.Add(problem.Lost, c.At, "Nothing on this node reads %s. %s", strings.ReplaceAll(c.Path, shell.Computed, "*"), instead)
}
