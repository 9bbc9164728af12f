package containerd

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// ForBuild returns the host as one build of its image has it. hasGPU is null if the build is not stated.
// A GPU build has its own handler in place of runc (amazon-eks-ami, nodeadm/internal/containerd/runtime_config_nvidia.go).
func (h Host) ForBuild(hasGPU value.Value) Host {
	h.HasGPU = hasGPU
	if hasGPU.IsTrue() {
		h.Config = h.Config.With(Config{
			DefaultHandler: value.Str(h.GPUHandler),
			RuncSystemd:    Defaults[RuncSystemd],
			"cri/containerd/runtimes/" + h.GPUHandler + "/options/SystemdCgroup": value.Boolean(true),
		})
	}
	return h
}

// ImplyRunc defines runc on a GPU build, where the configuration makes it the default handler. Call it after ReadBlock.
func (s *Settings) ImplyRunc() {
	if !s.Host.HasGPU.IsTrue() {
		return
	}
	name := s.given(DefaultHandler)
	if name.IsUnknown() {
		s.Set.AddUnknown(handlerKey("runc")...)
		return
	}
	isDefined := s.Set.Has(setting.Existing, handlerKey("runc", "runtime_type"))
	if at := s.askedAt(DefaultHandler); at != nil && name.Text == "runc" && !isDefined {
		s.readHandler(value.Cursor{Value: value.StringMap(map[string]string{"name": "runc"}), Path: at})
	}
}

// usesImageHandlers reports whether the node runs with the config of an image whose builds differ in their handler.
func (v *view) usesImageHandlers() bool { return v.own == nil && v.Host.GPUHandler != "" }

// imageHandler is the one handler of the stated build. It is empty if the build is not stated.
func (v *view) imageHandler() string {
	if v.Host.HasGPU.IsNull() || !v.usesImageHandlers() {
		return ""
	}
	return v.Host.Config[DefaultHandler].Text
}

// reportOtherBuildsHandler judges keys without a runtime_type, in the table of runc or of the GPU handler.
func (v *view) reportOtherBuildsHandler(name string) {
	entries, own := v.under(handlerKey(name)), v.imageHandler()
	chosen := v.entry(DefaultHandler)
	isDefault := chosen != nil && chosen.Value.Text == name // checkDefaultHandler reports that
	if name == own || isDefault || v.set.WaitsForApply(Domain) {
		return
	}
	if own != "" {
		entries[0].Report(v.Problems, problem.Lost, "The image of this ami_type has the handler %s and no %s, so no pod gets this. Move it to the table of %[1]s, or give %[2]s a runtime_type.", own, name)
		return
	}
	if i := slices.IndexFunc(entries, v.isLostOnGPU); name == "runc" && i >= 0 {
		entries[i].Report(v.Problems, problem.NoEffect, "The GPU builds of this image run pods with the handler %s, so there no pod gets this. Set ami_type to say which build the node has.", v.Host.GPUHandler)
	}
}

// isLostOnGPU reports whether a key of runc changes something, and the GPU handler does not get it too.
func (v *view) isLostOnGPU(e *setting.Entry) bool {
	twin := handlerKey(v.Host.GPUHandler, e.Key[len(handlerKey("")):]...)
	isImagesValue := e.Is(v.Host.Config[strings.Join(e.Key[1:], "/")])
	return (e.IsPending() || e.IsInPlace()) && e.Rank != setting.Baseline && !isImagesValue && v.get(twin) == nil
}

// checkRuncOnGPU judges runc as the default handler, where no source defines it. containerd 2 then has a runc
// of its own, and containerd 1 none (ValidateRuntimeConfig, internal/cri/config/config.go).
func (v *view) checkRuncOnGPU() {
	e, shim := v.entry(DefaultHandler), v.valueAt(handlerKey("runc", "runtime_type"))
	if e == nil || e.Value.Text != "runc" || shim.MayBeSet() {
		return
	}
	if !v.usesImageHandlers() || v.Host.HasGPU.IsFalse() || v.MayChangeMore() {
		return
	}
	const fix = "Give it as runtime.default_handler, and the provider defines runc."
	switch {
	case v.Host.HasGPU.IsNull():
		e.Report(v.Problems, problem.HostTrap, "The GPU builds of this image have no handler runc, and start no pod with this. On the others it is the default anyway. Remove it, or set ami_type, with which the provider defines runc where it is missing.")
	case v.major() == 1:
		e.Report(v.Problems, problem.RuntimeCombination, "The GPU image of this ami_type has no handler runc, so the CRI plugin would fail to load. %s", fix)
	default:
		e.Report(v.Problems, problem.BreaksPods, "The GPU image of this ami_type does not set runc up, so pods would run without the systemd cgroup driver and the image's OCI spec. %s", fix)
	}
}
