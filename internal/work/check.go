package work

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// Check reports the work that the host cannot be given. rewritten is a file of the existing data that has been
// read whole, and is written back with more in it.
func (w *Work) Check(rewritten string) {
	for _, at := range w.refusals {
		w.n.Problems.Add(problem.Unsupported, at, "This has to be a flag of the kubelet, and the node's %s unit takes no further flags. Remove it.", w.n.Image.Kubelet)
	}
	if at := w.n.FirstNew(containerd.Domain); at != nil && w.n.Image.RuntimeConfig == "" {
		w.n.Problems.Add(problem.Unsupported, at, "The containerd of this node has no config that could take this. Remove it.")
	}
	w.checkKeeps(rewritten)
}

// checkKeeps reports a file of the provider's own that would replace one of the existing data's. A file that an input
// stands for is judged in the merge.
func (w *Work) checkKeeps(rewritten string) {
	theirs := map[string]timeline.Change{}
	for _, c := range timeline.From(w.n.Timeline.ChangesWithPath(), timeline.ExistingData) {
		theirs[c.Path] = c
	}
	for _, f := range w.Files {
		c, isTheirs := theirs[f.Path]
		isTheirs = isTheirs && !strings.Contains(f.Path, "nodeconfig") // an earlier rendering's
		if isTheirs && c.Content != f.Content && f.Path != rewritten && !w.n.Set.Has(setting.Input, setting.Key{node.Files, f.Path}) {
			w.n.Problems.Add(problem.Conflict, c.At, "The provider needs %s for the new settings, and would replace what this writes. Give this file another name.", f.Path)
		}
	}
}
