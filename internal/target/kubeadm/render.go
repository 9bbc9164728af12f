package kubeadm

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (l *lowered) Render() target.Document {
	plan := l.plan
	if l.passesThrough() {
		plan = nil
	}
	doc := l.envelope.Wrap(plan)
	doc.Outputs = value.Fields{
		"kubeadm_config":  value.Str(l.configFile),
		"kubeadm_files":   value.StringMap(l.work.Plan(runner, l.start).AsText(l.existingFiles())),
		joinName:          l.join(),
		"listening_ports": l.listeningPorts(),
	}
	return doc
}

// existingFiles lists those of the existing data whose content is known.
func (b *builder) existingFiles() []hostos.File {
	var files []hostos.File
	for _, w := range b.Timeline.Writes {
		if !w.Appends && !shell.IsComputed(w.Content) {
			files = append(files, w.File)
		}
	}
	if b.config != nil && b.readable() {
		files = append(files, b.config.File)
	}
	return files
}
