package main

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
)

// The words of a cell, which the guide on targets explains.
const (
	yes   = "yes"
	no    = "no"
	some  = "some"
	fixed = "fixed"
)

// support says which target takes which input. The inputs of one block that fare alike share a row.
func support() string {
	type group struct{ block, cells string }
	var groups []group
	members := map[group][]string{}
	for _, name := range slices.Sorted(slices.Values(inputNames(userdata.Schema(), ""))) {
		block, input, isNested := strings.Cut(name, ".")
		if !isNested {
			block, input = "", name
		}
		g := group{block, strings.Join(cells(name), " | ")}
		if members[g] == nil {
			groups = append(groups, g)
		}
		members[g] = append(members[g], "`"+input+"`")
	}
	slices.SortStableFunc(groups, func(a, b group) int { return strings.Compare(a.block, b.block) })
	titles := []string{"Input"}
	for _, t := range userdata.Targets() {
		titles = append(titles, "`"+t.Block.Name+"`")
	}
	table := header(titles...)
	for _, g := range groups {
		inputs := strings.Join(members[g], ", ")
		if g.block != "" {
			inputs = "**" + g.block + ":** " + inputs
		}
		table += row(inputs, g.cells)
	}
	return table
}

func cells(input string) (all []string) {
	for _, t := range userdata.Targets() {
		all = append(all, cell(t, input))
	}
	return all
}

// cell is what becomes of an input under self, or the modes that take it if others do not.
func cell(t target.Target, input string) string {
	var taking, refusing []string
	for _, mode := range node.Modes {
		if t.Support[mode] == nil {
			continue
		}
		if word := describe(t.Support[mode].Lookup(input)); word == yes || word == some {
			taking = append(taking, string(mode))
		} else {
			refusing = append(refusing, string(mode))
		}
	}
	if taking != nil && refusing != nil {
		return strings.Join(taking, ", ")
	}
	return describe(t.Support[node.Self].Lookup(input))
}

func describe(r target.Rule) string {
	isRefused := r.Code != nil && !problem.IsAdvice(r.Code)
	switch {
	case r.Only.IsKnown():
		return some
	case isRefused && r.Fixed.IsKnown():
		return fixed
	case isRefused:
		return no
	case r.Code == nil && r.Why != "":
		return some
	}
	return yes
}

// otherNames are inputs that only stand for others.
var otherNames = []string{"kubelet.extra_config", "kubelet.defaults", "kubelet.register_with_taints"}

// inputNames has a block's name in place of its inputs if they all fare as it does.
func inputNames(b schema.Block, prefix string) (names []string) {
	for _, a := range b.Attrs {
		if !a.Output && !userdata.IsControl(prefix+a.Name) {
			names = append(names, prefix+a.Name)
		}
	}
	for _, child := range b.Blocks {
		name := prefix + child.Name
		inside := inputNames(child, name+".")
		if slices.ContainsFunc(inside, func(input string) bool { return !slices.Equal(cells(input), cells(name)) }) {
			names = append(names, inside...)
		} else {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(otherNames, name) })
}
