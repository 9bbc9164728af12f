package cloudinit

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// This file has the ways in which a cloud-config keeps what the provider adds from the node.

// Additions says which of cloud-init's modules the new parts need.
type Additions struct{ Files, Scripts bool }

// CheckArrives reports what would keep the new parts from their work.
func (d *Document) CheckArrives(added Additions) {
	d.checkModules(added)
	d.checkStoppers(added)
	d.checkPackages()
	for _, c := range d.config["autoinstall"] { // canonical/subiquity, doc/explanation/cloudinit-autoinstall-interaction.rst
		if added.Files || added.Scripts {
			d.n.Problems.Add(problem.Conflict, c.At(), "Beside autoinstall, the user data acts on the installer and not on the machine that it installs. "+
				"Give this provider what is under autoinstall.user-data, and hand its output to the installed machine.")
		}
	}
	for _, p := range d.nullFiles {
		if added.Files && p.IsTemplate() {
			d.n.Problems.Add(problem.Conflict, p.At.Line(p.Line), "write_files may have no value in this template, and cloud-init would then drop the provider's files. Give it [], or leave the key out with its entries.")
		}
	}
}

// AddFiles adds a part that writes files. Under no_replace an earlier null would beat its list (cloudinit/mergers/m_dict.py).
func (o *Output) AddFiles(files []hostos.File, earlier ...string) {
	emptyList := func(keys []string, old value.Value) (value.Value, bool) {
		return value.ListOf(), slices.Equal(keys, []string{"write_files"}) && old.IsNull()
	}
	for _, p := range o.existing.nullFiles {
		o.Edit(p, func(body string) string { return asCloudConfig(yaml.Edit(body, emptyList)) })
	}
	o.Add(FilesPart(files, earlier...))
}

// The lists of modules, in the order of cloud-init's stages. One in user data takes the place of the image's (cloudinit/helpers.py, ConfigMerger).
const (
	initModules   = "cloud_init_modules"
	configModules = "cloud_config_modules"
	finalModules  = "cloud_final_modules"
)

func (d *Document) checkModules(added Additions) {
	hasOwnScript := slices.ContainsFunc(d.Parts, func(p *Part) bool { return p.kind == ShellScript }) || d.config["runcmd"] != nil
	d.requireModule("write_files", added.Files, d.config["write_files"] != nil, initModules, configModules)
	d.requireModule("scripts_user", added.Scripts, hasOwnScript, finalModules)
	isDeferred := func(item value.Value) bool { return isOn(item.Get("defer")) }
	hasDeferred := slices.ContainsFunc(d.config["write_files"], func(list value.Cursor) bool { return slices.ContainsFunc(list.Items, isDeferred) })
	d.requireModule("write_files_deferred", false, hasDeferred, finalModules, configModules)
	// Its script may have the bootstrap call, and the provider's lines in front of that.
	d.requireModule("runcmd", false, d.config["runcmd"] != nil, configModules, initModules)
}

// requireModule reports a list that leaves a module out. lists are those in which it would do its work, its usual one first.
func (d *Document) requireModule(module string, isForAdditions, isForExisting bool, lists ...string) {
	isNeeded := isForAdditions || isForExisting
	if !isNeeded || d.config[lists[0]] == nil || slices.ContainsFunc(lists, func(list string) bool { return d.lists(list, module) }) {
		return
	}
	d.n.Problems.Add(problem.ExistingFormat, d.config[lists[0]][0].At(), "%s takes the place of the image's list, and lacks %s, which this user data needs. Add it, or remove the list.", lists[0], module)
}

// lists follows form_module_name and _read_modules in cloudinit/config/modules.py.
func (d *Document) lists(key, module string) bool {
	isIt := func(item value.Value) bool {
		if len(item.Items) > 0 {
			item = item.Items[0]
		}
		name := strings.ReplaceAll(strings.TrimSpace(item.Get("name").Or(item).Text), "-", "_")
		return shell.IsComputed(name) || strings.TrimSuffix(strings.TrimPrefix(name, "cc_"), ".py") == module
	}
	return slices.ContainsFunc(d.config[key], func(list value.Cursor) bool { return isIt(list.Value) || slices.ContainsFunc(list.Items, isIt) })
}

// stopper is an entry of write_files that fails, or may. That ends the module, so no later file is written (cloudinit/config/cc_write_files.py).
type stopper struct {
	item      value.Cursor
	why       string
	isCertain bool
}

