package containerd

import (
	"cmp"
	"net"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// valueRule judges one known value.
type valueRule func(*view, *setting.Entry)

// valueRules has a rule by key, with * for a name that the user chooses. They follow
// internal/cri/config/config.go, and cmd/containerd/server/server.go for those outside the CRI plugin.
var valueRules = map[string]valueRule{
	"debug/address":    must(func(text string) bool { return path.IsAbs(text) || isAddress(text) }, "a socket's path, or a host and port"),
	"debug/format":     oneOf("text", "json"),
	"debug/level":      (*view).checkLevel,
	"disabled_plugins": (*view).checkDisabled,
	"grpc/tcp_address": address,
	"metrics/address":  address,
	"required_plugins": (*view).checkRequired,
	State:              (*view).checkFolder,
	"timeouts/*":       duration,
	Root:               (*view).checkFolder,

	"proxy_plugins/*/type": oneOf("snapshot", "content", "diff", "sandbox"),

	"cri/cni/ip_pref":                 oneOf("ipv4", "ipv6", "cni"),
	"cri/drain_exec_sync_io_timeout":  duration,
	"cri/image_pull_progress_timeout": duration,
	"cri/stream_idle_timeout":         duration,
	"cri/stream_server_port":          must(func(text string) bool { return isAddress(":" + text) }, "a port"),
	"cri/systemd_cgroup":              (*view).checkOldCgroupKey,
	Snapshotter:                       (*view).checkSnapshotter,

	"cri/containerd/runtimes/*/base_runtime_spec": (*view).checkSpecFile,
	"cri/containerd/runtimes/*/io_type":           oneOf("fifo", "streaming"),
	"cri/containerd/runtimes/*/runtime_type":      (*view).checkShim,
	"cri/containerd/runtimes/*/sandboxer":         (*view).checkSandboxer,
	"cri/containerd/runtimes/*/snapshotter":       (*view).checkSnapshotter,
}

var (
	address  = must(isAddress, "a host and port, such as 127.0.0.1:1338")
	duration = must(func(text string) bool { _, err := time.ParseDuration(text); return err == nil }, `a duration such as "90s"`)
)

// patternOf is an entry's key as the tables spell it.
func patternOf(e *setting.Entry) string {
	steps := slices.Clone(e.Key[1:])
	switch {
	case len(steps) > 4 && steps[2] == "runtimes":
		steps[3] = "*"
	case len(steps) > 1 && (steps[0] == "timeouts" || steps[0] == "proxy_plugins"):
		steps[1] = "*"
	}
	return strings.Join(steps, "/")
}

func (v *view) checkValue(e *setting.Entry) {
	// An empty string is how containerd prints a key that is not set.
	if rule := valueRules[patternOf(e)]; rule != nil && !isZero(e.Value) {
		rule(v, e)
	}
}

func must(test func(string) bool, what string) valueRule {
	return func(v *view, e *setting.Entry) {
		if e.Value.Kind == value.String && !test(e.Value.Text) {
			e.Report(v.Problems, problem.ValueInvalid, "%s is not %s, so containerd would not start, or not serve the kubelet.", e.Value.Show(), what)
		}
	}
}

func oneOf(choices ...string) valueRule {
	return func(v *view, e *setting.Entry) { e.Cursor().OneOf(problem.ValueInvalid, v.Problems, choices...) }
}

func splitAddress(text string) (host string, port int64, ok bool) {
	host, number, err := net.SplitHostPort(text)
	n, errPort := strconv.ParseUint(cmp.Or(number, "0"), 10, 16)
	return host, int64(n), err == nil && errPort == nil && !strings.Contains(host, "/")
}

func isAddress(text string) bool {
	_, _, ok := splitAddress(text)
	return ok
}

func (v *view) checkLevel(e *setting.Entry) {
	c := e.Cursor()
	c.Text = strings.ToLower(c.Text)
	c.OneOf(problem.ValueInvalid, v.Problems, "trace", "debug", "info", "warn", "warning", "error", "fatal", "panic")
}

func (v *view) checkFolder(e *setting.Entry) {
	if root := v.value(Root); root.IsKnown() && value.Equal(root, v.value(State)) {
		e.Report(v.Problems, problem.RuntimeCombination, "containerd exits if root and state are the same folder.")
	}
	if other := map[string]string{Root: State, State: Root}[e.Leaf()]; v.isHostsOwn(other) && value.Equal(e.Value, Defaults[other]) {
		e.Report(v.Problems, v.byHostFor(e), "Unless the host's own config moves %s, both are the same folder and containerd will exit.", other)
	}
	if !path.IsAbs(e.Value.Text) {
		e.Report(v.Problems, problem.ValueInvalid, "%s is not an absolute path.", e.Text())
	}
}

// needed are the plugins without which the CRI plugin does not load.
var needed = regexp.MustCompile(`cri|^io\.containerd\.(content|metadata|runtime\.v2|service|gc|event|lease)\.`)

// takesShortNames reports whether an entry is in a file of config version 1, where a plugin's name may be its last word
// (ValidateVersion, cmd/containerd/server/config/config.go).
func (v *view) takesShortNames(e *setting.Entry) bool {
	if v.own == nil {
		return false
	}
	return cmp.Or(v.importWith(e), v.own).isVersion1
}

func (v *view) checkDisabled(e *setting.Entry) {
	inUse := "io.containerd.snapshotter.v1." + v.value(Snapshotter).Text
	for _, id := range e.Value.Texts() {
		switch {
		case strings.Contains(id, "cri"):
			e.Report(v.Problems, problem.RuntimeCombination, "Without the CRI plugin the kubelet cannot reach containerd.")
		case needed.MatchString(id) || id == inUse:
			e.Report(v.Problems, problem.RuntimeCombination, "Without %s the CRI plugin would fail to load.", problem.Clip(id))
		case id == "io.containerd.snapshotter.v1."+Defaults[Snapshotter].Text && v.isHostsOwn(Snapshotter):
			e.Report(v.Problems, v.byHostFor(e), "Unless the host's own config has another snapshotter, the CRI plugin will fail to load without %s.", id)
		case !strings.Contains(id, ".") && !v.takesShortNames(e):
			e.Report(v.Problems, problem.ValueInvalid, "containerd exits on %q, which is not a plugin's full name such as io.containerd.snapshotter.v1.zfs.", problem.Clip(id))
		}
	}
}

func (v *view) checkRequired(e *setting.Entry) {
	for _, id := range e.Value.Texts() {
		if !strings.Contains(id, ".") && !v.takesShortNames(e) {
			e.Report(v.Problems, problem.ValueInvalid, "containerd exits on %q, which is not a plugin's full name such as %s.", problem.Clip(id), grpcPlugin)
		}
	}
}

func (v *view) checkOldCgroupKey(e *setting.Entry) {
	if check := v.onMajor1(); check != nil {
		e.Report(v.Problems, check, "systemd_cgroup is for a shim that is long gone, and keeps the CRI plugin of containerd 1 from loading. Use SystemdCgroup in the handler's options.")
	}
}

func (v *view) checkSandboxer(e *setting.Entry) {
	if v.isWhole() && v.get(setting.Key{Domain, "proxy_plugins", e.Value.Text, "type"}) == nil {
		oneOf("podsandbox", "shim")(v, e)
	}
}

func (v *view) checkSnapshotter(e *setting.Entry) {
	name := e.Value.Text
	has := slices.Concat(readySnapshotters, v.Host.Snapshotters)
	proxy := setting.Key{Domain, "proxy_plugins", name}
	if slices.Contains(has, name) || len(v.under(proxy)) > 0 || v.set.WaitsForApply(proxy...) || v.MayChangeMore() {
		return
	}
	_, needsDevice := preparedSnapshotters[name]
	isUnread := v.edited || v.set.MaySetUnder(proxy...)
	switch meant := problem.Suggest(name, slices.Values(has)); {
	case needsDevice:
		v.checkPreparedSnapshotter(e)
	case meant == "" && isUnread && v.mayDefine(name):
		return
	case name == "soci" && v.SOCI.MayBeSet():
		v.checkSOCI(e)
	case meant != "" || v.isWhole():
		e.Report(v.Problems, problem.RuntimeCombination, "There is no snapshotter %s, so containerd could not start pods with it. Add it under proxy_plugins in runtime.extra_config.%s", e.Text(), meant)
	default:
		e.Report(v.Problems, v.byHostFor(e), "containerd has no snapshotter %s of its own. Unless the host's config has it under proxy_plugins, no pod can start. Add it there in runtime.extra_config.", e.Text())
	}
}

func (v *view) checkPreparedSnapshotter(e *setting.Entry) {
	name := e.Value.Text
	switch {
	case v.Timeline.PreparesBeforeKubelet(preparedSnapshotters[name]...):
		return
	case v.Host.Config == nil:
		e.Report(v.Problems, v.byHostFor(e), "The snapshotter %s needs a file system, device or module of its own. Unless the host has that, the CRI plugin will fail to load.", name)
	default:
		e.Report(v.Problems, v.byImageFor(e), "The snapshotter %s needs a file system, device or module that this image does not set up. Without that the CRI plugin would fail to load.", name)
	}
}

func (v *view) checkSOCI(e *setting.Entry) {
	if v.SOCI.IsTrue() {
		e.Report(v.Problems, v.byImageFor(e), "nodeadm sets soci up only on an instance with 4 CPUs and 7 GiB, and chooses it there itself. On a smaller one the CRI plugin would fail to load. Remove this.")
	} else if v.SOCI.IsFalse() {
		e.Report(v.Problems, problem.RuntimeCombination, "This image has soci only with al2023.feature_gates = { FastImagePull = true }, which also chooses it. Set that in place of this.")
	}
}
