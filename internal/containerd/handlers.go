package containerd

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// handlers lists the names that the config has tables for.
func (v *view) handlers() []string {
	var names []string
	for _, e := range v.under(cri("containerd", "runtimes")) {
		if len(e.Key) > 5 && !slices.Contains(names, e.Key[4]) {
			names = append(names, e.Key[4])
		}
	}
	return names
}

// optionKey is an option's key as the config spells it, since containerd takes any letter case.
func (v *view) optionKey(handler, option string) setting.Key {
	key := handlerKey(handler, "options", option)
	for _, e := range v.under(handlerKey(handler, "options")) {
		if v.get(key) == nil && strings.EqualFold(e.Leaf(), option) {
			return e.Key
		}
	}
	return key
}

// removedShims went with containerd 2.0 (RELEASES.md).
var removedShims = []string{"io.containerd.runc.v1", "io.containerd.runtime.v1.linux"}

func (v *view) checkShim(e *setting.Entry) {
	if check := v.onMajor2(); check != nil && slices.Contains(removedShims, e.Value.Text) {
		e.Report(v.Problems, check, "containerd 2 has no shim %s, so this handler's pods could not start. Use %q.%s", e.Text(), runcShim, v.otherVersion())
	}
}

func (v *view) checkHandlers() {
	for _, name := range v.handlers() {
		first, shim := v.under(handlerKey(name))[0], v.valueAt(handlerKey(name, "runtime_type"))
		if shim.IsNull() && !v.set.WaitsForApply(handlerKey(name)...) {
			v.reportNoShim(name, first)
		}
		isUsual := name == "runc" || v.toolkitAdds(name)
		if shim.IsUnknown() && !isUsual && first.IsPending() && v.isHostsOwn("cri/containerd/runtimes/"+name+"/runtime_type") {
			first.Report(v.Problems, v.byHostFor(first), "Unless the host's own config gives the handler %q a runtime_type, its pods cannot start. Set it here too.", problem.Clip(name))
		}
		if isRunc(shim) && !v.set.Value(handlerKey(name, "runtime_type")...).IsUnknown() {
			for _, e := range v.under(handlerKey(name, "options")) {
				v.checkRuncOption(e)
			}
		}
		const without = "privileged_without_host_devices"
		all := v.get(handlerKey(name, without+"_all_devices_allowed"))
		if needs := v.valueAt(handlerKey(name, without)); all != nil && all.Value.IsTrue() && (needs.IsNull() || needs.IsFalse()) {
			all.Report(v.Problems, problem.RuntimeCombination, "Without %s = true, the CRI plugin would fail to load.", without)
		}
	}
}

func (v *view) reportNoShim(name string, e *setting.Entry) {
	comesWithImage := v.own == nil && (name == "runc" || name == v.Host.GPUHandler || slices.Contains(v.Host.FoundHandlers, name))
	if comesWithImage {
		if v.usesImageHandlers() {
			v.reportOtherBuildsHandler(name)
		}
		program, _, _ := strings.Cut(name, "-")
		if slices.Contains(v.Host.FoundHandlers, name) && !v.MayChangeMore() && !v.Timeline.PreparesBeforeKubelet(program) {
			e.Report(v.Problems, v.byImageFor(e), "The handler %q has a runtime_type only if the host has its program, and otherwise its pods cannot start. %s", name, v.howToInstall())
		}
		return
	}
	switch check := v.onMajor1(); {
	case name != "runc":
		e.Report(v.Problems, problem.RuntimeCombination, "The handler %q has no runtime_type, so its pods could not start.", problem.Clip(name))
	case check != nil:
		e.Report(v.Problems, check, "On containerd 1 this table replaces runc's own, which leaves it with no runtime_type, so no pod could start. Add runtime_type = %q to it.", runcShim)
	}
}

func (v *view) howToInstall() string {
	return cmp.Or(v.Host.HowToInstall, "Install that in a before_runtime script.")
}

func (v *view) checkRuncOption(e *setting.Entry) {
	option := e.Key[len(handlerKey("", "options"))]
	for known, kind := range runcOptions {
		if strings.EqualFold(known, option) {
			e.Cursor().Is(kind, v.Problems)
			return
		}
	}
	e.Report(v.Problems, problem.KeyUnknown, "The runc shim has no option %q, and would ignore it.%s", problem.Clip(option), problem.Suggest(option, maps.Keys(runcOptions)))
}

