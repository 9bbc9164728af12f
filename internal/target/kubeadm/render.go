package kubeadm

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// addedPlan is nil if the existing data goes out as it is.
func (l *lowered) addedPlan() *work.Plan {
	if l.passesThrough() {
		return nil
	}
	return l.plan
}

func (l *lowered) Render() target.Document {
	doc := l.envelope.Wrap(l.addedPlan())
	doc.Outputs = value.Fields{
		"kubeadm_config":           value.Str(l.configFile),
		"kubeadm_files":            value.StringMap(l.work.Plan(runner, l.start).AsText(l.existingFiles())),
		target.Join:                l.join(),
		target.ListeningPorts.Name: target.PortList(l.allListeners()),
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
