package ignition

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// CheckTakesMore has nothing to report, since a drop-in can make any unit wait.
func (d *Document) CheckTakesMore([]timeline.Call) {}

// CheckPlan reports the files of any source that would not be there once the node has booted.
func (d *Document) CheckPlan(plan *work.Plan) {
	d.checkExisting()
	d.checkScripts()
	if plan == nil {
		if d.hasMark {
			d.n.Problems.Add(problem.ExistingFormat, d.at.Line(1), "The data starts with a byte order mark (BOM), which Ignition refuses. Remove that.")
		}
		return
	}
	d.checkLaterRuns(plan)
	reported := map[string]bool{}
	for _, f := range plan.Files {
		at := problem.At(hostos.Input)
		if e := d.n.Set.Get(node.Files, f.Path); e != nil {
			at = e.At
		}
		code, why := d.faultOf(f)
		isMadeGood := code == problem.SettingLost && slices.Contains(plan.WrittenAgain, f)
		if why != "" && !isMadeGood && !reported[at.String()] {
			reported[at.String()] = true
			d.n.Problems.Add(code, at, "%s", why)
		}
	}
}

func (d *Document) checkExisting() {
	check := func(list string, entry types.Node) {
		if code, why := d.faultOfPlace(entry.Path); why != "" && code == problem.NodeBroken {
			d.n.Problems.Add(code, d.place(list, entry.Path), "%s", why)
		} else if why != "" && list == "files" {
			d.n.Problems.Add(problem.Lost, d.place(list, entry.Path), "%s", why)
		}
	}
	for _, f := range d.config.Storage.Files {
		check("files", f.Node)
	}
	for _, link := range d.config.Storage.Links {
		check("links", link.Node)
	}
	for _, dir := range d.config.Storage.Directories {
		if isImages := slices.Contains([]string{"/usr/local", "/usr/local/bin"}, dir.Path); !isImages {
			check("directories", dir.Node)
		}
	}
	d.checkExtensions()
	for _, u := range d.config.Systemd.Units {
		if service := strings.TrimSuffix(u.Name, ".service"); valueOf(u.Mask) && service == d.n.Image.Kubelet {
			d.n.Problems.Add(problem.NodeBroken, d.placeOfUnit(u.Name), "The node cannot start with %s masked. Remove that.", u.Name)
		} else if valueOf(u.Mask) && service == d.n.Image.Runtime && !d.n.Set.WaitsForApply() {
			d.n.Problems.Add(problem.Doubt{Code: problem.HostTrap}.With(problem.At(hostos.Input)), d.placeOfUnit(u.Name), "With %s masked the node has no runtime. Remove that, or name another's socket.", u.Name)
		}
	}
}

// checkExtensions reports a link that switches Flatcar's containerd off, where nothing takes its place.
func (d *Document) checkExtensions() {
	const own = "/etc/extensions/containerd-flatcar.raw"
	var isOff, hasOther bool
	for _, link := range d.config.Storage.Links {
		isOff = isOff || (link.Path == own && valueOf(link.Target) == "/dev/null")
		hasOther = hasOther || (link.Path != own && otherRuntime.MatchString(link.Path) && valueOf(link.Target) != "/dev/null")
	}
	for _, w := range d.n.Timeline.Writes {
		hasOther = hasOther || otherRuntime.MatchString(w.Path)
	}
	if isOff && !hasOther && d.n.Image.Runtime == "containerd" && !d.isPartlyRead && !d.n.Set.WaitsForApply() {
		d.n.Problems.Add(problem.Doubt{Code: problem.HostTrap}.With(problem.At(hostos.Input)), d.place("links", own), "This takes containerd away, and no extension brings another runtime. Remove it, or add one.")
	}
}

var otherRuntime = regexp.MustCompile(`(containerd|crio|docker)[^/]*\.raw$|/containerd\.service$`)

// checkLaterRuns reports a service that would undo a new setting, because it runs again in each boot or only after the node has joined.
func (d *Document) checkLaterRuns(plan *work.Plan) {
	var callers []string
	if plan.Entry != nil {
		callers = d.callers(plan.Entry.Start)
	}
	earlier := d.earlier(callers)
	for _, s := range d.services {
		if s.runsOnce() && slices.Contains(earlier, s.name) {
			continue
		}
		const why = "%s runs again in each boot, or after the node has joined, and undoes this. Change it there, or give it a condition such as ConditionFirstBoot=yes."
		for _, old := range slices.Concat(d.n.Set.From(setting.Existing, node.Files), d.n.Set.From(setting.Existing, kernel.Sysctls)) {
			if e := d.n.Set.Get(old.Key...); e != nil && e != old && e.IsPending() && s.has(old.At) {
				e.Report(d.n.Problems, problem.Overwritten, why, s.at)
			}
		}
		// Around a call, the config is edited at each start of containerd.
		first := d.n.FirstNew(containerd.Domain)
		replacesConfig := func(c timeline.Change) bool {
			return s.has(c.At) && (c.Replaces || (c.Command != nil && c.Command.Overwrites))
		}
		if first != nil && callers == nil && slices.ContainsFunc(d.n.Timeline.Changes(d.n.Image.RuntimeConfig), replacesConfig) {
			d.n.Problems.Add(problem.Overwritten, first, why, s.at)
		}
	}
}