// toolkitAdds reports whether a script has NVIDIA's toolkit add a handler to the config
// (NVIDIA/nvidia-container-toolkit, cmd/nvidia-ctk/runtime/configure).
func (v *view) toolkitAdds(handler string) bool {
	return strings.HasPrefix(handler, "nvidia") && v.Timeline.RunsBeforeKubelet("nvidia-ctk", "configure", "containerd")
}

// The CRI plugin does not load without its default handler (ValidateRuntimeConfig, internal/cri/config/config.go).
func (v *view) checkDefaultHandler() {
	e, name, names := v.entry(DefaultHandler), v.value(DefaultHandler), v.handlers()
	v.checkRuncOnGPU()
	lacksGPUHandler := name.Text == v.Host.GPUHandler && v.imageHandler() == "runc" && v.valueAt(handlerKey(name.Text, "runtime_type")).IsNull()
	hasTable := slices.Contains(names, name.Text) && !lacksGPUHandler
	if !name.IsKnown() || hasTable || name.Text == v.imageHandler() {
		return
	}
	if name.Text == "runc" {
		v.checkRuncIsKept()
		return
	}
	isUnread := v.edited || v.set.MaySetUnder(handlerKey(name.Text)...)
	if v.MayChangeMore() || v.toolkitAdds(name.Text) || (isUnread && v.mayDefine(name.Text)) {
		return
	}
	switch {
	case slices.Contains(v.Host.FoundHandlers, name.Text):
		if program, _, _ := strings.Cut(name.Text, "-"); !v.Timeline.PreparesBeforeKubelet(program) {
			e.Report(v.Problems, v.byImageFor(e), "The node has the handler %s only if the host has its program, and otherwise does not start. %s", e.Text(), v.howToInstall())
		}
	case lacksGPUHandler:
		e.Report(v.Problems, problem.RuntimeCombination, "The image of this ami_type has no handler %s, so no pod would start. Use a GPU build, or add a runtime.handler block.", e.Text())
	case name.Text == v.Host.GPUHandler && v.own == nil:
		e.Report(v.Problems, v.byImageFor(e), "Only the GPU builds of this image have the handler %s, and there it is the default anyway. On any other the CRI plugin would fail to load. Remove this, or set ami_type.", e.Text())
	case v.isWhole() && !isUnread:
		e.Report(v.Problems, problem.RuntimeCombination, "There is no handler %s, so the CRI plugin would fail to load. Add a runtime.handler block.%s", e.Text(), problem.Suggest(name.Text, slices.Values(append(names, "runc"))))
	default:
		e.Report(v.Problems, v.byHostFor(e), "No handler block is named %s. Unless the host's own config has it, the CRI plugin will fail to load. Add a runtime.handler block.", e.Text())
	}
}

// On containerd 1 a file's table of handlers replaces the default one.
func (v *view) checkRuncIsKept() {
	check := v.onMajor1()
	if check == nil || v.own == nil || v.own.ignored || v.set.MaySetUnder(handlerKey("runc")...) {
		return
	}
	if own := v.own.settings.Set.From(setting.Existing, cri("containerd", "runtimes")...); len(own) > 0 && v.isWhole() {
		own[0].Report(v.Problems, check, "On containerd 1 a file's handlers replace the default one, so there is no runc and the CRI plugin would fail to load. Add runc's table, with runtime_type = %q.", runcShim)
	}
}

// The CRI plugin reads each handler's spec when it loads (loadBaseOCISpecs, plugins/cri/runtime/plugin.go).
func (v *view) checkSpecFile(e *setting.Entry) {
	file := e.Value.Text
	if written := timeline.LastPerFile(v.Timeline.Changes(file)); len(written) > 0 {
		v.CheckSpecFile(written[0])
		return
	}
	exists := file == v.Host.BaseSpec || hostos.IsOwn(file)
	if exists || v.MayChangeMore() || v.Timeline.PreparesBeforeKubelet(path.Base(file)) {
		return
	}
	if v.Host.Config == nil {
		e.Report(v.Problems, v.byHostFor(e), "This user data does not write %s. Unless the host has it, the CRI plugin will fail to load. Add a file block.", e.Text())
		return
	}
	e.Report(v.Problems, v.byImageFor(e), "Neither the stock image nor this user data has %s, and without it the CRI plugin would fail to load. Add a file block.", e.Text())
}
