package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Modules is the domain of the kernel modules that are loaded now and on every boot.
const Modules = "kernel_modules"

// The length is MODULE_NAME_LEN on 64 bits (Linux, include/linux/moduleparam.h).
var moduleName = regexp.MustCompile(`^\w[\w-]{0,54}$`)

// sameModule is a name as the kernel has it.
func sameModule(name string) string { return strings.ReplaceAll(name, "-", "_") }

// ModuleNames yields the items of kernel_modules that are names, and reports the others. key is where unknown ones would go.
func (n *Node) ModuleNames(key ...string) (names []value.Cursor) {
	list := n.Config.Attr(Modules)
	if list.HasUnknown() {
		n.Set.AddUnknown(key...)
	}
	for c := range list.Each() {
		switch {
		case !c.IsKnown():
		case !moduleName.MatchString(c.Text):
			n.Problems.Add(problem.ValueUnusable, c.At(), "%s is not a module's name, such as ip_vs. Leave out a folder and .ko; options go in a file in /etc/modprobe.d.", c.Show())
		default:
			n.checkRemoved(removedModules, sameModule(c.Text), c.At(), c.Path)
			names = append(names, c)
		}
	}
	return names
}

func (n *Node) readModules() {
	lasting := n.lastingModules()
	for _, c := range n.ModuleNames(Modules) {
		name, loaded := sameModule(c.Text), c.With(value.Boolean(true))
		n.Input(loaded, setting.Plain, Modules, name)
		if at := n.probed[name]; at != nil && slices.Contains(lasting, name) {
			n.Existing(value.Cursor{Value: loaded.Value, Path: at}, c.Path, setting.Plain, Modules, name)
		}
	}
}

// lastingModules lists those that the existing data has later boots load.
func (n *Node) lastingModules() (names []string) {
	for _, w := range n.Written {
		if path.Dir(w.Path) == path.Dir(n.Image.ModulesFile) && path.Ext(w.Path) == ".conf" {
			for line := range strings.Lines(w.Content) {
				names = append(names, sameModule(strings.TrimSpace(line)))
			}
		}
	}
	return names
}

func (n *Node) noteModprobe(c shell.Call, at *problem.Path) {
	if args := c.Args(); c.Program() == "modprobe" && len(args) == 1 && !c.Conditional {
		if n.probed == nil {
			n.probed = map[string]*problem.Path{}
		}
		n.probed[sameModule(args[0])] = c.Origin(at)
	}
}
