package bottlerocket

import (
	"regexp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var outsideEKSSubset = regexp.MustCompile(`(?m)^\s*\[+\s*(["']settings["']|settings[^\]\n]*["'])|\\"`)

var tomlFormat = &recognize.Format{Name: "TOML", Is: regexp.MustCompile(`(?m)^\s*\[*settings[.\]]`).MatchString, IsLoose: true}

func (b *builder) ReadExisting(text string, at *problem.Path) {
	doc, err := toml.Parse(text, 1)
	if whole, isFragment := b.asFragment(text); isFragment {
		doc, err, b.fragment = whole, nil, text
	}
	root := value.Cursor{Value: doc, Path: at}
	format := b.Formats.Find(text)
	isOtherFormat := format != nil && format != tomlFormat
	if doc.Get("settings").IsNull() && isOtherFormat {
		err = &problem.Syntax{Line: 1, Message: "This is " + b.Formats.Describe(format) + ". Bottlerocket takes only TOML"}
	}
	if err != nil {
		b.Problems.AddSyntax(at, err)
		b.Set.AddUnreadable()
		return
	}
	for key, c := range root.Attrs() {
		if key != "settings" {
			b.Problems.Add(problem.KeyUnknown, c.At(), "Bottlerocket ignores everything outside the settings table. Did you mean settings.%s?", problem.Clip(key))
		}
	}
	settings := root.Attr("settings")
	if settings.Is(value.Map, b.Problems) {
		settings.Value = withMirrorList(settings)
		b.existing, b.existingAt = settings.Clone(), settings.Path
		b.readTree(settings, setting.Existing, false)
	}
	b.findFormatFault(text, root)
}

// Any TOML can be a fragment, so that does not tell the target.
func (b *builder) Found() target.Found {
	return target.Found{IsOwn: b.existingAt != nil && b.fragment == ""}
}

// asFragment reads the module's bootstrap_extra_args as its template places it. A whole document cannot stand there.
func (b *builder) asFragment(text string) (doc value.Value, is bool) {
	if b.Mode != node.Module || strings.HasPrefix(text, blob.BOM) {
		return doc, false
	}
	doc, err := toml.Parse("[settings.kubernetes]\n"+text, 0)
	kubernetes := doc.Get("settings", "kubernetes")
	if kubernetes.IsEmpty() {
		delete(doc.Get("settings").Fields, "kubernetes")
	}
	return doc, err == nil && kubernetes.Get("settings").IsNull() && !doc.Get("settings").IsEmpty()
}

// findFormatFault looks for what the party in bootstrapped_by cannot parse, and rendering again would fix.
func (b *builder) findFormatFault(text string, root value.Cursor) {
	refuse := func(where *problem.Path, why string) { b.unrepairedFault = &problem.Problem{Path: where, Detail: why} }
	outside := outsideEKSSubset.FindStringIndex(text)
	if outside != nil && b.Mode == node.EKS {
		refuse(root.Path.Line(1+strings.Count(text[:outside[1]-1], "\n")), "EKS's TOML parser refuses quoted keys in a table's header, and escaped quotes in a value. Rewrite this line.")
	}
	for _, key := range []string{"image-gc-high-threshold-percent", "image-gc-low-threshold-percent"} {
		c := root.Attr("settings", "kubernetes", key)
		if c.Kind == value.Number && b.Mode == node.Karpenter {
			refuse(c.At(), "Karpenter decodes this key only as a string. Put the number in quotes.")
			b.existing.Put(c.Convert(value.String), "kubernetes", key)
		}
	}
	if fault := toml.FaultIn10(text, 1, false); fault != nil {
		refuse(root.Path.Line(fault.Line), "Bottlerocket reads TOML 1.0, and would not boot. "+fault.Message+".")
	}
	if strings.HasPrefix(text, blob.BOM) {
		refuse(root.Path.Line(1), "The data starts with a byte order mark (BOM), which TOML parsers may refuse. Remove it.")
	}
}