// checkScripts reports the commands that write where nothing can.
func (d *Document) checkScripts() {
	host, t := d.n.Image.Immutable, d.n.Timeline
	for _, c := range t.ChangesWithPath() {
		if c.ByScript && host.IsReadOnly(c.Path) && t.MountedOver(path.Dir(c.Path)) == nil && !d.n.MayChangeMore() {
			d.n.Problems.Add(problem.Doubt{Code: problem.HostTrap}, c.At, "%s is read-only on %s, so this command fails. %s", c.Path, host.Title, writableAdvice)
		}
	}
}

const writableAdvice = "Use /opt/bin for a program, and /etc or /var for anything else."

func (d *Document) fileAt(name string) *types.File {
	for i, f := range d.config.Storage.Files {
		if f.Path == name {
			return &d.config.Storage.Files[i]
		}
	}
	return nil
}

// faultOf says why a file of the plan would not be as it is asked for, or is empty.
func (d *Document) faultOf(f hostos.File) (code *problem.Code, why string) {
	for _, link := range d.config.Storage.Links {
		if hostos.IsBelow(f.Path, link.Path) {
			return problem.Conflict, fmt.Sprintf("Ignition writes no file at or below a link of its config, and %s is one for %s. Remove one of them, or write to the link's target.", d.place("links", link.Path), f.Path)
		}
	}
	for _, dir := range d.config.Storage.Directories {
		if hostos.IsBelow(dir.Path, f.Path) {
			return problem.Conflict, fmt.Sprintf("%s needs %s to be a folder. Remove one of them.", d.place("directories", dir.Path), f.Path)
		}
	}
	for _, u := range d.config.Systemd.Units {
		if valueOf(u.Mask) && f.Path == d.unitPath(u.Name) {
			return problem.Conflict, fmt.Sprintf("%s masks this unit, which takes the file's place. Remove one of them.", d.placeOfUnit(u.Name))
		}
	}
	if old := d.fileAt(f.Path); old != nil && len(old.Append)+len(old.Contents.HTTPHeaders) > 0 {
		return problem.Conflict, fmt.Sprintf("Ignition would keep the append and httpHeaders of %s for %s. Remove that entry.", d.place("files", f.Path), f.Path)
	}
	if mode, _ := strconv.ParseInt(f.Mode, 8, 0); mode > int64(fs.ModePerm) {
		return problem.SettingLost, fmt.Sprintf("Ignition's spec %s drops the setuid, setgid and sticky bits of %s. Set them in a script.", specVersion, f.Path)
	}
	return d.faultOfPlace(f.Path)
}

// faultOfPlace is faultOf for what depends on the path alone. Ignition writes from the initramfs, with only the config's own file systems mounted.
func (d *Document) faultOfPlace(file string) (code *problem.Code, why string) {
	host, written := d.n.Image.Immutable, ""
	booted := d.mountAtBoot(host.Resolve(file))
	for _, system := range d.config.Storage.Filesystems {
		if dir := host.Resolve(valueOf(system.Path)); dir != "" && dir != "/" && hostos.IsBelow(host.Resolve(file), dir) {
			written = max(written, dir)
		}
	}
	isImagesMount := hostos.IsBelow(file, "/boot", "/oem", "/usr/share/oem")
	switch {
	case hostos.IsVolatile(file):
		return problem.SettingLost, fmt.Sprintf("The boot mounts a new file system over %s after Ignition has written it. Use /etc or /var, or write it in a script.", file)
	case written == "" && host.IsReadOnly(file):
		return problem.NodeBroken, fmt.Sprintf("%s is read-only on %s, so Ignition would stop the boot. %s", file, host.Title, writableAdvice)
	case d.isPartlyRead || isImagesMount || written == booted:
		return nil, ""
	case written < booted:
		return problem.SettingLost, fmt.Sprintf("A unit mounts %s over %s after Ignition has written it. Give that file system its path in storage.filesystems.", booted, file)
	}
	return problem.SettingLost, fmt.Sprintf("Ignition writes %s to the file system for %s, and no unit mounts that at boot. Set with_mount_unit in Butane.", file, written)
}

// mountAtBoot is the deepest folder above a file that a mount unit or fstab has, or empty.
func (d *Document) mountAtBoot(file string) (deepest string) {
	for _, dir := range d.mounts {
		if dir = d.n.Image.Immutable.Resolve(dir); hostos.IsBelow(file, dir) {
			deepest = max(deepest, dir)
		}
	}
	return deepest
}
