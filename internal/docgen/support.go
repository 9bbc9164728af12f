package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
)

// limit is what the inputs of one row share.
type limit struct{ modes, result, why string }

// support lists what a target refuses or limits. The rows of a mode have only what differs from self.
func support(t target.Target) string {
	var limits []limit
	inputs := map[limit][]string{}
	names := inputNames(t, userdata.Schema(), "")
	for _, name := range names {
		for l, rule := range limitsOf(t, name) {
			if inputs[l] == nil {
				limits = append(limits, l)
			}
			inputs[l] = append(inputs[l], "`"+name+"`"+exception(rule))
		}
	}
	slices.SortFunc(limits, func(a, b limit) int {
		return cmp.Or(strings.Compare(a.modes, b.modes), strings.Compare(slices.Min(inputs[a]), slices.Min(inputs[b])))
	})
	table, lists := header("Mode", "Setting", "Result", "Why, and what to use instead"), []string{}
	for _, l := range limits {
		settings := slices.Sorted(slices.Values(inputs[l]))
		if l.modes != "" && coversKubelet(t, names, l) {
			settings = append(slices.DeleteFunc(settings, func(s string) bool { return strings.HasPrefix(s, "`kubelet.") }), "every other `kubelet` setting")
		}
		if len(settings) > mostInCell {
			title := fmt.Sprintf("%s list %d", t.Block.Name, len(lists)+1)
			lists = append(lists, "\n### "+title+"\n\n- "+strings.Join(settings, "\n- ")+"\n")
			settings = []string{fmt.Sprintf("[The %d settings of list %d](#%s)", len(settings), len(lists), strings.ReplaceAll(title, " ", "-"))}
		}
		table += row(cmp.Or(l.modes, "Any"), strings.Join(settings, ", "), l.result, l.why)
	}
	return table + strings.Join(lists, "")
}

const mostInCell = 20

// coversKubelet reports whether a row has every kubelet setting that the target takes at all.
func coversKubelet(t target.Target, names []string, l limit) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, inRow := limitsOf(t, name)[l]
		return strings.HasPrefix(name, "kubelet.") && !inRow && t.Support[node.Self].Lookup(name).Code == nil
	})
}

func limitsOf(t target.Target, name string) map[limit]target.Rule {
	modes, rules := map[limit][]string{}, map[limit]target.Rule{}
	self := describe(t.Support[node.Self].Lookup(name))
	for _, mode := range node.Modes {
		rule := t.Support[mode].Lookup(name)
		if l := describe(rule); t.Support[mode] != nil && l.result != "" && (mode == node.Self || l != self) {
			modes[l], rules[l] = append(modes[l], string(mode)), rule
		}
	}
	limits := map[limit]target.Rule{}
	for l, rule := range rules {
		if l != self {
			l.modes = problem.Spans("or", modes[l]...)
		}
		limits[l] = rule
	}
	return limits
}

func describe(r target.Rule) limit {
	// The setting's cell has the fixed value, so that such fields share a row.
	why := strings.Replace(r.Why, r.Fixed.JSON()+".", "that one value.", 1)
	switch {
	case r.Why == "":
		return limit{}
	case r.Code != nil && problem.IsAdvice(r.Code):
		return limit{result: "Warning", why: why}
	case r.Code == problem.Doubt{Code: problem.Displaced}:
		return limit{result: "Error, unless accepted", why: why}
	}
	return limit{result: "Error", why: why}
}

func exception(r target.Rule) string {
	switch {
	case r.Keys != nil:
		return " (the keys " + problem.Spans("and", r.Keys...) + ")"
	case r.Fixed.IsKnown():
		return " (only " + show(r.Fixed) + " passes)"
	case r.Only.IsKnown():
		return " (if " + show(r.Only) + ")"
	}
	return ""
}

// otherNames are inputs that only stand for others.
var otherNames = []string{"kubelet.extra_config", "kubelet.defaults", "kubelet.register_with_taints"}

// inputNames has a block's name in place of its inputs if they all have its limits. It leaves out other targets' blocks.
func inputNames(t target.Target, b schema.Block, prefix string) (names []string) {
	for _, a := range b.Attrs {
		if !a.Output && !userdata.IsControl(prefix+a.Name) {
			names = append(names, prefix+a.Name)
		}
	}
	for _, child := range b.Blocks {
		name := prefix + child.Name
		inside := inputNames(t, child, name+".")
		isForeign := name != t.Block.Name && slices.ContainsFunc(userdata.Targets(), func(o target.Target) bool { return o.Block.Name == name })
		differs := func(input string) bool { return !maps.EqualFunc(limitsOf(t, input), limitsOf(t, name), sameException) }
		if isForeign {
			continue
		}
		if slices.ContainsFunc(inside, differs) {
			names = append(names, inside...)
		} else {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(otherNames, name) })
}

func sameException(a, b target.Rule) bool { return exception(a) == exception(b) }
