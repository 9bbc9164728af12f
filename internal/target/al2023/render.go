package al2023

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (b *builder) Render() target.Document {
	b.dropFlags()
	parts := b.existing.Kept()
	if spec := b.spec(); !spec.IsEmpty() {
		doc := value.MapOf(value.Fields{"apiVersion": value.Str(apiVersion), "kind": value.Str(kind), "spec": spec})
		parts = append(parts, mime.Part{Type: cloudinit.NodeConfig, Body: yaml.Write(doc)})
	}
	work := cloudinit.Collect(b.Node, cloudinit.AmazonTrust)
	work.RunAfterInUnit()
	if len(work.Files) > 0 {
		parts = append(parts, cloudinit.FilesPart(work.Files))
	}
	// One failing step must not keep the others from running, and must still show in cloud-init's result.
	if setup := work.Rewrites(b.Node, 0) + work.Setup; setup != "" {
		parts = append(parts, b.existing.StepPart("setup", "#!/bin/bash\nstatus=0\ntrap 'status=1' ERR\n"+setup+"exit $status\n"))
	}
	for _, script := range work.Before {
		parts = append(parts, cloudinit.ScriptPart(script))
	}
	doc := target.MIME(parts)
	doc.Reshaped = b.existing.NeedsMIME(b.Mode)
	return doc
}

func (b *builder) spec() value.Value {
	spec := setting.Tree(b.Set.Pending(name), 1)
	for nodeadm, input := range clusterKeys {
		if e := b.Set.Get(node.Cluster, input); e != nil && e.Pending {
			spec.Put(e.Value, "cluster", nodeadm)
		}
	}
	if !b.delivery.Config.IsEmpty() {
		spec.Put(b.delivery.Config, "kubelet", "config")
	}
	if flags := b.delivery.CommandLine(); len(flags) > 0 {
		spec.Put(value.Strings(flags...), "kubelet", "flags")
	}
	if environment := b.Set.Pending(node.Environment); len(environment) > 0 {
		spec.Put(setting.Tree(environment, 1), "instance", "environment")
	}
	v3 := b.runtime.NeedsV3()
	if config := b.runtime.Render(v3); !config.IsEmpty() {
		// nodeadm picks its template by looking for version 3's table names, not by this key.
		if text := toml.Write(config); !v3 {
			config.Put(value.Int(2), "version")
		} else if namesV3(text) {
			config.Put(value.Int(3), "version")
		}
		spec.Put(value.Str(toml.Write(config)), "containerd", "config")
	}
	if len(b.Set.Pending(node.Rlimits)) > 0 {
		spec.Put(b.rlimits(), "containerd", "baseRuntimeSpec", "process", "rlimits")
	}
	return spec
}

// A list of limits replaces the image's, so its one limit is repeated.
func (b *builder) rlimits() value.Value {
	limit := func(name string, soft, hard value.Value) value.Value {
		item := value.Fields{"type": value.Str("RLIMIT_" + strings.ToUpper(name)), "soft": soft, "hard": hard}
		for k, v := range item {
			if v.Text == "-1" {
				item[k] = value.Int(int64(unlimited))
			}
		}
		return value.MapOf(item)
	}
	list := value.ListOf()
	if b.Set.Get(node.Rlimits, "nofile") == nil && !b.ownRlimits {
		list.Items = append(list.Items, limit("nofile", value.Int(65536), value.Int(1048576)))
	}
	for _, e := range b.Set.Under(node.Rlimits) {
		list.Items = append(list.Items, limit(e.Leaf(), e.Value.Get("soft"), e.Value.Get("hard")))
	}
	return list
}

// dropFlags takes overridden list flags out of the existing parts, since a repeat would add to them.
func (b *builder) dropFlags() {
	for _, p := range b.existing.Parts {
		if len(b.delivery.Drop) == 0 || p.Type != cloudinit.NodeConfig {
			continue
		}
		p.Body = yaml.Edit(p.Body, func(keys []string, old value.Value) (value.Value, bool) {
			if !slices.Equal(keys, []string{"spec", "kubelet", "flags"}) {
				return old, false
			}
			words := flagWords(value.Cursor{Value: old}, &problem.List{})
			kept := kubelet.Without(words, b.delivery.Drop)
			return value.Strings(kubelet.Quoted(kept)...), len(kept) != len(words)
		})
	}
}
