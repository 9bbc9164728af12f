package kubeadm

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

func (l *lowered) Render() target.Document {
	envelope := l.existing.Envelope()
	if !l.passesThrough() {
		envelope.Add(cloudinit.FilesPart(l.files))
		l.addSteps(envelope)
	}
	doc := target.MIME(envelope.Parts())
	doc.Reshaped = !l.passesThrough()
	doc.Outputs = value.Fields{"kubeadm_config": value.Str(l.configFile), "kubeadm_files": l.fileMap(l.files), "listening_ports": l.listeningPorts()}
	return doc
}

// addSteps has cloud-init run the bootstrap script: whole, or on each side of the existing data's own call.
func (l *lowered) addSteps(envelope *cloudinit.Envelope) {
	if !l.hasBootstrap() {
		l.addBootstrapRuns(envelope)
	}
	if l.startsItself() {
		envelope.AddAdjustments(l.work.Adjustments(l.reached()))
	}
}

// addBootstrapRuns adds the calls of the bootstrap script to data that has none from an earlier rendering.
func (l *lowered) addBootstrapRuns(envelope *cloudinit.Envelope) {
	run := func(side string) string { return strings.TrimSpace("bash "+bootstrapPath+" "+side) + "\n" }
	if !l.startsItself() {
		if len(l.Timeline.Scripts) > 0 { // one of them may reboot the node
			envelope.AddFirst("#!/bin/bash\nexec " + run("enable"))
		}
		envelope.AddStep("bootstrap", "#!/bin/bash\nexec "+run(""))
		return
	}
	lines := l.work.Exports() + work.ExitOnFailure(run("before"))
	inserted := envelope.EditCalls(l.calls, func(c timeline.Call) []shell.Edit { return []shell.Edit{c.Closest.Fill(lines)} })
	if !inserted || l.unseen != nil {
		envelope.AddFirst("#!/bin/bash\nexec " + run("before"))
	}
	// What follows someone else's call may read its status, or never run.
	envelope.AddStep("after", "#!/bin/bash\nexec "+run("after"))
}

// fileMap has every file for a host without cloud-init. It is text, and has no modes, so the first
// step of the bootstrap gives each file its mode, and decodes those that are not text.
func (b *builder) fileMap(files []hostos.File) value.Value {
	all := map[string]hostos.File{}
	for _, w := range b.Timeline.Writes {
		if !w.Appends && !shell.IsComputed(w.Content) {
			all[w.Path] = w.File
		}
	}
	if b.config != nil && b.readable() {
		all[b.config.Path] = b.config.File
	}
	for _, f := range files {
		all[f.Path] = f
	}
	texts, restore := map[string]string{}, []string{"#!/bin/bash\nset -euo pipefail\n"}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		// Terraform changes a string that is not in Unicode's composed form.
		if f := all[name]; norm.NFC.IsNormalString(f.Content) && utf8.ValidString(f.Content) {
			texts[name], restore = f.Content, append(restore, "chmod "+f.Mode+" "+shell.Quote(name)+"\n")
		} else {
			restore = append(restore, shell.WriteFile(name, f.Content, f.Mode))
		}
	}
	texts[hostos.Home+"/restore"] = strings.Join(restore, "")
	return value.StringMap(texts)
}
