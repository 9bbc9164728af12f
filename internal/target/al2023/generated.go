package al2023

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// nodeadm writes its files before cloud-init runs, so whatever changes them has the last word.
func (l *lowered) checkGenerated() {
	l.runtime.CheckGenerated(l.Timeline.Changes(l.Image.RuntimeConfig))
	hostfile.CheckGenerated(l.Node, l.FirstNew(unit.Rlimits), l.Timeline.Changes(host.BaseSpec))
	hostfile.CheckGenerated(l.Node, l.FirstNew(kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints), l.Timeline.Changes(kubeletEnvironment, ownDropIn))
	hostfile.CheckGenerated(l.Node, nil, l.Timeline.Changes(kubeletConfig, kubeletDropIns, lateDir))
	for _, c := range timeline.LastPerFile(l.Timeline.Changes(host.BaseSpec)) {
		l.runtime.CheckSpecFile(c)
	}
	unit.CheckKubeletDropIns(l.Node, "NODEADM_KUBELET_ARGS", l.FirstNew(kubelet.Flags, kubelet.Labels, kubelet.Taints, kubelet.Fields))
	unit.CheckDropInsOverFile(l.Node, l.kubelet)
	// A file with a computed value is not in the merge, but its other values are as certain.
	for _, c := range l.Timeline.Changes(lateDir) {
		if shell.IsComputed(c.Content) {
			doc, _ := yaml.Parse(c.Content, 1)
			l.checkLastConfig(doc.Get("spec", "kubelet", "config"), c)
			flags := strings.Join(doc.Get("spec", "kubelet", "flags").Texts(), " ")
			unit.CheckLastFlags(l.Node, flags, c)
			unit.CheckFlagsOverFile(l.Node, l.kubelet, flags, c)
		}
	}
}

func (b *builder) checkLastConfig(config value.Value, c timeline.Change) {
	for _, e := range b.Set.New(kubelet.Fields) {
		if theirs := config.Get(e.Key[1:]...); theirs.MayBeSet() && !e.Value.HasUnknown() && !e.Is(theirs) {
			e.Report(b.Problems, problem.Overwritten, "%s writes the drop-in %s, which gives %s another value. Remove one of them.", c.At, c.Path, e.Name)
		}
	}
}

// namesV3 is how nodeadm picks containerd's template: by a search of the text, whatever its version says
// (nodeadm/internal/containerd/config.go).
func namesV3(text string) bool {
	return strings.Contains(text, "io.containerd.cri.v1.images") || strings.Contains(text, "io.containerd.cri.v1.runtime")
}

// containerd2Images is the first minor version whose images have containerd 2 (templates/al2023/variables-*.json).
const containerd2Images = 30

func (b *builder) checkTemplate() {
	if len(b.configs) == 0 || b.Set.MaySetUnder(containerd.Domain) {
		return
	}
	ours := b.runtime.Render(b.runtime.NeedsV3())
	text := ours.JSON()
	for _, c := range b.configs {
		// Merging two configs drops their comments.
		if doc, _ := toml.Parse(c.Text, 1); len(b.configs) > 1 || !ours.IsEmpty() {
			c.Text = doc.JSON()
		}
		text += c.Text
	}
	v2At, v3At := b.runtime.Schemas()
	if v2At != nil && v3At != nil { // the runtime's own rule judges a mix of versions
		return
	}
	switch {
	case v3At != nil && !namesV3(text):
		b.Problems.Add(problem.ExistingFormat, v3At, "No table here is one of version 3's, so nodeadm would label its version 2 template as version 3, and containerd would ignore it. Remove the version key.")
	case v2At != nil && namesV3(text):
		b.Problems.Add(problem.ExistingFormat, b.configs[0].At(), "A comment names a table of config version 3, so nodeadm would pick that template, and containerd would ignore these tables. Remove the comment.")
	}
}
