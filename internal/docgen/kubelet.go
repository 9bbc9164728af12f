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

func allImages() (images []image) {
	for _, t := range userdata.Targets() {
		images = append(images, image{t.Block.Name, t.KubeletDefaults, t.Support[node.Self]})
	}
	return append(images, image{"usernetes_bundle", usernetes.KubeletDefaults, target.Linux})
}

// kubeletFacts has each field's choices, defaults and feature gate, by its dotted name.
func kubeletFacts() map[string][]string {
	facts, images := map[string][]string{}, allImages()
	for _, f := range kubelet.Root.Leaves() {
		var takes []string
		if choices := overVersions(f, f.Takes); choices != "" {
			takes = []string{"Takes: " + choices}
		}
		facts[f.Name.String()] = slices.Concat(takes, defaults(f, images), gateNeeded(f))
	}
	return facts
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

// defaults gives the commonest default, and then the images that have another.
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
	slices.SortStableFunc(texts, func(a, b string) int { return len(names[b]) - len(names[a]) })
	for n, text := range texts {
		if n == 0 {
			texts[n] = "Default: " + text
		} else {
			texts[n] = "Default on " + problem.Spans("and", names[text]...) + ": " + text
		}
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
