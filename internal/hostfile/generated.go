package hostfile

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// CheckGenerated judges changes to files that the node's bootstrap writes. atRisk is a setting in those files, or nil.
func CheckGenerated(n *node.Node, atRisk *problem.Path, changes []timeline.Change) {
	for _, c := range changes {
		switch {
		case !c.Replaces:
			n.Problems.Add(problem.ExistingComputed, c.At, "This changes %s at boot, so conflicts and mistakes in the result cannot be found.", c.Path)
		case atRisk != nil:
			n.Problems.Add(problem.Overwritten, c.At, "This writes %s, which can undo %s. Use typed settings for what the file sets.", c.Path, atRisk)
		}
	}
}

// CheckRegenerated reports the changes that the bootstrap writes over. step is the existing data's last
// before the bootstrap runs.
func CheckRegenerated(n *node.Node, step int) {
	for _, place := range n.Image.Generated {
		for _, c := range n.Timeline.Changes(place.Path) {
			followsBootstrap := c.Source == timeline.ExistingData && c.Step > step
			isLater := followsBootstrap || c.Phase.MayBe(timeline.AfterKubelet)
			if !isLater && !mayBeRead(n, c, place) {
				n.Problems.Add(problem.Flaw{Error: problem.Overwritten, Warning: problem.NoEffect}, c.At, "The node's bootstrap writes %s afterwards, so this is lost. %s", c.Path, place.Instead)
			}
		}
	}
}
