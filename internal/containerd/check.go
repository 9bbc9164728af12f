package containerd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// CheckConfig judges the merged config, beside the kubelet's.
func (s *Settings) CheckConfig(k *kubelet.Lowered) {
	s.checkHostsFiles()
	s.checkDriver(k)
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
	major := s.major()
	switch {
	case s.v2At != nil && s.v3At != nil:
		s.Problems.Add(problem.RuntimeCombination, s.v3At, "This belongs to containerd's config version 3, and %s to version 2. containerd would read only one of them. Use one version throughout.", s.v2At)
	case s.v3At != nil && major == 1:
		s.Problems.Add(problem.KeyVersion, s.v3At, "containerd 1 cannot read config version 3.")
	}
	for _, e := range s.Set.Under(Domain) {
		row := criKeyOf(e.Key)
		isZero := e.Value.IsFalse() || e.Value.Text == "" && len(e.Value.Items) == 0
		if row == nil || row.majors() == "both" || isZero {
			continue
		}
		switch only := row.majors(); {
		case major != 0 && value.Int(major).Text != only:
			e.Report(s.Problems, problem.KeyVersion, "Only containerd %s reads %s, and this node has containerd %d.", only, e.Leaf(), major)
		case only == "2" && s.v2At != nil || only == "1" && s.v3At != nil:
			e.Report(s.Problems, problem.RuntimeCombination, "%s has no place in the config version that the existing data uses.", e.Leaf())
		case major == 0 && (s.Host.Known || e.IsPending()): // a host's own config fits its containerd
			e.Report(s.Problems, problem.RuntimeVersion, "Only containerd %s reads %s. Set runtime.containerd_version = %[1]s if the node has that.", only, e.Leaf())
		}
	}
}

func (s *Settings) checkRegistries() {
	dirs := s.Set.Value(cri("registry", "config_path")...)
	if dirs.IsNull() && s.Host.ReadsHosts {
		dirs = value.Str(s.Image.HostsDir)
	}
	if dirs.IsKnown() && len(s.mirrors) > 0 && !slices.Contains(strings.Split(dirs.Text, ":"), s.Image.HostsDir) {
		s.Problems.Add(problem.RuntimeCombination, s.mirrors[0], "Mirrors are written to %s, and config_path is %s, so containerd would not read them.", s.Image.HostsDir, dirs.Show())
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
	case e == nil || !e.Value.IsKnown() || slices.Contains(names, e.Value.Text) || s.Set.MaySetUnder(handlerKey(e.Value.Text)...):
	case s.Host.Known:
		e.Report(s.Problems, problem.RuntimeCombination, "There is no handler %s, so the CRI plugin would fail to load. Add a runtime.handler block.%s", e.Text(), problem.Suggest(e.Value.Text, slices.Values(names)))
	default:
		e.Report(s.Problems, problem.KeyUnchecked, "No handler block is named %s. Unless the host's own config has it, the CRI plugin will fail to load.", e.Text())
	}
}

// checkDriver compares the kubelet's cgroup driver with that of the default handler.
func (s *Settings) checkDriver(k *kubelet.Lowered) {
	name := s.Set.Value(cri("containerd", "default_runtime_name")...).Or(value.Str("runc"))
	key := handlerKey(name.Text, "options", "SystemdCgroup")
	systemd, driver := s.Set.Value(key...), k.Value(kubelet.CgroupDriver)
	if name.IsUnknown() || systemd.IsUnknown() || !slices.Contains([]string{"systemd", "cgroupfs"}, driver.Text) {
		return
	}
	if systemd.IsNull() && s.Host.Known && name.Text == "runc" {
		systemd = value.Boolean(true)
	}
	ownDriver, ownOption := s.Set.Get(kubelet.CgroupDriver.Key()...), s.Set.Get(key...)
	// A kubelet that is told no driver takes that of a containerd 2.
	mayAsk := ownDriver == nil && s.mayGiveDriver()
	leftFalse := s.DefaultsAt
	if ownOption != nil {
		leftFalse = nil
		if mayAsk && ownOption.IsInPlace() && systemd.IsFalse() {
			leftFalse, systemd = ownOption.At, value.Value{}
		}
	}
	asks := mayAsk && s.major() == 2
	if leftFalse != nil && driver.Text == "systemd" && !asks {
		s.Problems.Add(problem.RuntimeVersion, leftFalse, "This leaves containerd with SystemdCgroup = false, against the kubelet's systemd driver. Pods restart for ever, unless it is containerd 2 with Kubernetes 1.31 or later. Set it to true.")
	}
	differ := systemd.Kind == value.Bool && systemd.IsTrue() != (driver.Text == "systemd")
	if e := cmp.Or(ownDriver, ownOption); differ && e != nil {
		e.Report(s.Problems, problem.CgroupDriver, "The kubelet's cgroup_driver is %s, and containerd's handler %s has SystemdCgroup = %s. Pods would not start, or restart for ever. Change both or neither.", driver.Show(), name.Show(), systemd.Text)
	}
}

// mayGiveDriver reports whether the node may have a kubelet that asks for the driver, and a containerd that answers.
func (s *Settings) mayGiveDriver() bool {
	return !s.Host.Known && s.major() != 1 && s.Kubelet.Version.Minor >= kubelet.DriverFromRuntime
}

// CheckGenerated judges changes to a config file that carries these settings.
func (s *Settings) CheckGenerated(changes []node.Change) {
	for _, c := range changes {
		atRisk := s.FirstPending(Domain)
		if atRisk == nil && len(s.mirrors) > 0 && !strings.Contains(c.Content, s.Image.HostsDir) { // a mirror needs config_path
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
