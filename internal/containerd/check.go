package containerd

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// CheckConfig judges the config that containerd will run with, beside the kubelet's.
func (s *Settings) CheckConfig(k *kubelet.Lowered) {
	s.checkSchemas()
	v := s.load()
	v.checkImports()
	v.checkReplaced()
	v.checkAppends()
	v.checkDriver(k)
	v.checkSocket(k)
	v.checkListeners(k)
	for _, e := range v.under(setting.Key{Domain}) {
		v.checkMajor(e)
		v.checkMinor(e)
		v.checkValue(e)
	}
	for _, check := range combinations {
		check(v)
	}
}

// combinations are the rules that look at several keys. Any of those may be the image's.
var combinations = []func(*view){
	(*view).checkHandlers, (*view).checkDefaultHandler, (*view).checkBinDirs, (*view).checkStreaming,
	(*view).checkInlineRegistries, (*view).checkConfigPath, (*view).checkHostsFiles, (*view).checkPause, (*view).checkLogins,
}

func (s *Settings) checkSchemas() {
	switch {
	case s.v2At != nil && s.v3At != nil:
		s.Problems.Add(problem.RuntimeCombination, s.v3At, "This belongs to containerd's config version 3, and %s to version 2. containerd would read only one of them. Use one version throughout.", s.v2At)
	case s.v3At != nil && s.major() == 1:
		s.Problems.Add(problem.KeyVersion, s.v3At, "containerd 1 cannot read config version 3.%s", s.otherVersion())
	}
}

// checkMajor reports a key that only one major version of containerd reads.
func (v *view) checkMajor(e *setting.Entry) {
	only := criKeyOf(e.Key).majors()
	// A release that lacks a key acts as if it were off, but containerd 1 always pulls locally.
	isOffAnyway := isZero(e.Value) && (e.Leaf() != "use_local_image_pull" || !e.IsPending())
	if only == "both" || isOffAnyway {
		return
	}
	otherSchema := v.v2At
	if only == "1" {
		otherSchema = v.v3At
	}
	// A host's own config fits its containerd.
	fitsHost := v.Host.Config == nil && !e.IsPending()
	switch major := v.major(); {
	case major != 0 && value.Int(major).Text != only:
		var check problem.Check = problem.KeyVersion
		if v.isAssumed() {
			check = problem.Flaw{Error: problem.KeyVersion, Warning: problem.RuntimeVersion}
		}
		e.Report(v.Problems, check, "Only containerd %s reads %s, and this node has containerd %d.%s", only, e.Leaf(), major, v.otherVersion())
	case otherSchema != nil && v.Set.Get(e.Key...) == e:
		e.Report(v.Problems, problem.RuntimeCombination, "%s has no place in the config version that the existing data uses.", e.Leaf())
	case major == 0 && !fitsHost:
		e.Report(v.Problems, byVersion, "Only containerd %s reads %s. Set runtime.containerd_version = %[1]s if the node has that.", only, e.Leaf())
	}
}

func isZero(v value.Value) bool { return v.IsFalse() || (v.Text == "" && len(v.Items) == 0) }

// checkDriver compares the kubelet's cgroup driver with that of the default handler.
func (v *view) checkDriver(k *kubelet.Lowered) {
	name := v.base[DefaultHandler].Or(Defaults[DefaultHandler])
	if e := v.entry(DefaultHandler); e != nil {
		name = e.Value
	}
	key := v.optionKey(name.Text, "SystemdCgroup")
	driver := k.Value(kubelet.CgroupDriver)
	waits := v.set.WaitsForApply(KeyOf(DefaultHandler)...) || v.set.WaitsForApply(key...)
	if waits || !slices.Contains([]string{"systemd", "cgroupfs"}, driver.Text) {
		return
	}
	systemd, ownDriver, ownOption := v.valueAt(key), k.Set.Get(kubelet.CgroupDriver.Key()...), v.get(key)
	// A kubelet that is told no driver takes that of a containerd 2.
	mayAsk := ownDriver == nil && v.mayGiveDriver()
	var leftFalse, cause *problem.Path
	switch {
	case ownOption == nil && v.own != nil && systemd.IsFalse():
		leftFalse, systemd = v.own.at, value.Value{}
	case ownOption == nil:
		leftFalse = v.DefaultsAt
	case mayAsk && ownOption.IsInPlace() && systemd.IsFalse():
		leftFalse, cause, systemd = ownOption.At, v.importCause(ownOption), value.Value{}
	}
	asks := mayAsk && (v.major() == 2 || v.usesVersion3())
	if leftFalse != nil && driver.Text == "systemd" && !asks {
		var check problem.Check = byVersion
		switch {
		case !mayAsk && v.Host.HasCgroupV2:
			check = problem.CgroupDriver
		case !mayAsk: // on cgroup v1 the two drivers get along, more or less
			check = problem.Flaw{Error: problem.CgroupDriver, Warning: problem.RuntimeVersion}
		}
		v.Problems.Add(problem.With(check, cause), leftFalse, "This leaves containerd with SystemdCgroup = false, against the kubelet's systemd driver. Pods restart for ever, unless it is containerd 2 with Kubernetes 1.31 or later. Set it to true, or runtime.containerd_version = 2 if the node has that.")
	}
	differ := systemd.Kind == value.Bool && systemd.IsTrue() != (driver.Text == "systemd")
	if e := cmp.Or(ownDriver, ownOption); differ && e != nil {
		e.Report(v.Problems, problem.CgroupDriver, "The kubelet's cgroup_driver is %s, and containerd's handler %s has SystemdCgroup = %s. Pods would not start, or restart for ever. Change both or neither.", driver.Show(), name.Show(), systemd.Text)
	}
}

