package rancher

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// kubeletFiles is what the sources show of the kubelet's own files and flags.
type kubeletFiles struct {
	// heldFlags are the kubelet's, from kubelet-arg.
	heldFlags []kubelet.Word
	// mainFile is what --config names up to 1.31, if the user data has all of it.
	mainFile value.Value
}

// serviceLBSysctls are those that the pods of k3s's load balancer set (pkg/daemons/agent/agent_linux.go).
var serviceLBSysctls = []string{"net.ipv4.ip_forward", "net.ipv6.conf.all.forwarding"}

// logFlags are taken by RKE2 itself, for the kubelet's log (RKE2, pkg/logging/logging.go).
var logFlags = []string{"alsologtostderr", "log-file", "log-file-max-size", "logtostderr", "stderrthreshold"}

// kubeletDefaults follows agent.go and agent_linux.go in pkg/daemons/agent, on a host with systemd.
func (p *product) kubeletDefaults(version kubelet.Version) kubelet.Values {
	return p.kubeletBase(version.Minor, p.usualDataDir())
}

func (p *product) kubeletBase(minor int, dataDir string) kubelet.Values {
	own := func(file string) value.Value { return value.Str(dataDir + "/agent/" + file) }
	disks := func(share string) value.Value {
		return value.StringMap(map[string]string{"imagefs.available": share, "nodefs.available": share})
	}
	base := kubelet.Values{
		kubelet.AuthenticationX509ClientCAFile: own("client-ca.crt"),
		kubelet.CgroupDriver:                   value.Str("systemd"),
		kubelet.ClusterDNS:                     kubelet.ByInstance,
		kubelet.ClusterDomain:                  value.Str(usualDomain),
		kubelet.ContainerRuntimeEndpoint:       value.Str("unix:///run/k3s/containerd/containerd.sock"),
		kubelet.EvictionHard:                   disks("5%"),
		kubelet.EvictionMinimumReclaim:         disks("10%"),
		kubelet.FailSwapOn:                     value.Boolean(false),
		kubelet.ResolvConf:                     kubelet.ByInstance,
		kubelet.SerializeImagePulls:            value.Boolean(false),
		kubelet.StaticPodPath:                  own("pod-manifests"),
		kubelet.TLSCertFile:                    own("serving-kubelet.crt"),
		kubelet.TLSPrivateKeyFile:              own("serving-kubelet.key"),
	}
	if (release{minor: minor}).has(kubeletFolder) {
		base[kubelet.NodeStatusReportFrequency] = value.Str("5m")
	}
	if p == k3s {
		return base.With(kubelet.Values{kubelet.AllowedUnsafeSysctls: value.Strings(serviceLBSysctls...)})
	}
	return base.With(kubelet.Values{ // RKE2, pkg/executor/staticpod/staticpod.go
		kubelet.FileCheckFrequency: value.Str("5s"),
		kubelet.SyncFrequency:      value.Str("30s"),
		kubelet.VolumePluginDir:    value.Str("/var/lib/kubelet/volumeplugins"),
	})
}

// ownFlags lists the fields that the program gives the kubelet as flags.
func (b *builder) ownFlags() []*kubelet.Field {
	fields := []*kubelet.Field{kubelet.ReadOnlyPort}
	if b.product == rke2 {
		fields = append(fields, kubelet.FileCheckFrequency, kubelet.SyncFrequency, kubelet.VolumePluginDir)
	}
	if b.release.has(kubeletFolder) {
		return fields
	}
	fields = append(fields, kubelet.Address, kubelet.AuthenticationAnonymousEnabled, kubelet.AuthenticationWebhookEnabled, kubelet.AuthorizationMode, kubelet.HealthzBindAddress)
	if b.protectsKernel().IsTrue() {
		fields = append(fields, kubelet.ProtectKernelDefaults)
	}
	return slices.AppendSeq(fields, maps.Keys(b.base()))
}

