package containerd

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// EnableCRI takes the CRI plugin off the list of disabled ones, where Docker's package puts it. It has to come
// before an edit, since containerd's dump leaves a disabled plugin's defaults out.
func (s *Settings) EnableCRI() string {
	const names = `(cri|io\.containerd\.(grpc\.v1\.cri|cri\.v1\.[a-z]+))`
	return `[ ! -e ` + s.Image.RuntimeConfig + ` ] || sed -i -zE ':a; s/((^|\n)[ \t]*disabled_plugins[^]]*)["\x27]` + names + `["\x27][ \t]*,?/\1/; ta' ` + s.Image.RuntimeConfig + "\n"
}

// FollowDriver gives runc the kubelet's cgroup driver, for an input that is true or unknown.
func (s *Settings) FollowDriver(by value.Cursor) {
	driver := s.Set.Given(kubelet.CgroupDriver.Key()...)
	if by.IsUnknown() || driver.IsUnknown() {
		s.Set.AddUnknown(handlerKey("runc")...)
		return
	}
	s.Input(by.With(value.Boolean(driver.Text != "cgroupfs")), setting.Plain, handlerKey("runc", "options", "SystemdCgroup")...)
	s.implied(by.At(), value.Str(runcShim), handlerKey("runc", "runtime_type"))
}

// CompleteRunc gives runc what a whole config leaves out, and what no pod runs without: the kubelet's cgroup driver, since
// containerd's default is the other one, and on containerd 1 its shim. completesExisting says that the existing data
// starts no node by itself, so that its config is completed too.
func (s *Settings) CompleteRunc(completesExisting bool) {
	option, shim := handlerKey("runc", "options", "SystemdCgroup"), handlerKey("runc", "runtime_type")
	driver := s.Set.Given(kubelet.CgroupDriver.Key()...)
	last := timeline.LastPerFile(s.Timeline.Changes(s.template))
	if s.mayWriteMore() || (len(last) > 0 && s.Set.WaitsForApply(Domain)) || driver.IsUnknown() {
		s.Set.AddUnknown(option...)
		s.Set.AddUnknown(shim...)
		return
	}
	if len(last) == 0 || !s.canComplete(last[0], completesExisting) {
		return
	}
	// The checks report on this file later.
	quiet := &Settings{Node: s.NewWithoutInputs(&problem.List{}), Host: s.Host}
	f := quiet.readApart(last[0])
	own := &view{Settings: s, set: f.settings.Set, own: f}
	handler := s.given(DefaultHandler).Or(f.settings.given(DefaultHandler))
	kubeletAsks := driver.IsNull() && own.mayGiveDriver() && (s.major() == 2 || own.usesVersion3())
	usesRunc := handler.Text == "" || handler.Text == "runc"
	lacksDriver := usesRunc && !kubeletAsks && driver.Text != "cgroupfs" && own.get(own.optionKey("runc", "SystemdCgroup")) == nil
	losesShim := own.onMajor1() != nil && len(own.handlers()) > 0
	if lacksDriver {
		s.supply(last[0].At, value.Boolean(true), option)
	}
	if (lacksDriver || losesShim) && own.get(shim) == nil {
		s.supply(last[0].At, value.Str(runcShim), shim)
	}
}

// canComplete reports whether a change gives the whole config, and comes before the provider's edit.
func (s *Settings) canComplete(c timeline.Change, completesExisting bool) bool {
	isDefaults := c.Command != nil && c.Command.Fresh && !c.Command.Filtered
	isWhole := c.Command == nil && c.Replaces
	comesFirst := c.Source == timeline.FileBlock || c.Phase == timeline.BeforeRuntime || (c.Source == timeline.ExistingData && completesExisting)
	// An import may have what the config lacks.
	return (isDefaults || isWhole) && comesFirst && len(s.Timeline.Changes(importDirs...)) == 0
}

// supply is implied for a key that the existing data may have in a table which containerd ignores.
func (s *Settings) supply(by *problem.Path, v value.Value, key setting.Key) {
	if ignored := s.Set.From(setting.Existing, key...); len(ignored) > 0 && ignored[0].Dormant {
		s.Set.Forget(setting.Existing, key)
	}
	s.implied(by, v, key)
}

// OfferDriver is FollowDriver where nobody has asked for it. It leaves a config of the configuration's own to CompleteRunc,
// and any source may say otherwise.
func (s *Settings) OfferDriver(by *problem.Path) {
	driver := s.Set.Given(kubelet.CgroupDriver.Key()...)
	switch {
	case s.mayWriteMore() || driver.IsUnknown():
		s.Set.AddUnknown(handlerKey("runc")...)
	case len(s.Timeline.Changes(append([]string{s.template}, importDirs...)...)) == 0:
		s.implied(by, value.Boolean(driver.Text != "cgroupfs"), handlerKey("runc", "options", "SystemdCgroup"))
		s.implied(by, value.Str(runcShim), handlerKey("runc", "runtime_type"))
	}
}

// RuncDriver is the value that the edit gives runc's SystemdCgroup. It is null if the edit leaves that alone.
func (s *Settings) RuncDriver() value.Value {
	if pending := s.Set.Pending(KeyOf(RuncSystemd)...); len(pending) > 0 {
		return pending[0].Value
	}
	return value.Value{}
}

// ImplyPause has containerd pull the pause image from where the cluster's other images are, unless a source names one.
func (s *Settings) ImplyPause(image value.Cursor) {
	if image.IsUnknown() {
		s.Set.AddUnknown(KeyOf(PauseImage)...)
		return
	}
	s.implied(image.At(), image.Value, KeyOf(PauseImage))
}
