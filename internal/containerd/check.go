package containerd

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Check judges the merged config. Call it after the kubelet's profile is set.
func (s *Settings) Check() {
	s.checkHostsFiles()
	s.checkDriver()
	if len(s.Set.Under(Domain)) == 0 && s.v3At == nil {
		return
	}
	s.checkVersions()
	s.checkRegistries()
	s.checkHandlers()
	if e := s.Set.Get(Domain, "debug", "level"); e != nil && e.Value.Text != "" {
		value.Cursor{Value: value.Str(strings.ToLower(e.Value.Text)), Path: e.At}.OneOf(problem.ValueInvalid, s.Problems, "trace", "debug", "info", "warn", "warning", "error", "fatal", "panic")
	}
	if e := s.Set.Get(Domain, "disabled_plugins"); e != nil && slices.ContainsFunc(e.Value.Texts(), func(id string) bool { return strings.Contains(id, "cri") }) {
		e.Report(s.Problems, problem.RuntimeCombination, "Without the CRI plugin the kubelet cannot reach containerd.")
	}
}

func (s *Settings) checkVersions() {
	major, open := s.major(), s.Config.Get("runtime", "containerd_version").IsUnknown()
	switch {
	case s.v2At != nil && s.v3At != nil:
		s.Problems.Add(problem.RuntimeCombination, s.v3At, "This belongs to containerd's config version 3, and %s to version 2. containerd would read only one of them. Use one version throughout.", s.v2At)
	case s.v3At != nil && major == 1:
		s.Problems.Add(problem.KeyVersion, s.v3At, "containerd 1 cannot read config version 3.")
	}
	for _, e := range s.Set.Under(Domain) {
		row := criKeyOf(e.Key)
		if row == nil || row.majors() == "both" || open || e.Value.Text == "" && len(e.Value.Items) == 0 || e.Value.IsFalse() {
			continue
		}
		switch only := row.majors(); {
		case major != 0 && value.Int(major).Text != only:
			e.Report(s.Problems, problem.KeyVersion, "Only containerd %s reads %s, and this node has containerd %d.", only, e.Leaf(), major)
		case only == "2" && s.v2At != nil || only == "1" && s.v3At != nil:
			e.Report(s.Problems, problem.RuntimeCombination, "%s has no place in the config version that the existing data uses.", e.Leaf())
		case major == 0 && (s.Host.Known || e.Rank != setting.Existing): // a host's own config fits its containerd
			e.Report(s.Problems, problem.RuntimeVersion, "Only containerd %s reads %s. Set runtime.containerd_version = %[1]s if the node has that.", only, e.Leaf())
		}
	}
}

func (s *Settings) checkRegistries() {
	dirs := s.Set.Value(cri("registry", "config_path")...)
	if dirs.IsNull() && s.Host.ReadsHosts {
		dirs = value.Str(HostsDir)
	}
	if dirs.IsKnown() && len(s.mirrors) > 0 && !slices.Contains(strings.Split(dirs.Text, ":"), HostsDir) {
		s.Problems.Add(problem.RuntimeCombination, s.mirrors[0], "Mirrors are written to %s, and config_path is %s, so containerd would not read them.", HostsDir, dirs.Show())
	}
	for _, e := range s.Set.Under(cri("registry")...) {
		if inline := len(e.Key) > 4 && (e.Key[3] == "mirrors" || slices.Contains(e.Key[5:], "tls")); inline && dirs.Text != "" {
			e.Report(s.Problems, problem.RuntimeCombination, "With config_path set, as it is on this node, inline mirrors and TLS settings keep the CRI plugin from loading. Use a runtime.registry_mirror block.")
		}
	}
}