// base is kubeletDefaults, with what the keys of config.yaml change.
func (b *builder) base() kubelet.Values {
	base := b.kubeletBase(b.release.minor, b.dataDir)
	for field, key := range map[*kubelet.Field]string{kubelet.ClusterDomain: clusterDomain, kubelet.ResolvConf: "resolv-conf", kubelet.Address: "bind-address"} {
		if v := b.given(key); v.MayBeSet() {
			base[field] = v
		}
	}
	if on := b.protectsKernel(); on.IsTrue() || on.IsUnknown() {
		base[kubelet.ProtectKernelDefaults] = on
	}
	delete(base, kubelet.AllowedUnsafeSysctls)
	if b.hasServiceLB().IsTrue() {
		base[kubelet.AllowedUnsafeSysctls] = value.Strings(serviceLBSysctls...)
	}
	if b.opensReadOnlyPort() {
		base[kubelet.ReadOnlyPort] = value.Int(10255)
	}
	if b.hasOtherRuntime() != nil {
		base[kubelet.ContainerRuntimeEndpoint] = kubelet.ByInstance
	}
	return base
}

func (b *builder) opensReadOnlyPort() bool {
	return b.release.has(kubeletFolder) && !b.release.has(closesReadOnlyPort)
}

// hasServiceLB is what this node's own config shows. An agent is taken to be in a cluster that has the default.
func (b *builder) hasServiceLB() value.Value {
	if b.product == rke2 {
		return b.given("enable-servicelb").Or(value.Boolean(false))
	}
	if off := b.given("disable", "servicelb"); off.IsUnknown() {
		return off
	}
	return value.Boolean(b.given("disable", "servicelb").IsNull())
}

func (b *builder) profile() kubelet.Profile {
	hasFolder := b.release.has(kubeletFolder)
	ownFiles := b.title + " gives the kubelet the cluster's own certificates"
	p := kubelet.Profile{
		Base: b.base(), OwnFlags: b.ownFlags(), KeepsSpaces: true,
		DropIn: hasFolder, HasNoMainFile: hasFolder, MainFile: !hasFolder, ExistingIsMain: !hasFolder,
		// A flag that cannot be read would beat a file, and a later flag beats that.
		FlagsFirst:  !hasFolder || b.isPartlyRead,
		JoinsTaints: b.taintsAddUp(),
		ManagedFields: map[*kubelet.Field]string{
			kubelet.AuthenticationX509ClientCAFile: ownFiles, kubelet.TLSCertFile: ownFiles, kubelet.TLSPrivateKeyFile: ownFiles,
		},
		ManagedFlags: map[string]string{
			"config":               "the provider keeps the kubelet's settings there. Use the kubelet block",
			"config-dir":           "the provider keeps the kubelet's settings there. Use the kubelet block",
			"kubeconfig":           b.title + " keeps the node's credentials there",
			"bootstrap-kubeconfig": b.title + " gets the node's credentials itself",
		},
	}
	if b.hasOtherRuntime() == nil && !b.Set.MaySet(b.key("container-runtime-endpoint")...) {
		p.ManagedFields[kubelet.ContainerRuntimeEndpoint] = b.title + " runs a containerd of its own. For another runtime set container-runtime-endpoint in " + b.name + ".extra_config"
	}
	if b.product == rke2 {
		p.ManagedFields[kubelet.StaticPodPath] = "RKE2 runs kube-proxy and the control plane as static pods from " + p.Base[kubelet.StaticPodPath].Text
	}
	if b.Set.MaySet(b.key("data-dir")...) || b.given("data-dir").IsUnknown() { // then a path may be the program's own
		p.ManagedFields = nil
	}
	return p
}

// taintsAddUp reports whether new taints can join those of node-taint. That takes no key and effect twice, and any list of the kubelet's replaces it.
func (b *builder) taintsAddUp() bool {
	isFromKey := func(e *setting.Entry) bool { return len(b.held[nodeTaint]) > 0 && e.At == b.held[nodeTaint][0].at }
	for _, e := range b.Set.From(setting.Existing, kubelet.Taints) {
		if !isFromKey(e) || b.Set.Get(e.Key...) != e {
			return false
		}
	}
	return !slices.ContainsFunc(b.heldFlags, func(w kubelet.Word) bool { return strings.HasPrefix(w.Text, "--register-with-taints=") })
}

