// Package userdata is nodeconfig_userdata without Terraform: the list of targets, the schema, and
// what every target does alike in each phase.
package userdata

import (
	"slices"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/atboot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/al2"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/al2023"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/bottlerocket"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/rancher"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/talos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/windows"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Targets lists every target. Nothing else outside a target's own package names it.
var Targets = sync.OnceValue(func() []target.Target {
	return []target.Target{
		al2023.Target(),
		bottlerocket.Target(),
		al2.Target(),
		windows.Target(),
		kubeadm.Target(),
		rancher.K3s(),
		rancher.RKE2(),
		talos.Target(),
	}
})

var allTargets = sync.OnceValue(func() *catalog { return newCatalog(Targets()) })

// Schema describes the data source and the resource.
func Schema() schema.Block { return allTargets().schema }

// Build checks a configuration, in which any value may be unknown, and renders it if none is.
func Build(config value.Value) pipeline.Result { return allTargets().pipeline.Build(config) }

// catalog is all that follows from a list of targets.
type catalog struct {
	targets  []target.Target
	formats  *recognize.Catalog
	atBoot   atboot.Catalog
	schema   schema.Block
	pipeline pipeline.Type
}

func newCatalog(targets []target.Target) *catalog {
	c := &catalog{targets: targets, formats: &recognize.Catalog{}}
	for _, t := range targets {
		c.formats.Add(t.Title, t.Formats...)
		if len(t.AtBoot) > 0 {
			c.atBoot = append(c.atBoot, atboot.Block{Name: t.Block.Name, Inputs: t.AtBoot})
		}
	}
	c.schema = c.newSchema()
	c.pipeline = pipeline.Type{
		Schema:    func() schema.Block { return c.schema },
		Named:     true,
		Selectors: c.selectors(),
		Complete:  c.withTarget,
		Check:     func(config value.Cursor, problems *problem.List) pipeline.Checked { return c.check(config, problems) },
	}
	return c
}

// find returns the target with a name, or nil.
func (c *catalog) find(name string) *target.Target {
	for i := range c.targets {
		if c.targets[i].Block.Name == name {
			return &c.targets[i]
		}
	}
	return nil
}

func (c *catalog) selectors() []pipeline.Selector {
	var names []string
	var own []pipeline.Selector
	for _, t := range c.targets {
		names = append(names, t.Block.Name)
		for _, s := range t.Selectors {
			own = append(own, onlyOn(t.Block.Name, s))
		}
	}
	shared := []pipeline.Selector{c.targetSelector(names), c.modeSelector(), route.Selector, pipeline.Version, pipeline.ContainerdVersion, c.amiSelector(), c.osSelector()}
	return append(shared, own...)
}

// modeSelector tries only the modes that the target has. Any other is an error, and is then checked as self is.
func (c *catalog) modeSelector() pipeline.Selector {
	var modes []string
	for _, m := range node.Modes {
		modes = append(modes, string(m))
	}
	s := pipeline.OneOf([]string{"bootstrapped_by"}, modes...)
	s.Choices = func(config value.Value) []value.Value {
		support := c.find(config.Get("target").Text).Support
		return slices.DeleteFunc(value.Strings(modes...).Items, func(mode value.Value) bool { return support[node.Mode(mode.Text)] == nil })
	}
	return s
}

// osSelector is unset on the targets that refuse any value of it.
func (c *catalog) osSelector() pipeline.Selector {
	s := pipeline.OneOf([]string{hostos.Input}, hostos.Names...).OrNull()
	choices := s.Choices
	s.Choices = func(config value.Value) []value.Value {
		if !takesOS(*c.find(config.Get("target").Text)) {
			return []value.Value{{}}
		}
		return choices(config)
	}
	return s
}

func takesOS(t target.Target) bool { return t.Honours(node.Self, hostos.Input) }

// onlyOn leaves a target's own selector unset on the other targets, which refuse any value of it.
func onlyOn(name string, s pipeline.Selector) pipeline.Selector {
	choices := s.Choices
	s.Choices = func(config value.Value) []value.Value {
		if config.Get("target").Text != name {
			return []value.Value{{}}
		}
		return choices(config)
	}
	return s
}