func (s *Settings) checkHandlers() {
	// EKS's GPU images have their own handler.
	names := []string{"runc", "nvidia"}
	for _, e := range s.Set.Under(cri("containerd", "runtimes")...) {
		if len(e.Key) < 6 {
			continue
		}
		name := e.Key[4]
		shim := s.Set.Value(handlerKey(name, "runtime_type")...)
		if shim.IsNull() && !slices.Contains(names, name) && s.Host.Known {
			e.Report(s.Problems, problem.RuntimeCombination, "The handler %q has no runtime_type, so its pods could not start.", problem.Clip(name))
		}
		if option := e.Leaf(); e.Key[5] == "options" && isRunc(shim) && !shim.IsUnknown() && !slices.ContainsFunc(runcOptions, func(known string) bool { return strings.EqualFold(known, option) }) {
			e.Report(s.Problems, problem.KeyUnknown, "The runc shim has no option %q, and would ignore it.%s", problem.Clip(option), problem.Suggest(option, slices.Values(runcOptions)))
		}
		names = append(names, name)
	}
	e := s.Set.Get(cri("containerd", "default_runtime_name")...)
	switch {
	case e == nil || !e.Value.IsKnown() || slices.Contains(names, e.Value.Text) || s.Set.IsOpen(Domain):
	case s.Host.Known:
		e.Report(s.Problems, problem.RuntimeCombination, "There is no handler %s, so the CRI plugin would fail to load. Add a runtime.handler block.%s", e.Text(), problem.Suggest(e.Value.Text, slices.Values(names)))
	default:
		e.Report(s.Problems, problem.KeyUnchecked, "No handler block is named %s. Unless the host's own config has it, the CRI plugin will fail to load.", e.Text())
	}
}

func (s *Settings) checkDriver() {
	name := s.Set.Value(cri("containerd", "default_runtime_name")...).Or(value.Str("runc"))
	key := handlerKey(name.Text, "options", "SystemdCgroup")
	systemd, driver := s.Set.Value(key...), s.Kubelet.Value("cgroupDriver")
	if systemd.IsNull() && s.Host.Known && name.Text == "runc" {
		systemd = value.Boolean(true)
	}
	// From 1.31 the kubelet takes the driver of a containerd 2, unless it is told one.
	asks := !s.Host.Known && s.major() != 1 && s.Kubelet.Version.Minor >= 31 && s.Set.Get("kubelet", "cgroupDriver") == nil
	at := s.Host.DefaultsAt
	switch e := s.Set.Get(key...); {
	case e == nil:
	case asks && e.Rank == setting.Existing && e.Value.IsFalse():
		at, systemd = e.At, value.Value{}
	default:
		at = nil
	}
	if at != nil && driver.Text == "systemd" && (s.major() != 2 || !asks) {
		s.Problems.Add(problem.RuntimeVersion, at, "This leaves containerd with SystemdCgroup = false, against the kubelet's systemd driver. Pods restart for ever, unless it is containerd 2 with Kubernetes 1.31 or later. Set it to true.")
	}
	if systemd.Kind != value.Bool || driver.Text != "systemd" && driver.Text != "cgroupfs" || systemd.IsTrue() == (driver.Text == "systemd") {
		return
	}
	for _, e := range []*setting.Entry{s.Set.Get("kubelet", "cgroupDriver"), s.Set.Get(key...)} {
		if e != nil {
			e.Report(s.Problems, problem.CgroupDriver, "The kubelet's cgroup_driver is %s, and containerd's handler %s has SystemdCgroup = %s. Pods would not start, or restart for ever. Change both or neither.", driver.Show(), name.Show(), systemd.Text)
			return
		}
	}
}

// CheckGenerated judges changes to a config file that carries these settings.
func (s *Settings) CheckGenerated(changes []node.Change) {
	for _, c := range changes {
		atRisk := s.FirstPending(Domain)
		if atRisk == nil && len(s.mirrors) > 0 && !strings.Contains(c.Content, HostsDir) { // a mirror needs config_path
			atRisk = s.mirrors[0]
		}
		s.Node.CheckGenerated(atRisk, []node.Change{c})
	}
}

// CheckImports judges the files that containerd lays over its config. On containerd 1 each replaces
// the whole table of every plugin that it names.
func (s *Settings) CheckImports(folder string) {
	s.CheckGenerated(slices.DeleteFunc(s.Changes(folder), func(c node.Change) bool {
		return c.Replaces && !strings.Contains(c.Content, "cri")
	}))
}