// flagWords turns the items of kubelet-arg into the kubelet's flags (GetArgs, pkg/util/args.go).
func flagWords(items []item) (words []kubelet.Word) {
	for _, it := range items {
		name, text := splitArgument(it.text)
		words = append(words, kubelet.Word{Text: "--" + strings.TrimRight(name, "+-") + "=" + text, At: it.at})
	}
	return words
}

// registrationWords has the flags that node-label and node-taint stand for.
func registrationWords(items layerItems) (labels, taints []kubelet.Word) {
	for _, it := range items[nodeLabel] {
		labels = append(labels, kubelet.Word{Text: "--node-labels=" + it.text, At: it.at})
	}
	if list := joinTexts(items[nodeTaint]); list != "" {
		taints = []kubelet.Word{{Text: "--register-with-taints=" + list, At: items[nodeTaint][0].at}}
	}
	return labels, taints
}

func isBare(it item) bool { return !strings.Contains(it.text, "=") && !shell.IsComputed(it.text) }

// withoutSwallowed leaves out each item that follows one without a value, as extractConfigArgs does (pkg/daemons/agent/agent.go).
func (b *builder) withoutSwallowed(items []item) (kept []item) {
	for i := 0; i < len(items); i++ {
		kept = append(kept, items[i])
		if !isBare(items[i]) || i+1 == len(items) || !b.release.has(kubeletFolder) {
			continue
		}
		name, _ := splitArgument(items[i].text)
		next, text := splitArgument(items[i+1].text)
		if next != name || text != "true" {
			b.Problems.Add(problem.Lost, items[i+1].at, "%s takes this item of kubelet-arg for the value of the one before, and drops it. Write that one as %s=true.", b.title, problem.Clip(name))
		}
		i++
	}
	return kept
}

// readKubelet reads the sources in the order in which they beat each other.
func (b *builder) readKubelet() {
	k := b.Kubelet
	b.heldFlags = flagWords(b.withoutSwallowed(b.held[kubeletArg]))
	labels, taints := registrationWords(b.held)
	file, dir := kubelet.LastValue(b.heldFlags, "config"), kubelet.LastValue(b.heldFlags, "config-dir")
	k.OwnConfig, k.OwnDropIns = file != "", dir != ""
	if b.release.has(kubeletFolder) {
		k.ReadFlags(taints, setting.Existing) // they are in the folder's first file
		b.readKubeletFolder(file, dir)
		taints = nil
	} else {
		b.mainFile = b.readKubeletFile(file, true)
		b.readKubeletDir(dir)
	}
	b.forgetBeaten()
	k.ReadFlags(slices.Concat(labels, taints, b.heldFlags), setting.Existing)
	typedLabels, typedTaints := registrationWords(b.typedItems)
	k.ReadFlags(slices.Concat(typedLabels, typedTaints, flagWords(b.typedItems[kubeletArg])), setting.Input)
	if b.FileMayWrite(kubeletDropIns(b.dataDir)+"/", file, dir+"/") {
		k.AddUnknown()
	}
	b.keepServiceLB()
	b.closeReadOnlyPort()
}

// readKubeletFolder reads the drop-ins. The program copies what --config and --config-dir name in among them.
func (b *builder) readKubeletFolder(file, dir string) {
	folder := kubeletDropIns(b.dataDir)
	copiedFile, copiedDir := folder+"/10-cli-config.conf", folder+"/20-cli-config-dir"
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(b.filesIn(folder, ".conf"), copiedFile, copiedDir)))) {
		switch {
		case name == copiedFile && file != "" && !strings.HasPrefix(file, folder):
			b.readKubeletFile(file, false)
		case name == copiedDir && !strings.HasPrefix(dir, folder):
			b.readKubeletDir(dir)
		case b.Timeline.Changes(name) != nil:
			b.readKubeletFile(name, false)
		}
	}
}

func (b *builder) readKubeletDir(dir string) {
	if dir != "" {
		for _, name := range b.filesIn(path.Clean(dir), ".conf") {
			b.readKubeletFile(name, false)
		}
	}
}