// mayGiveDriver reports whether the node may have a kubelet that asks for the driver, and a containerd that answers.
func (v *view) mayGiveDriver() bool {
	isUsers := v.Host.Config == nil || v.own != nil
	return isUsers && v.major() != 1 && v.Kubelet.Version.Minor >= kubelet.DriverFromRuntime
}

func (v *view) checkSocket(k *kubelet.Lowered) {
	e, endpoint := v.entry(Socket), k.Value(kubelet.ContainerRuntimeEndpoint)
	if e == nil || e.Value.Text == "" || !endpoint.IsKnown() {
		return
	}
	plain := func(socket string) string {
		return path.Clean(strings.Replace(strings.TrimPrefix(socket, "unix://"), "/var/run/", "/run/", 1))
	}
	// A kubelet that is given another runtime's socket does not need this one.
	if plain(endpoint.Text) == Defaults[Socket].Text && plain(e.Value.Text) != Defaults[Socket].Text {
		e.Report(v.Problems, problem.RuntimeCombination, "containerd would listen only here, and the kubelet looks for it at %s. Set kubelet.container_runtime_endpoint = %q too.", endpoint.Text, "unix://"+e.Value.Text)
	}
}

// tcpListeners are the keys that may hold a TCP address (cmd/containerd/command/main.go).
var tcpListeners = map[string]string{"metrics/address": "containerd metrics", "debug/address": "containerd debug API", "grpc/tcp_address": "containerd TCP API"}

func (v *view) checkListeners(k *kubelet.Lowered) {
	var own []ports.Listener
	for _, key := range slices.Sorted(maps.Keys(tcpListeners)) {
		e := v.entry(key)
		if e == nil {
			continue
		}
		if host, port, ok := splitAddress(e.Value.Text); ok && port != 0 {
			listener := ports.Fixed(port, tcpListeners[key], host)
			listener.At = e.At
			own = append(own, listener)
		}
	}
	if own != nil {
		ports.CheckClashes(slices.Concat(k.Listeners(), own), v.Problems)
	}
}

// ValidateRuntimeConfig in internal/cri/config/config.go refuses both, unless the list is the default one.
func (v *view) checkBinDirs() {
	e, one := v.entry(binDirs), v.value(BinDir)
	if e == nil || v.major() == 1 || from24.has(v.stated()) || one.Text == "" {
		return
	}
	// The migration that nodeadm asks for turns the image's folder into a list, which an import then replaces.
	printed, known := v.isPrinted()
	if mayBeMigrated := printed || !known; mayBeMigrated && v.template == "" && v.entry(BinDir) == nil {
		return
	}
	if dirs := e.Value.Texts(); len(dirs) > 0 && !slices.Equal(dirs, []string{"/opt/cni/bin"}) {
		e.Report(v.Problems, problem.RuntimeCombination, `With bin_dir = %s set too, the CRI plugin would fail to load. Set bin_dir = "" as well.`, one.Show())
	}
}

// checkStreaming follows getStreamListenerMode in internal/cri/config/streaming.go.
func (v *view) checkStreaming() {
	tls := v.value(streamingTLS)
	for _, pair := range [...][2]string{{streamingCert, streamingKey}, {streamingKey, streamingCert}} {
		e, other := v.entry(pair[0]), v.value(pair[1])
		if e == nil || e.Value.Text == "" {
			continue
		}
		switch {
		case tls.IsUnknown():
			if e.IsPending() && v.isHostsOwn(streamingTLS) {
				e.Report(v.Problems, v.byHostFor(e), "Unless the host's own config has the other file and enable_tls_streaming = true, the CRI plugin will fail to load. Set both files here.")
			}
		case !tls.IsTrue():
			e.Report(v.Problems, problem.RuntimeCombination, "Without enable_tls_streaming = true, the CRI plugin would fail to load.")
		case !other.IsUnknown() && other.Text == "":
			e.Report(v.Problems, problem.RuntimeCombination, "The CRI plugin needs both the certificate and the key, or would fail to load.")
		}
	}
}
