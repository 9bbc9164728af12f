package bottlerocket

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (l *lowered) Render() target.Document {
	var doc target.Document
	if !l.tree.IsEmpty() {
		whole := toml.Writer{BareHeaders: true}
		whole.Body(value.MapOf(value.Fields{"settings": l.tree}))
		doc.Text = whole.String()
	}
	if l.Mode != node.Module {
		return doc
	}
	if l.fragment != "" && l.Unchanged() {
		doc.Outputs = value.Fields{eks.Fragment.Name: value.Str(l.fragment)}
		return doc
	}
	// The module's template ends inside [settings.kubernetes].
	fragment, rest := toml.Writer{BareHeaders: true}, l.tree.Clone()
	fragment.Body(l.tree.Get("kubernetes"), "settings", "kubernetes")
	delete(rest.Fields, "kubernetes")
	if !rest.IsEmpty() {
		fragment.Body(value.MapOf(value.Fields{"settings": rest}))
	}
	doc.Outputs = value.Fields{eks.Fragment.Name: value.Str(fragment.String())}
	return doc
}

// Settings have no room for a mark, since any new byte would replace the nodes.
func wrote(text string) target.Authorship {
	tree, fault := toml.Parse(text, 1)
	if fault != nil || tree.Get("settings").IsNull() {
		return target.NotOurs
	}
	respelt := toml.Writer{BareHeaders: true}
	respelt.Body(tree)
	if respelt.String() == text {
		return target.MaybeOurs
	}
	return target.NotOurs
}