// readKubeletFile returns the document too, if all of it is known.
func (b *builder) readKubeletFile(name string, isMain bool) value.Value {
	if name == "" {
		return value.Value{}
	}
	doc, isRead := b.readYAML(name, "")
	if doc.IsNull() || !isRead {
		b.Set.AddUnreadable(kubelet.Fields)
		return value.Value{}
	}
	for _, header := range []string{"apiVersion", "kind"} {
		if doc.Get(header).IsNull() {
			b.Problems.Add(problem.ValueMissing, doc.At(), "The kubelet exits on %s, which has no %s.", name, header)
		}
	}
	literal := timeline.Literal(doc.Value)
	b.Kubelet.ReadExisting(doc.With(literal), isMain)
	if !value.Equal(literal, doc.Value) {
		return value.Value{}
	}
	return doc.Value
}

// forgetBeaten takes back what the files so far give a field that the program passes as a flag.
func (b *builder) forgetBeaten() {
	base := b.base()
	for _, f := range slices.SortedFunc(slices.Values(b.ownFlags()), func(x, y *kubelet.Field) int { return strings.Compare(x.Path, y.Path) }) {
		isReported := f == kubelet.ReadOnlyPort && b.opensReadOnlyPort()
		// The program works these out at boot, so no apply will show that the file agrees.
		isByInstance := f == kubelet.ClusterDNS || (f == kubelet.ResolvConf && b.given("resolv-conf").IsNull())
		for _, e := range b.Set.From(setting.Existing, f.Key()...) {
			own := base[f].Or(f.Default()).Get(e.Key[len(f.Key()):]...)
			isSame := e.Is(own) || e.Value.IsEmpty() || (own.IsNull() && f.IsZero(e.Value))
			waitsForApply := own.IsUnknown() && !isByInstance
			if !isReported && !isSame && !waitsForApply {
				e.Report(b.Problems, problem.Lost, "%s gives the kubelet --%s, which beats this file. Use %s, or kubelet-arg.", b.title, f.Flag.Name, f.Name)
				isReported = true
			}
			b.Set.Forget(setting.Existing, e.Key)
		}
	}
}

// keepServiceLB adds the load balancer's sysctls to a typed list, which takes the place of the program's.
func (b *builder) keepServiceLB() {
	key := kubelet.AllowedUnsafeSysctls.Key()
	for _, e := range slices.Concat(b.Set.From(setting.Input, key...), b.Set.From(setting.Baseline, key...)) {
		isRepeat := slices.ContainsFunc(b.Set.From(setting.Existing, key...), func(theirs *setting.Entry) bool { return theirs.Is(e.Value) })
		switch needed := b.hasServiceLB(); {
		case needed.IsFalse() || isRepeat || e.Value.Kind != value.List:
			continue
		case needed.IsUnknown() || e.Value.HasUnknown() || b.ExistingIsUnknown():
			e.Value = value.ListOf(append(slices.Clip(e.Value.Items), value.UnknownValue)...)
		default:
			e.Value = value.Strings(append(e.Value.Texts(), lackingForServiceLB(e.Value)...)...)
		}
	}
}

func lackingForServiceLB(allowed value.Value) []string {
	return slices.DeleteFunc(slices.Clone(serviceLBSysctls), func(name string) bool {
		return slices.ContainsFunc(allowed.Texts(), func(pattern string) bool {
			prefix, isPrefix := strings.CutSuffix(pattern, "*")
			return pattern == name || (isPrefix && strings.HasPrefix(name, prefix))
		})
	})
}

// closeReadOnlyPort is for the releases that leave it open by mistake. Data that starts its own node keeps its bytes.
func (b *builder) closeReadOnlyPort() {
	if b.opensReadOnlyPort() && !b.isStarted() && !b.Set.Has(setting.Baseline, kubelet.ReadOnlyPort.Key()) {
		b.Kubelet.Read(kubelet.ReadOnlyPort, b.Config.Attr("kubernetes_version").With(value.Int(0)), setting.Baseline)
	}
}
