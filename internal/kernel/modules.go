package kernel

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Modules is the domain of the kernel modules that are loaded now and on every boot.
const Modules = "kernel_modules"

// The length is MODULE_NAME_LEN on 64 bits (Linux, include/linux/moduleparam.h).
var moduleName = regexp.MustCompile(`^\w[\w-]{0,54}$`)

// sameModule is a name as the kernel has it.
func sameModule(name string) string { return strings.ReplaceAll(name, "-", "_") }

// ModuleNames yields the items of kernel_modules that are names, and reports the others. key is where unknown ones would go.
func ModuleNames(n *node.Node, key ...string) (names []value.Cursor) {
	list := n.Config.Attr(Modules)
	if list.HasUnknown() {
		n.Set.AddUnknown(key...)
	}
	for c := range list.Each() {
		if !c.IsKnown() {
			continue
		}
		if !moduleName.MatchString(c.Text) {
			n.Problems.Add(problem.ValueUnusable, c.At(), "%s is not a module's name, such as ip_vs. Leave out a folder and .ko; options go in a file in /etc/modprobe.d.", c.Show())
			continue
		}
		checkRemoved(n, removedModules, sameModule(c.Text), c.At(), c.Path)
		names = append(names, c)
	}
	return names
}

// ReadModules reads kernel_modules. The existing data has one already if it loads it now and on later boots.
func ReadModules(n *node.Node) {
	if n.Config.Get(Modules).IsNull() {
		return
	}
	probed := probedModules(n)
	lasting := lastingModules(n)
	for _, c := range ModuleNames(n, Modules) {
		name, loaded := sameModule(c.Text), c.With(value.Boolean(true))
		n.Input(loaded, setting.Plain, Modules, name)
		if at := probed[name]; at != nil && slices.Contains(lasting, name) {
			n.Existing(value.Cursor{Value: loaded.Value, Path: at}, c.Path, setting.Plain, Modules, name)
		}
	}
}

// lastingModules lists those that the existing data has later boots load.
func lastingModules(n *node.Node) (names []string) {
	for _, w := range n.Timeline.Writes {
		if path.Dir(w.Path) == path.Dir(n.Image.ModulesFile) && path.Ext(w.Path) == ".conf" {
			for line := range strings.Lines(w.Content) {
				names = append(names, sameModule(strings.TrimSpace(line)))
			}
		}
	}
	return names
}

// probedModules has the commands of the existing data that are certain to load a module.
func probedModules(n *node.Node) map[string]*problem.Path {
	probed := map[string]*problem.Path{}
	for _, c := range n.Timeline.Commands() {
		if c.Source == timeline.ExistingData && c.Program() == "modprobe" && len(c.Words) == 2 && !c.Conditional && !c.MayFail {
			probed[sameModule(c.Words[1].Text)] = c.At()
		}
	}
	return probed
}

// checkProbedModules holds the modules that the existing data loads to the rule of kernel_modules.
func checkProbedModules(n *node.Node) {
	probed := probedModules(n)
	for _, name := range slices.Sorted(maps.Keys(probed)) {
		if !n.Set.Has(setting.Input, setting.Key{Modules, name}) {
			checkRemoved(n, removedModules, name, probed[name], nil)
		}
	}
}
