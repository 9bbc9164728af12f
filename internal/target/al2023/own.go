package al2023

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// ownConfigs has the NodeConfigs that the provider gives to a call of the existing data.
const ownConfigs = hostos.Home + "/nodeadm"

// lastWithOneSource is the last minor version with AMIs whose nodeadm takes one --config-source (nodeadm/internal/cli/options.go).
const lastWithOneSource = 34

func isNodeadm(c shell.Call) bool {
	return c.Program() == "nodeadm" && slices.Contains(c.Args(), "init")
}

// sources lists the files that a call takes its NodeConfig from. onlyFiles is false if it reads the user data too,
// as it does by default (nodeadm/internal/cli/options.go).
func sources(c shell.Call) (files []string, onlyFiles bool) {
	args := c.Args()
	for i, arg := range args {
		flag, source, joined := strings.Cut(arg, "=")
		if flag != "-c" && flag != "--config-source" {
			continue
		}
		if !joined && i+1 < len(args) {
			source = args[i+1]
		}
		if strings.HasPrefix(source, "imds:") {
			return nil, false
		}
		files = append(files, c.Path(strings.TrimPrefix(source, "file://")))
	}
	return files, files != nil
}

// readOwnCalls reads a fleet that runs nodeadm itself. With no NodeConfig in the user data, the image's units find
// nothing and stop, and the fleet's call is the one that starts the node.
func (b *builder) readOwnCalls() (flags []kubelet.Word) {
	if b.Mode != node.Self || b.hasNodeConfigPart() {
		return nil
	}
	b.ownCalls, _ = b.Timeline.Calls(func(c shell.Call) bool {
		_, onlyFiles := sources(c)
		return isNodeadm(c) && onlyFiles
	})
	if len(b.ownCalls) == 0 {
		return nil
	}
	c := b.ownCalls[0]
	files, _ := sources(c.Call)
	for _, file := range files {
		if path.Dir(file)+"/" != lateDir && file+"/" != lateDir { // those have been read
			flags = append(flags, b.readSource(file, c)...)
		}
	}
	return flags
}

func (b *builder) readSource(file string, c timeline.Call) []kubelet.Word {
	w := b.Timeline.ContentAfter(file, func(step int) bool { return step < c.Step })
	if w == nil || shell.IsComputed(w.Content) || mime.Resembles(w.Content) {
		b.Problems.Add(problem.ExistingComputed, c.At(), "The NodeConfig of this call is worked out at boot, so conflicts and mistakes in it may not be found.")
		b.Set.AddUnreadable(node.Cluster)
		if w == nil {
			return nil
		}
		if doc, err := yaml.Parse(w.Content, 1); err != nil || doc.Kind != value.Map {
			return nil
		}
	}
	at, line := w.Lines()
	return b.readNodeConfig(w.Content, at, line)
}

func (l *lowered) checkOwnCalls() {
	if len(l.ownCalls) == 0 || !l.Adds() {
		return
	}
	l.existing.CheckTakesMore(l.ownCalls)
	for _, c := range l.ownCalls {
		if !c.Script.IsEditable || c.Foreign {
			l.Problems.Add(problem.Conflict, c.At(), "A nodeadm call in a template, another file, eval or sh -c is never edited, so it cannot be given the new settings. Move it to a script part or to runcmd.")
		}
	}
	files, _ := sources(l.ownCalls[0].Call)
	if len(files) == 1 && !l.spec.IsEmpty() && l.Kubelet.Version.Minor <= lastWithOneSource {
		l.Problems.Add(problem.Doubt{Code: problem.HostTrap}.With(l.Set.Pending()[0].At), l.ownCalls[0].At(), "The new settings go to this call as a second --config-source. "+
			"The nodeadm of an AMI before v20251023 keeps only the last, and would stop without the cluster's details. Use a later AMI, or make the NodeConfig a part of the user data.")
	}
	for _, flag := range l.kubelet.Drop {
		l.Problems.Add(problem.Conflict, l.ownCalls[0].At(), "A second --%s would add to the one in this call's NodeConfig. Change or remove it there.", flag)
	}
}

// renderForOwnCalls gives each call the new NodeConfig as its last source, and does the work before it.
func (l *lowered) renderForOwnCalls(out *cloudinit.Output) {
	files, source := slices.Clone(l.work.Files), ""
	if !l.spec.IsEmpty() {
		file := l.work.Numbered(ownConfigs)
		files, source = append(files, hostos.File{Path: file, Content: l.nodeConfig(), Mode: hostos.Private}), " --config-source file://"+file
	}
	if len(files) > 0 {
		out.AddFiles(files)
	}
	lines := work.ExitOnFailure(l.steps.Commands(l.work.Rewrites(0)))
	out.EditCalls(l.ownCalls, func(c timeline.Call) []shell.Edit {
		return []shell.Edit{c.Once.Fill(lines), shell.Insert(c.Words[len(c.Words)-1].End, source)}
	})
	out.AddAdjustments(l.work.Adjustments(l.ownCalls[0].Once.Step))
}
