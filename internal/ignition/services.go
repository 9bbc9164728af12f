package ignition

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// ownPrefix starts the names of the provider's units.
const ownPrefix = "nodeconfig-"

// service is a unit that the existing data has or starts, with its drop-ins.
type service struct {
	name string
	at   *problem.Path
	unit systemd.Unit
	// isImages is true if the data has no more than drop-ins for it.
	isImages bool
	// script is its commands, once they have been read.
	script timeline.Script
}

// named lists the units that some keys of its first section name.
func (s *service) named(keys ...string) (names []string) {
	for _, key := range keys {
		names = append(names, strings.Fields(strings.Join(s.unit.Values("Unit", key), " "))...)
	}
	return names
}

var pulling = []string{"BindsTo", "Requires", "Upholds", "Wants"}

// findUnits joins each unit's file and its drop-ins, whichever part of the config has them.
func (d *Document) findUnits() map[string]*service {
	units, texts := map[string]*service{}, map[string]string{}
	writes := slices.SortedStableFunc(slices.Values(d.n.Timeline.Writes), func(a, b timeline.Write) int { return strings.Compare(a.Path, b.Path) })
	for _, w := range writes {
		rest, isUnit := strings.CutPrefix(w.Path, d.unitPath(""))
		name, _, isDropIn := strings.Cut(rest, ".d/")
		if !isUnit || strings.HasPrefix(name, ownPrefix) {
			continue
		}
		texts[name] += w.Content + "\n"
		units[name] = cmp.Or(units[name], &service{name: name, at: w.In, isImages: isDropIn})
	}
	for name, s := range units {
		s.unit, _ = systemd.ParseUnit(texts[name]) // the validator has judged the units, and the rules judge the drop-ins
	}
	return units
}

// findEnabled gives where the data enables each unit.
func (d *Document) findEnabled() map[string]*problem.Path {
	enabled := map[string]*problem.Path{}
	for _, link := range d.config.Storage.Links {
		if isWanted, _ := path.Match(d.unitPath("*.wants/*"), link.Path); isWanted {
			enabled[path.Base(link.Path)] = d.place("links", link.Path)
		}
	}
	for _, u := range d.config.Systemd.Units {
		if valueOf(u.Enabled) && !valueOf(u.Mask) && !strings.HasPrefix(u.Name, ownPrefix) {
			enabled[u.Name] = d.placeOfUnit(u.Name)
		}
	}
	return enabled
}

// findRunning lists the enabled units and those that they pull in, each after those that it waits for.
func (d *Document) findRunning(units map[string]*service) (ordered []*service) {
	enabled := d.findEnabled()
	names := slices.Sorted(maps.Keys(enabled))
	for i := 0; i < len(names); i++ {
		s := cmp.Or(units[names[i]], &service{name: names[i], at: enabled[names[i]], isImages: true})
		units[s.name] = s
		for _, pulled := range s.named(pulling...) {
			if units[pulled] != nil && !slices.Contains(names, pulled) {
				names = append(names, pulled)
			}
		}
	}
	waitsFor := map[string][]string{}
	for _, name := range names {
		waitsFor[name] = append(waitsFor[name], units[name].named("After")...)
		for _, later := range units[name].named("Before") {
			waitsFor[later] = append(waitsFor[later], name)
		}
	}
	isLeft := map[string]bool{}
	for _, name := range names {
		isLeft[name] = true
	}
	var visit func(name string)
	visit = func(name string) {
		if !isLeft[name] {
			return
		}
		isLeft[name] = false
		for _, earlier := range waitsFor[name] {
			visit(earlier)
		}
		ordered = append(ordered, units[name])
	}
	for _, name := range names {
		visit(name)
	}
	return ordered
}

// readServices adds each service's commands to the timeline, as a script that cannot be edited.
func (d *Document) readServices() {
	units := d.findUnits()
	running := d.findRunning(units)
	for _, name := range slices.Sorted(maps.Keys(units)) {
		if s := units[name]; !slices.Contains(running, s) && !d.isDaemon(s) && s.unit.Script() != "" { // a timer or a command may start it
			d.n.Timeline.AddUnread(s.unit.Script(), s.at)
		}
	}
	for _, s := range running {
		text := s.unit.Script()
		if s.isImages {
			text += "systemctl start " + shell.Quote(s.name) + "\n"
		}
		if path.Ext(s.name) != ".service" || d.isDaemon(s) || text == "" {
			continue
		}
		d.n.Timeline.RunShell(timeline.Script{At: s.at.In("its commands"), Text: text, Line: 1})
		s.script = d.n.Timeline.Scripts[len(d.n.Timeline.Scripts)-1]
		d.services = append(d.services, s)
	}
}

