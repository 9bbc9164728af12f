package rancher

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// This file merges the variables, config.yaml, its drop-ins and the command line as the program does (pkg/configfilearg/parser.go).

// item is one value of a key, as text. It has shell.Computed where the node works it out.
type item struct {
	text string
	at   *problem.Path
	// isNumber marks a bare number in YAML, and isFlag an argument of the program's.
	isNumber, isFlag bool
}

// layerItems are those that one source gives, by key.
type layerItems map[string][]item

func (b *builder) readHeld() {
	lines := b.commandLines()
	flags, variables := sharedItems(lines), b.variableItems()
	b.configFile = b.configDir() + "/config.yaml"
	if named := slices.Concat(flags["config"], variables["config"]); named != nil {
		b.configFile = path.Clean(named[len(named)-1].text)
	}
	fromFiles := b.fileItems()
	for _, source := range []layerItems{variables, fromFiles} {
		for key, items := range source {
			b.held[key] = items
		}
	}
	for key, items := range flags {
		if allKeys()[key].repeats() {
			items = slices.Concat(fromFiles[key], items)
		}
		b.held[key] = items
	}
	b.reportReplaced(fromFiles, flags)
	for _, key := range slices.Sorted(maps.Keys(b.held)) {
		b.addKey(key, b.held[key], setting.Existing)
	}
	if b.FileMayWrite(b.configFile, b.configFile+".d/") {
		b.Kubelet.AddUnknown()
		b.Set.AddUnknown(containerd.Domain)
	}
	if b.FileMayWrite(b.configFile, b.configFile+".d/") || b.Set.WaitsForApply(node.Scripts) {
		b.Set.AddUnknown(b.key()...)
	}
}

// cannotRead notes a source that may set anything.
func (b *builder) cannotRead(at *problem.Path, what string) {
	b.Problems.Add(problem.ExistingComputed, at, "%s is worked out at boot, so conflicts and mistakes in it may not be found.", what)
	b.isPartlyRead = true
	b.Set.AddUnreadable(b.key()...)
}

// variableItems reads the service's variables. Those of the installer come last, since its unit names their file last.
func (b *builder) variableItems() layerItems {
	items := layerItems{}
	add := func(name, text string, at *problem.Path) {
		suffix, isOwn := strings.CutPrefix(name, b.variable(""))
		if key := variableKeys[suffix]; isOwn && text != "" && b.since(key, b.command) > 0 {
			items[key] = []item{{text: text, at: at}}
		}
	}
	service := b.Image.Kubelet
	for _, e := range b.Set.From(setting.Existing, unit.Environment, service) {
		add(e.Leaf(), e.Value.Text, e.At)
	}
	files := []string{"/etc/default/" + service, "/etc/sysconfig/" + service, b.Image.UnitDir + "/" + service + ".service.env"}
	if b.product == rke2 { // beside its units, wherever they are installed (RKE2, bundle/lib/systemd/system)
		for _, prefix := range []string{"/opt/rke2", "/usr", "/usr/local"} {
			files = append(files, prefix+"/lib/systemd/system/"+service+".env")
		}
	}
	for _, c := range b.unitFiles() {
		files = append(files, unit.Of(c).EnvironmentFiles()...)
		for _, assignment := range unit.Of(c).Variables() {
			name, text, _ := strings.Cut(assignment, "=")
			add(name, text, c.At)
		}
	}
	for _, c := range timeline.InOrder(b.Timeline.Changes(files...)) {
		if c.Command != nil {
			b.cannotRead(c.At, c.Path)
		}
		for _, assignment := range systemd.FileVariables(c.Content) {
			name, text, _ := strings.Cut(assignment, "=")
			add(name, text, c.At)
			b.addProxyVariable(name, text, c.At)
		}
	}
	callers := b.callsWithArgs()
	for _, c := range callers {
		for _, name := range slices.Sorted(maps.Keys(c.variables)) {
			text := c.variables[name]
			if slices.ContainsFunc(callers, func(other call) bool { return other.variables[name] != text }) {
				text = shell.Computed
			}
			add(name, text, c.At())
			b.addProxyVariable(name, text, c.At())
		}
		if c.Sourced != "" {
			b.cannotRead(c.At(), "The environment of this call")
		}
	}
	return items
}