// systemAccounts are the users and groups that stock images come with, or that cloud-init takes for none.
var systemAccounts = strings.Fields("root daemon bin adm sys tty disk lp mail games users nobody nogroup wheel sudo syslog www-data systemd-journal systemd-network none -1")

// noteOwner looks for an account that the image may lack. Files are written before cloud-init makes any (config/cloud.cfg.tmpl).
func (d *Document) noteOwner(item value.Cursor) {
	for name := range strings.SplitSeq(item.Get("owner").Text, ":") {
		name = strings.TrimSpace(name)
		isThere := name == "" || slices.Contains(systemAccounts, strings.ToLower(name)) || name == d.ImageUser
		if isThere || shell.IsComputed(name) || d.makesEarly(name) {
			continue
		}
		why := "cloud-init writes files before it makes users and groups, so this fails unless the image has " + problem.Clip(name) + " already. Add defer: true."
		if strings.Trim(name, "0123456789") == "" {
			why = "cloud-init takes an owner only by name."
		}
		d.stoppers = append(d.stoppers, stopper{item: item, why: why})
		return
	}
}

// makesEarly reports whether a command so far, which is one of bootcmd or a boothook, makes a user or a group.
func (d *Document) makesEarly(account string) bool {
	return slices.ContainsFunc(d.n.Timeline.Commands(), func(c timeline.Command) bool {
		return slices.Contains([]string{"useradd", "adduser", "groupadd", "addgroup"}, c.Program()) && slices.Contains(c.Args(), account)
	})
}

func (d *Document) checkStoppers(added Additions) {
	for _, s := range d.stoppers {
		if isOn(s.item.Get("defer")) { // another module writes those
			continue
		}
		var check problem.Check = problem.ExistingFlaw
		switch {
		case added.Files && s.isCertain:
			check = problem.ExistingFormat
		case added.Files:
			check = problem.Doubt{Code: problem.ExistingFlaw}.With(problem.At("target"))
		}
		d.n.Problems.Add(check, s.item.At(), "No file after an entry that fails is written. %s", s.why)
	}
}

// checkPackages reports the packages that cloud-init fetches past the proxy block. On a host of the user's own, that
// reaches apt too. dnf has no way to except the hosts in no_proxy.
func (d *Document) checkPackages() {
	proxy, key := d.n.Config.Attr("proxy"), d.packagesKey()
	hasProxy := proxy.Get("http").IsKnown() || proxy.Get("https").IsKnown()
	showsRPM := slices.ContainsFunc([]string{"yum_repos", "rh_subscription", "zypper"}, func(key string) bool { return d.config[key] != nil })
	reachesIt := slices.Contains(d.n.Image.Proxied, hostos.AllServices) || (d.n.Image.IsUsersOwn && !showsRPM)
	if key == nil || !hasProxy || reachesIt || d.n.FirstNew(unit.Environment) == nil || d.n.MayChangeMore() || d.configuresPackages() {
		return
	}
	d.n.Problems.Add(problem.Doubt{Code: problem.ProxyBypass}.With(proxy.At()), key, "cloud-init runs the package manager for this without the proxy. "+
		"Install the packages in a before_runtime script, which has it, or give the package manager the proxy in its own config.")
}

// packagesKey is where the data has cloud-init run the package manager, or nil.
func (d *Document) packagesKey() *problem.Path {
	for _, key := range []string{"packages", "package_update", "package_upgrade"} {
		for _, c := range d.config[key] {
			if len(c.Items) > 0 || isOn(c.Value) {
				return c.At()
			}
		}
	}
	return nil
}

// configuresPackages reports whether the package manager is given a proxy or a mirror of its own before it runs.
func (d *Document) configuresPackages() bool {
	hasKey := slices.ContainsFunc(d.config["apt"], func(apt value.Cursor) bool {
		return slices.ContainsFunc([]string{"proxy", "http_proxy", "https_proxy", "conf", "primary"}, func(key string) bool { return apt.Get(key).IsKnown() })
	})
	isEarly := func(c timeline.Change) bool {
		return c.Source != timeline.ScriptBlock && c.Step <= d.n.Timeline.Start()
	}
	return hasKey || slices.ContainsFunc(d.n.Timeline.Changes("/etc/apt/apt.conf.d/", "/etc/apt/apt.conf", "/etc/dnf/dnf.conf", "/etc/yum.conf"), isEarly)
}
