package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/usernetes"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// image is one kind of node whose defaults a page gives.
type image struct {
	name     string
	defaults func(kubelet.Version) kubelet.Values
	support  target.Support
}

var usernetesImage = []image{{defaults: usernetes.KubeletDefaults, support: target.Linux}}

func targetImages() (images []image) {
	for _, t := range userdata.Targets() {
		images = append(images, image{t.Block.Name, t.KubeletDefaults, t.Support[node.Self]})
	}
	return images
}

// kubeletEntries pairs each attribute's description with its whole entry.
func kubeletEntries(images []image) (pairs []string) {
	for _, f := range kubelet.Root.Leaves() {
		if f.Children != nil { // a block's line ends in a link
			continue
		}
		entry := f.Doc()
		if takes := overVersions(f, f.Takes); takes != "" {
			entry += "\n  - Takes: " + takes + "."
		}
		for _, fact := range slices.Concat(defaults(f, images), gateNeeded(f), refusals(f, images)) {
			entry += "\n  - " + fact + "."
		}
		pairs = append(pairs, f.Doc(), entry)
	}
	return pairs
}

func gateNeeded(f *kubelet.Field) []string {
	gate := f.GateNeeded(kubelet.Version{Minor: f.Since})
	if gate == "" {
		return nil
	}
	for minor := f.Since; minor <= kubelet.Newest; minor++ {
		if f.GateNeeded(kubelet.Version{Minor: minor}) == "" {
			return []string{fmt.Sprintf("Before 1.%d it needs the feature gate `%s`", minor, gate)}
		}
	}
	return []string{"It needs the feature gate `" + gate + "`"}
}

func refusals(f *kubelet.Field, images []image) (facts []string) {
	var refuse, pin []string
	for _, i := range images {
		switch rule := i.support.Lookup(f.Name.String()); {
		case rule.Fixed.IsKnown():
			pin = append(pin, i.name)
		case rule.Code != nil:
			refuse = append(refuse, i.name)
		}
	}
	if pin != nil {
		facts = append(facts, "Cannot be changed on "+problem.Spans("and", pin...))
	}
	if refuse != nil {
		facts = append(facts, "Refused on "+problem.Spans("and", refuse...))
	}
	return facts
}

// overVersions gives a fact for the field's first version, and then each change. A version with no fact is passed over.
func overVersions(f *kubelet.Field, fact func(kubelet.Version) string) string {
	var text, last string
	for minor := f.Since; minor <= kubelet.Newest; minor++ {
		now := fact(kubelet.Version{Minor: minor})
		if now == "" || now == last {
			continue
		}
		if last == "" {
			text = now
		} else {
			text = fmt.Sprintf("%s; from 1.%d, %s", text, minor, now)
		}
		last = now
	}
	return text
}

// defaults names the images only if they differ.
func defaults(f *kubelet.Field, images []image) []string {
	var texts []string
	names := map[string][]string{}
	for _, i := range images {
		text := i.defaultOf(f)
		if text != "" && names[text] == nil {
			texts = append(texts, text)
		}
		names[text] = append(names[text], i.name)
	}
	if len(texts) == 1 {
		return []string{"Default: " + texts[0]}
	}
	for n, text := range texts {
		texts[n] = "Default on " + problem.Spans("and", names[text]...) + ": " + text
	}
	return texts
}

func (i image) defaultOf(f *kubelet.Field) string {
	if rule := i.support.Lookup(f.Name.String()); rule.Code != nil && !rule.Fixed.IsKnown() { // the image has no such setting
		return ""
	}
	return overVersions(f, func(version kubelet.Version) string {
		own := i.defaults(version)
		if own == nil {
			return ""
		}
		v := f.DefaultOn(own, version)
		if f.Type == "bool" {
			v = v.Or(value.Boolean(false))
		}
		return show(v)
	})
}

func show(v value.Value) string {
	var parts []string
	switch {
	case v.IsUnknown():
		return "chosen by the node"
	case v.IsNull():
		return "unset"
	case v.Kind == value.Map && !v.IsEmpty():
		for _, key := range v.Keys() {
			if v.Fields[key].IsUnknown() {
				parts = append(parts, "`"+key+"` by the instance type")
			} else {
				parts = append(parts, "`"+key+" = "+v.Fields[key].Text+"`")
			}
		}
		return strings.Join(parts, ", ")
	case v.Kind == value.List && slices.ContainsFunc(v.Texts(), func(s string) bool { return strings.HasPrefix(s, "TLS_") }):
		return fmt.Sprintf("%d suites with AES-GCM or ChaCha20", len(v.Items))
	}
	return "`" + v.JSON() + "`"
}