// addProxyVariable brings into the merge a proxy that the service gets from outside its drop-ins.
func (b *builder) addProxyVariable(name, text string, at *problem.Path) {
	key := setting.Key{unit.Environment, b.Image.Kubelet, name}
	if unit.IsProxyVariable(name) && !shell.IsComputed(text) && !b.Set.Has(setting.Existing, key) {
		unit.AddVariable(b.Node, b.Image.Kubelet, name, value.Cursor{Value: value.Str(text), Path: at}, setting.Existing)
	}
}

// unitFiles are the changes to the service's unit and its drop-ins.
func (b *builder) unitFiles() []timeline.Change {
	service := b.Image.Kubelet
	return timeline.LastPerFile(b.Timeline.Changes(b.Image.UnitDir+"/"+service+".service", b.Image.DropInDir(service)+"/"))
}

func (b *builder) callsWithArgs() []call {
	return slices.DeleteFunc(slices.Concat(b.calls, b.blockCalls), func(c call) bool { return !c.hasArgs })
}

// fileItems merges config.yaml and its drop-ins.
func (b *builder) fileItems() layerItems {
	merged := layerItems{}
	if shell.IsComputed(b.configFile) {
		b.cannotRead(b.callsAt(), "The path of config.yaml")
		return merged
	}
	for _, name := range append([]string{b.configFile}, b.filesIn(b.configFile+".d", ".yaml", ".yml")...) {
		doc, isRead := b.readYAML(name, "")
		if !isRead {
			b.isPartlyRead = true
			b.Set.AddUnreadable(b.key()...)
		}
		for _, given := range keysByLine(doc) {
			key, appends := strings.CutSuffix(given, "+")
			c := doc.Attr(given)
			if key, isKnown := b.knownKey(key, c.At(), false); isKnown {
				items := b.itemsOf(key, c, false)
				if appends {
					items = slices.Concat(merged[key], items)
				} else {
					b.reportLost(key, merged[key], items, c.At())
				}
				merged[key] = items
			} else if b.since(key, noCommand) == 0 {
				b.addUnlisted(key, c, setting.Existing)
			}
		}
	}
	return merged
}

// callsAt is the place of the first call, or else the existing data.
func (b *builder) callsAt() *problem.Path {
	if calls := slices.Concat(b.calls, b.blockCalls); calls != nil {
		return calls[0].At()
	}
	return problem.At("existing_user_data")
}

func keysByLine(doc value.Cursor) []string {
	keys := slices.DeleteFunc(doc.Keys(), shell.IsComputed)
	return slices.SortedStableFunc(slices.Values(keys), func(x, y string) int { return cmp.Compare(doc.Get(x).Line, doc.Get(y).Line) })
}

// itemsOf turns a value into the texts of its flags. In an object of HCL's, null is no value.
func (b *builder) itemsOf(key string, c value.Cursor, isHCL bool) (items []item) {
	values := []value.Cursor{c}
	if c.Kind == value.List {
		values = slices.Collect(c.Each())
	}
	for _, v := range values {
		switch {
		case v.Kind == value.Map || v.Kind == value.List:
			b.Problems.Add(problem.ValueType, v.At(), `%s would get Go's spelling of %s for %s. Give a text, or a list of texts such as "name=value".`, b.title, v.Kind, key)
		case v.IsKnown() || (v.IsNull() && !isHCL):
			items = append(items, item{text: v.Text, at: v.At(), isNumber: v.Kind == value.Number && !isHCL})
		}
	}
	return items
}

// reportLost reports the first of some values that later ones take the place of.
func (b *builder) reportLost(key string, earlier, later []item, by *problem.Path) {
	for _, old := range earlier {
		isKept := slices.ContainsFunc(later, func(it item) bool { return it.text == old.text || shell.IsComputed(it.text+old.text) })
		if isKept {
			continue
		}
		fix := "Remove one of them."
		if allKeys()[key].hasItems() {
			fix = "Write the later key as " + key + "+ to add to it."
		}
		b.Problems.Add(problem.Shadowed, old.at, "%s replaces this value of %s. %s", by, key, fix)
		return
	}
}

func (b *builder) reportReplaced(fromFiles, flags layerItems) {
	for _, key := range slices.Sorted(maps.Keys(flags)) {
		if !allKeys()[key].repeats() {
			b.reportLost(key, fromFiles[key], flags[key], flags[key][0].at)
		}
	}
}
