package userdata

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// headroom is about what EKS, Karpenter or the module adds, most of it the cluster's CA.
const headroom = 2500

// render returns the document, and its bytes as a launch template holds them.
func (r *run) render() (doc target.Document, stored string) {
	doc = r.builder.Render()
	gzip, unchanged := r.Config.Get("gzip"), r.Unchanged() && !doc.Reshaped
	if unchanged {
		doc.Text = r.existing
	}
	switch {
	case unchanged && blob.IsGzip(r.stored) && !gzip.IsFalse():
		return doc, r.stored
	case gzip.IsTrue() && doc.Text != "":
		return doc, blob.Gzip(doc.Text)
	}
	return doc, doc.Text
}

func (r *run) outputs() value.Fields {
	doc, stored := r.render()
	r.checkSize(doc, len(stored), r.Config.Get("size_limit"), "is")
	parts := value.ListOf()
	for _, p := range doc.Parts {
		part := value.Fields{"content_type": value.Str(p.Type), "content": value.Str(p.Body)}
		for name, text := range map[string]string{"filename": p.Filename, "merge_type": p.MergeType} {
			if text != "" {
				part[name] = value.Str(text)
			}
		}
		parts.Items = append(parts.Items, value.MapOf(part))
	}
	outputs := value.Fields{
		"rendered": value.Str(doc.Text), "rendered_base64": value.Str(blob.Base64(stored)), "parts": parts,
		"preview": value.Str(yaml.Write(r.Set.Preview())), "effective_kubelet_config": r.Kubelet.Effective(),
		"size_bytes": value.Int(len(stored)), "sha256": value.Str(fmt.Sprintf("%x", sha256.Sum256([]byte(stored)))),
	}
	for name, v := range doc.Outputs {
		outputs[name] = v
	}
	return outputs
}

func (r *run) checkSize(doc target.Document, size int, given value.Value, verb string) {
	limit, ok := given.Or(value.Int(r.target.SizeLimit)).Int64()
	switch at := problem.At("size_limit"); {
	case !ok || limit == 0:
	case int64(size) > limit:
		r.Problems.Add(problem.SizeLimit, at, "The user data %s %d bytes, and the limit is %d. The largest pieces, uncompressed: %s. %s", verb, size, limit, r.largest(doc), r.sizeAdvice())
	case given.IsNull() && r.Mode != node.Self && int64(size) > limit-headroom:
		r.Problems.Add(problem.SizeHeadroom, at, "The user data %s %d bytes. With the cluster details, which take about %d more, it may pass EC2's limit of %d.", verb, size, headroom, limit)
	}
}

func (r *run) sizeAdvice() string {
	if r.target.Support[r.Mode].Lookup("gzip").Code == nil && !r.Config.Get("gzip").IsTrue() {
		return "Set gzip = true, or fetch large files at boot."
	}
	return "Fetch large files at boot, or put them in the image."
}

func (r *run) largest(doc target.Document) string {
	type piece struct {
		name string
		size int
	}
	var pieces []piece
	for i, p := range doc.Parts {
		pieces = append(pieces, piece{fmt.Sprintf("part %d, %s", i+1, cmp.Or(p.Filename, p.Type)), len(p.Body)})
	}
	for _, e := range r.Set.Under() {
		if size := len(e.Value.Text) + len(e.Value.Get("content").Text); size > 0 {
			pieces = append(pieces, piece{e.Name.String(), size})
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return b.size - a.size })
	var names []string
	for _, p := range pieces[:min(len(pieces), 5)] {
		names = append(names, fmt.Sprintf("%s (%d)", p.name, p.size))
	}
	return strings.Join(names, "; ")
}

// partialOutputs has what is certain while some inputs are unknown.
func (r *run) partialOutputs() value.Fields {
	outputs := value.Fields{}
	for _, a := range Schema().Attrs {
		if a.Output {
			outputs[a.Name] = value.UnknownValue
		}
	}
	config := r.Config.Value
	for _, name := range []string{"target", "kubernetes_version", "bootstrapped_by", "existing_user_data", "overrides", "ignore_checks"} {
		if config.Get(name).HasUnknown() {
			return outputs
		}
	}
	if !config.Get("kubelet").HasUnknown() && !config.Get("taint").HasUnknown() && !config.Get("ports").HasUnknown() && !config.Get("kubeadm").HasUnknown() {
		outputs["effective_kubelet_config"] = r.Kubelet.Effective()
	}
	// The unknown values are tried at their least and their most. Nothing of either run is shown.
	least := check(r.least())
	doc, stored := least.render()
	if !config.Get("gzip").IsUnknown() {
		least.Problems = r.Problems
		least.checkSize(doc, len(stored), config.Get("size_limit"), "will be at least")
	}
	if count := len(doc.Parts); r.hasFixedParts(count) {
		part := value.MapOf(value.Fields{"content_type": value.UnknownValue, "filename": value.UnknownValue, "merge_type": value.UnknownValue, "content": value.UnknownValue})
		outputs["parts"] = value.ListOf(slices.Repeat([]value.Value{part}, count)...)
	}
	return outputs
}

// hasFixedParts reports whether every way in which the unknown values can turn out gives count parts.
func (r *run) hasFixedParts(count int) bool {
	for name, v := range r.Config.Fields {
		// Against existing data, an unknown value may agree and add nothing, or replace a script.
		if v.HasUnknown() && r.HasExisting && name != node.Cluster {
			return false
		}
	}
	scripts := r.Config.Get("script")
	if scripts.IsUnknown() || slices.ContainsFunc(scripts.Items, func(s value.Value) bool { return s.Get("phase").IsUnknown() }) {
		return false
	}
	most := Schema().Most(r.Config.Value).Clone()
	if slices.ContainsFunc([]string{"extra_config", "defaults", "flags"}, func(name string) bool { return r.Config.Get("kubelet", name).HasUnknown() }) {
		most.Put(value.Int(41), "kubelet", "node_lease_duration_seconds") // it has no flag, so it needs a config file
	}
	doc, _ := check(most).render()
	return len(doc.Parts) == count
}

// least is the configuration with as little as its unknown values can be. An EKS node that starts
// itself will have a cluster name, however little else is known.
func (r *run) least() value.Value {
	config := Schema().Least(r.Config.Value).Clone()
	if r.Mode == node.Self && !r.HasExisting && r.Config.Get(node.Cluster, "name").IsUnknown() {
		config.Put(value.Str("a"), node.Cluster, "name")
	}
	return config
}
