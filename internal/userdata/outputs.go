package userdata

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// headroom is about what EKS, Karpenter or the module adds, most of it the cluster's CA.
const headroom = 2500

// document returns the document, and its bytes as a launch template holds them.
func (r *run) document() (doc target.Document, stored string) {
	doc = r.lowered.Render()
	gzip, unchanged := r.Config.Get("gzip"), r.Unchanged() && doc.Reshaped == ""
	if unchanged {
		doc = withText(doc, r.existing)
	}
	switch {
	case unchanged && blob.IsGzip(r.stored) && !gzip.IsFalse():
		return doc, r.stored
	case r.compresses() && doc.Text != "":
		return doc, blob.Gzip(doc.Text)
	}
	return doc, doc.Text
}

func (r *run) takesGzip() bool { return r.support().Lookup("gzip").Code == nil }

// compresses keeps data compressed that came so, since that is mostly done to fit a limit.
func (r *run) compresses() bool {
	cameCompressed := blob.IsGzip(r.stored) && r.takesGzip()
	return r.Config.Get("gzip").Or(value.Boolean(cameCompressed)).IsTrue()
}

// withText puts the existing data in place of its rendering, also in a part that is the whole document.
func withText(doc target.Document, existing string) target.Document {
	if len(doc.Parts) == 1 && doc.Parts[0].Body == doc.Text {
		whole := doc.Parts[0]
		whole.Verbatim = &mime.Verbatim{ContentType: whole.Type, Body: existing}
		doc.Parts = []mime.Part{whole}
	}
	doc.Text = existing
	return doc
}

func (r *run) Render() value.Fields {
	doc, stored := r.document()
	// Under route this is the document of the routed outputs. The fuller one may never be used, so its size is no fault.
	r.checkSize(doc, len(stored), "is", r.Config.Get("size_limit"), r.Problems)
	r.reportRewritten(doc)
	outputs := r.outputsOf(doc, stored)
	routed := r.routed.Outputs(outputs)
	if why := r.whyNoNodeGroup(); why != "" {
		routed[route.NodeGroupOutput.Name] = value.Str(why)
	}
	if full := r.withAllCarried(); full != r {
		outputs = full.outputsOf(full.document())
	}
	if _, has := r.lowered.(target.WithHostScript); has {
		outputs[target.HostScript.Name] = value.Str(r.hostScript())
	}
	outputs["effective_kubelet_config"] = r.kubelet.Effective()
	maps.Copy(outputs, routed)
	outputs["preview"] = value.Str(yaml.Write(r.Set.Preview()) + r.digestLine(outputs))
	return outputs
}

// reportRewritten says so if data to which nothing is added comes back with other bytes. The module takes parts and
// fragments, which stay as they are.
func (r *run) reportRewritten(doc target.Document) {
	goesToModule := r.Mode == node.Module || (r.Mode == node.EKS && r.Routes())
	if r.Unchanged() && doc.Reshaped != "" && doc.Text != r.existing && !goesToModule {
		r.Problems.Add(problem.ExistingRewritten, problem.At("existing_user_data"), "Nothing is added to this data, but rendered has other bytes, because %s.", doc.Reshaped)
	}
}

// outputsOf gives the outputs that are forms of one document.
func (r *run) outputsOf(doc target.Document, stored string) value.Fields {
	outputs := value.Fields{
		"rendered": value.Str(doc.Text), "rendered_base64": value.Str(blob.Base64(stored)), "parts": r.partsOf(doc),
		"size_bytes": value.Int(len(stored)), "sha256": value.Str(fmt.Sprintf("%x", sha256.Sum256([]byte(stored)))),
	}
	maps.Copy(outputs, doc.Outputs)
	return outputs
}

// DigestLine starts the last line of a preview.
const DigestLine = "# digest of the outputs: "

// digestLine makes the preview change with whatever it masks or leaves out. It is a comment, so that the YAML has only settings.
func (r *run) digestLine(outputs value.Fields) string {
	delivered := maps.Clone(outputs)
	for _, name := range []string{"rendered", "rendered_base64", "parts"} { // sha256 stands for them
		delete(delivered, name)
	}
	if !r.Routes() { // then these only repeat the document
		delete(delivered, route.KarpenterOutput.Name)
		delete(delivered, route.NodeGroupOutput.Name)
	}
	sum := sha256.Sum256([]byte(value.MapOf(delivered).JSON()))
	return fmt.Sprintf("%s%x\n", DigestLine, sum[:8])
}

func (r *run) partsOf(doc target.Document) value.Value {
	spell := cloudinit.Portable
	// terraform-aws-eks builds the user data anew from the parts, and any other byte would replace the group's nodes.
	if goesToModule := r.Mode == node.EKS || r.Mode == node.Module; goesToModule && r.Unchanged() {
		spell = cloudinit.AsGiven
	}
	parts := value.ListOf()
	for _, p := range doc.Parts {
		p = spell(p)
		part := value.Fields{"content_type": value.Str(p.Type), "content": value.Str(p.Body)}
		for name, text := range map[string]string{"filename": p.Filename, "merge_type": p.MergeType} {
			if text != "" {
				part[name] = value.Str(text)
			}
		}
		parts.Items = append(parts.Items, value.MapOf(part))
	}
	return parts
}

func (r *run) checkSize(doc target.Document, size int, verb string, given value.Value, problems *problem.List) {
	limit, ok := given.Or(value.Int(r.target.SizeLimit)).Int64()
	if !ok || limit == 0 {
		return
	}
	switch at := problem.At("size_limit"); {
	case int64(size) > limit:
		problems.Add(problem.SizeLimit, at, "The user data %s %d bytes, and the limit is %d. The largest pieces, uncompressed: %s. %s", verb, size, limit, r.largest(doc), r.sizeAdvice())
	case given.IsNull() && r.Mode != node.Self && int64(size) > limit-headroom:
		var check problem.Check = problem.Doubt{Code: problem.SizeHeadroom}
		if !r.Adds() {
			check = problem.SizeHeadroom
		}
		problems.Add(check, at, "The user data %s %d bytes. With the cluster details, which take about %d more, it may pass EC2's limit of %d, and then no node launches. Fetch large files at boot, or set size_limit to the room that is left.", verb, size, headroom, limit)
	}
}

func (r *run) sizeAdvice() string {
	if r.takesGzip() && !r.compresses() {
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
