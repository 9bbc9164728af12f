package al2023

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (l *lowered) Render() target.Document {
	out := l.existing.NewOutput()
	if len(l.ownCalls) > 0 && !l.Unchanged() {
		l.renderForOwnCalls(out)
	} else {
		l.addParts(out)
	}
	doc := target.MIME(out.Parts())
	doc.Reshaped = l.existing.Reshapes()
	return doc
}

func (l *lowered) nodeConfig() string {
	return yaml.Write(value.MapOf(value.Fields{"apiVersion": value.Str(apiVersion), "kind": value.Str(kind), "spec": l.spec}))
}

func (l *lowered) addParts(out *cloudinit.Output) {
	l.dropFlags(out)
	if !l.spec.IsEmpty() {
		out.Add(mime.Part{Type: eks.NodeConfigType, Body: l.nodeConfig()})
	}
	if len(l.work.Files) > 0 {
		out.AddFiles(l.work.Files)
	}
	if setup := l.steps.Commands(l.work.Rewrites(0)); setup != "" {
		out.AddStep("setup", "#!/bin/bash\nset -e\n"+setup)
	}
}

// dropFlags takes overridden list flags out of the existing parts, since a repeat would add to them.
func (l *lowered) dropFlags(out *cloudinit.Output) {
	if len(l.kubelet.Drop) == 0 {
		return
	}
	without := func(keys []string, old value.Value) (value.Value, bool) {
		if !slices.Equal(keys, []string{"spec", "kubelet", "flags"}) {
			return old, false
		}
		words := flagWords(value.Cursor{Value: old}, &problem.List{})
		kept := kubelet.Without(words, l.kubelet.Drop)
		return value.Strings(kubelet.Quoted(kept)...), len(kept) != len(words)
	}
	for _, p := range l.existing.Parts {
		if p.Type == eks.NodeConfigType {
			out.Edit(p, func(body string) string { return yaml.Edit(body, without) })
		}
	}
}