// isDaemon picks the units of a kubelet and a runtime that run by themselves, which the rules read as files.
func (d *Document) isDaemon(s *service) bool {
	image := d.n.Image
	return image.RunsOnlyRuntime(image.Runtime) && (s.name == image.Runtime+".service" || s.name == image.Kubelet+".service")
}

// needsCluster reports whether a service may wait for the node to join, so that the runner must not wait for it.
func (d *Document) needsCluster(s *service, others []string) bool {
	isOfNode := func(name string) bool {
		return name == d.n.Image.Kubelet+".service" || strings.HasPrefix(name, ownPrefix) || slices.Contains(others, name)
	}
	needsIt := func(c shell.Call) bool {
		line := strings.Join(append([]string{c.Words[0].Text}, c.Args()...), " ")
		fetches := slices.Contains([]string{"chmod", "curl", "install", "ln", "mv", "wget"}, c.Program())
		mayWaitForIt := c.Program() == "sleep" && c.Conditional
		return mayWaitForIt || clusterPaths.MatchString(line) || (!fetches && clusterClients.MatchString(line))
	}
	return slices.ContainsFunc(s.named("After"), isOfNode) || clusterPaths.MatchString(s.script.Text) || slices.ContainsFunc(s.script.Calls, needsIt)
}

var (
	clusterClients = regexp.MustCompile(`(^|[ /])(kubectl|helm|cilium)( |$)`)
	clusterPaths   = regexp.MustCompile(`/((admin|kubelet)\.conf|(k3s|rke2)\.yaml|node-token|healthz|livez|readyz)\b`)
)

// runsOnce reports whether a service has a condition, as one does that is meant only for the first boot.
func (s *service) runsOnce() bool {
	isCondition := func(line systemd.Line) bool { return strings.HasPrefix(line.Key, "Condition") }
	return slices.ContainsFunc(s.unit.Lines("Unit"), isCondition) || len(s.unit.Values(systemd.Service, "ExecCondition")) > 0
}

// has reports whether a place is among a service's commands.
func (s *service) has(at *problem.Path) bool {
	return strings.HasPrefix(at.String(), s.at.String()+" (")
}

// preceding lists the services that the callers wait for, and that wait for none of those.
func (d *Document) preceding(callers []string) (names []string) {
	var awaited []string
	for _, s := range d.services {
		if slices.Contains(callers, s.name) {
			awaited = append(awaited, s.named("After")...)
		}
	}
	for _, s := range d.services {
		if slices.Contains(callers, s.name) {
			break
		}
		isBeforeCaller := slices.ContainsFunc(s.named("Before"), func(name string) bool { return slices.Contains(callers, name) })
		if isBeforeCaller || slices.Contains(awaited, s.name) {
			names = append(names, s.name)
		}
	}
	return names
}

// callers lists the services that make the existing data's own call, or that may.
func (d *Document) callers(start work.Start) (names []string) {
	isHidden := start.HasHiddenCall
	for _, c := range start.Calls {
		i := slices.IndexFunc(d.services, func(s *service) bool { return s.script.At == c.Script.At })
		if isHidden = isHidden || i < 0; i >= 0 {
			names = append(names, d.services[i].name)
		}
	}
	for _, s := range d.services {
		// The provider's steps need the network and restart the runtime, so nothing that comes before those can wait for them.
		isEarly := len(s.named("Before")) > 0 || len(s.named("DefaultDependencies")) > 0
		if isHidden && !isEarly && !s.isImages {
			names = append(names, s.name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// earlier lists the services that come before the runner.
func (d *Document) earlier(callers []string) (names []string) {
	var later []string
	for _, s := range d.services {
		switch {
		case slices.Contains(callers, s.name):
			names = append(names, s.name)
		case d.needsCluster(s, later):
			later = append(later, s.name)
		case !s.isImages:
			names = append(names, s.name)
		}
	}
	return names
}
