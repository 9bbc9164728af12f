package talos

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const seccompKey = "defaultRuntimeSeccompProfileEnabled"

// kubeletBase follows NewKubeletConfiguration in controllers/k8s/kubelet_spec.go, for a worker with a generated config.
var kubeletBase = kubelet.Values{
	kubelet.AuthenticationX509ClientCAFile:  value.Str("/etc/kubernetes/pki/ca.crt"),
	kubelet.CgroupRoot:                      value.Str("/"),
	kubelet.ClusterDNS:                      kubelet.ByInstance,
	kubelet.ClusterDomain:                   value.Str("cluster.local"),
	kubelet.ContainerRuntimeEndpoint:        value.Str("unix:///run/containerd/containerd.sock"),
	kubelet.FailSwapOn:                      value.Boolean(false),
	kubelet.FeatureGates:                    value.MapOf(value.Fields{"LocalStorageCapacityIsolationFSQuotaMonitoring": value.Boolean(true)}),
	kubelet.KubeletCgroups:                  value.Str("/podruntime/kubelet"),
	kubelet.LoggingFormat:                   value.Str("json"),
	kubelet.OOMScoreAdj:                     value.Int(-450),
	kubelet.ProtectKernelDefaults:           value.Boolean(true),
	kubelet.ResolvConf:                      value.Str("/system/resolved/resolv.conf"),
	kubelet.RotateCertificates:              value.Boolean(true),
	kubelet.SeccompDefault:                  value.Boolean(true),
	kubelet.SerializeImagePulls:             value.Boolean(false),
	kubelet.ShutdownGracePeriod:             value.Str("30s"),
	kubelet.ShutdownGracePeriodCriticalPods: value.Str("10s"),
	kubelet.StaticPodURL:                    kubelet.ByInstance,
	kubelet.StreamingConnectionIdleTimeout:  value.Str("5m"),
	kubelet.SystemCgroups:                   value.Str("/system"),
	kubelet.SystemReserved:                  value.StringMap(map[string]string{"cpu": "50m", "ephemeral-storage": "256Mi", "memory": "384Mi", "pid": "100"}),
	kubelet.TLSMinVersion:                   value.Str("VersionTLS13"),
}

var (
	// refusedKeys may not be in the kubelet's config at all (pkg/machinery/kubelet/kubelet.go).
	refusedKeys = strings.Fields("apiVersion authentication authorization cgroupRoot kind kubeletCgroups port protectKernelDefaults resolvConf rotateCertificates seccompDefault staticPodPath systemCgroups")
	// overwritten are lost there in silence, and refilled get Talos's own value in place of a zero.
	overwritten = []*kubelet.Field{kubelet.ContainerRuntimeEndpoint, kubelet.StaticPodURL}
	refilled    = []*kubelet.Field{
		kubelet.ClusterDNS, kubelet.ClusterDomain, kubelet.LoggingFormat, kubelet.StreamingConnectionIdleTimeout, kubelet.SystemReserved, kubelet.TLSMinVersion,
	}
	// deniedFlags keep Talos from starting any kubelet.
	deniedFlags = strings.Fields("bootstrap-kubeconfig cert-dir config container-runtime-endpoint kubeconfig")
)

// isProtected is false for seccompDefault, which has a key of its own.
func isProtected(f *kubelet.Field) bool {
	return f != kubelet.SeccompDefault && (slices.Contains(refusedKeys, f.Keys()[0]) || slices.Contains(overwritten, f))
}

// layout has where one generation of the config keeps the kubelet's and the Node's keys.
type layout struct{ kubelet, config, labels, taints place }

var (
	inKubelet = place{documentID: documentID{kind: kubeletKind}}
	inNode    = place{documentID: documentID{kind: nodeKind}}
)

// hasDocument reports whether the patched config has one of the later layout's. A patch may delete it, to keep the keys of machine.
func (b *builder) hasDocument(p place) bool {
	isDeleted := b.indexOf(p.documentID) >= 0 && b.at(p).IsNull()
	return b.hasKubeletDocuments() && !isDeleted
}

// layout follows the existing data where that has the keys, so that they are read alike whatever the version.
func (b *builder) layout() layout {
	at := layout{inMachine("kubelet"), inMachine("kubelet", "extraConfig"), inMachine("nodeLabels"), inMachine("nodeTaints")}
	if b.at(inKubelet).IsKnown() || (b.hasDocument(inKubelet) && b.at(at.kubelet).IsNull()) {
		at.kubelet, at.config = inKubelet, inKubelet.then("config")
	}
	if b.at(inNode).IsKnown() || (b.hasDocument(inNode) && b.at(at.labels).Or(b.at(at.taints).Value).IsNull()) {
		at.labels, at.taints = inNode.then("labels"), inNode.then("taints")
	}
	return at
}

// checkLayout follows V1Alpha1ConflictValidate in pkg/machinery/config/types/k8s.
func (b *builder) checkLayout() {
	const orVersion = "or set talos.version to the one that the config is generated for."
	for _, key := range []string{"kubelet", "nodeAnnotations", "nodeLabels", "nodeTaints"} {
		later := inNode
		if key == "kubelet" {
			later = inKubelet
		}
		if c := b.at(inMachine(key)); c.IsKnown() && b.hasDocument(later) {
			b.Problems.Add(problem.KeyVersion, c.At(), "A config for %s has a %s, and Talos refuses this together with it. Move it there, delete that document with $patch: delete, %s", b.version, later.kind, orVersion)
		}
	}
	for _, d := range b.docs {
		isLater := slices.Contains([]string{kubeletKind, nodeKind, etcFileKind, specKind, customizationKind}, d.id.kind)
		if isLater && b.version != 0 && !b.hasKubeletDocuments() {
			b.Problems.Add(problem.KeyVersion, d.Attr("kind").At(), "%s came with Talos %s. Use the keys of machine, %s", d.id.kind, withKubeletDocuments, orVersion)
		}
	}
}

func (b *builder) base() kubelet.Values {
	base := kubeletBase.With(kubelet.Values{kubelet.ClusterDomain: b.domain()})
	for _, f := range kubelet.Root.Leaves() {
		if isProtected(f) || f == kubelet.HealthzPort || f == kubelet.CgroupDriver {
			base[f] = base[f].Or(f.DefaultIn(b.Kubelet.Version))
		}
	}
	if b.role == roleControlPlane {
		base[kubelet.SystemReserved] = base[kubelet.SystemReserved].Replace(value.Str("512Mi"), "memory")
	}
	base[kubelet.StaticPodPath] = value.Str("")
	if asBoolean(b.at(inMachine("kubelet", "disableManifestsDirectory"))).IsFalse() {
		base[kubelet.StaticPodPath] = value.Str(manifestsDir)
	}
	return base
}

func (b *builder) profile() kubelet.Profile {
	p := kubelet.Profile{
		Base: b.base(), MainFile: true, KeepsSpaces: true, ManagedFlags: map[string]string{},
		ManagedFields: map[*kubelet.Field]string{
			kubelet.CgroupDriver: "Talos has no systemd",
			kubelet.HealthzPort:  "Talos waits for the kubelet on port 10248", // internal/app/machined/pkg/system/services/kubelet.go
		},
	}
	for _, flag := range deniedFlags {
		p.ManagedFlags[flag] = "Talos starts no kubelet with it"
	}
	for _, e := range b.Set.Under(kubelet.Fields) {
		f := kubelet.FieldOf(e)
		// A flag beats Talos's config, and Talos passes it on. Existing data that is not known yet may have one.
		isByFlag := f != kubelet.ContainerRuntimeEndpoint && (e.FromFlag || b.ExistingIsUnknown())
		if f != nil && isProtected(f) && !isByFlag && (e.Rank != setting.Existing || slices.Contains(overwritten, f)) {
			p.ManagedFields[f] = "Talos sets it itself, and takes no other value in the kubelet's config"
		}
		if slices.Contains(refilled, f) && len(e.Key) == len(f.Key()) && f.IsZero(e.Value) {
			p.OwnFlags = append(p.OwnFlags, f)
		}
	}
	return p
}

func (b *builder) readExistingKubelet() {
	b.checkLayout()
	at := b.layout()
	b.checkImage(b.at(at.kubelet.then("image")))
	b.Kubelet.Read(kubelet.SeccompDefault, asBoolean(b.at(at.kubelet.then(seccompKey))), setting.Existing)
	if dns := b.at(at.kubelet.then("clusterDNS")); !dns.IsEmpty() {
		b.Kubelet.Read(kubelet.ClusterDNS, dns, setting.Existing)
	}
	b.readKubeletConfig(b.typedAt(at.config))
	b.readExtraArgs(b.at(at.kubelet.then("extraArgs")))
	for key, c := range b.at(at.labels).Pairs() {
		b.Kubelet.ReadLabels(b.at(at.labels).With(value.MapOf(value.Fields{key: c.Or(value.Str(""))})), setting.Existing)
	}
	b.readNodeTaints(b.at(at.taints))
}

func (b *builder) checkImage(image value.Cursor) {
	name, _, _ := strings.Cut(image.Text, "@")
	if m := imageVersion.FindStringSubmatch(name); m != nil && m[1] != b.Kubelet.Version.String() {
		b.Problems.Add(problem.ValueInvalid, image.At(), "This is the kubelet of %s, and kubernetes_version is %s. Give both the same version.", m[1], b.Kubelet.Version)
	}
}

var imageVersion = regexp.MustCompile(`:v(1\.\d+)\.[^/]*$`)

func (b *builder) readKubeletConfig(config value.Cursor) {
	if config.Kind != value.Map {
		config.Is(value.Map, b.Problems)
		return
	}
	config = config.With(config.Clone())
	for _, key := range refusedKeys {
		if _, has := config.Fields[key]; has {
			advice := "Remove it."
			if key == kubelet.SeccompDefault.Path {
				advice = "Use " + seccompKey + "."
			}
			b.Problems.Add(problem.KubeletManaged, config.Attr(key).At(), "Talos refuses %s here, whatever its value. %s", key, advice)
			delete(config.Fields, key)
		}
	}
	for _, f := range refilled {
		if c := config.Attr(f.Keys()...); c.IsKnown() && f.IsZero(c.Value) {
			b.Problems.AddFor(problem.LostZero, c.At(), f.Name, "Talos takes %s as unset, and gives %s its own value. Give it as a flag.", c.Show(), f.Path)
			delete(config.Get(f.Keys()[:len(f.Keys())-1]...).Fields, f.Keys()[len(f.Keys())-1])
		}
	}
	if reserved := config.Attr(kubelet.SystemReserved.Keys()...); reserved.Kind == value.Map {
		b.Kubelet.Clear(kubelet.SystemReserved, reserved)
	}
	b.Kubelet.ReadExisting(config, true)
}

// valuesOf gives a flag's values. From 1.13 it may have a list of them.
func valuesOf(flag value.Value) []string {
	if flag.Kind == value.List {
		return flag.Texts()
	}
	return []string{flag.Text}
}

func (b *builder) readExtraArgs(args value.Cursor) {
	var words []kubelet.Word
	for flag, c := range args.Pairs() {
		at := c.At()
		switch {
		case strings.HasPrefix(flag, "-"):
			b.Problems.Add(problem.KubeletFlag, at, "Talos puts two dashes before each key, so the kubelet would exit on this. Leave them out.")
			continue
		case flag == kubelet.ContainerRuntimeEndpoint.Flag.Name:
			b.Problems.Add(problem.KubeletManaged, at, "Talos starts no kubelet with this flag, whatever its value. Remove it.")
			continue
		case flag == kubelet.SeccompDefault.Flag.Name && c.Text == "false" && !b.Set.Given(kubelet.SeccompDefault.Key()...).IsFalse():
			b.Problems.Add(problem.Lost, at, "The kubelet turns seccomp on if its config does, whatever this says. Set %s to false.", seccompKey)
			continue
		case flag == "node-labels":
			b.labelsFlag = at
		}
		for _, text := range valuesOf(c.Value) {
			words = append(words, kubelet.Word{Text: "--" + flag + "=" + text, At: at})
		}
	}
	b.Kubelet.ReadFlags(words, setting.Existing)
}

// taintOf follows ParseTaint in pkg/machinery/labels/taints.go.
func taintOf(key, text string) kubelet.Taint {
	v, effect, hasValue := strings.Cut(text, ":")
	if !hasValue {
		v, effect = "", text
	}
	return kubelet.Taint{Key: key, Value: v, Effect: effect}
}

// readNodeTaints follows syncOnce in controllers/k8s/node_apply.go, which sends one update for the labels and the taints.
func (b *builder) readNodeTaints(taints value.Cursor) {
	for key, c := range taints.Pairs() {
		t := taintOf(key, c.Text)
		isRegistered := slices.ContainsFunc(b.Set.From(setting.Existing, kubelet.Taints), func(e *setting.Entry) bool { return kubelet.TaintOf(e) == t })
		if b.role == roleWorker && b.version != 0 && !b.hasKubeletDocuments() && !isRegistered {
			b.Problems.Add(problem.SettingLost, c.At(), "A worker may not change its own taints, so nodeTaints has no effect, and its labels are lost in the same update. Use a taint block.")
		}
		b.Kubelet.ReadJoinedTaints([]kubelet.Word{{Text: "--register-with-taints=" + t.String(), At: c.At()}})
	}
}

func (l *lowered) lowerKubelet() {
	at, d := l.layout(), l.kubelet.Delivery
	config := d.Config.Clone()
	if seccomp := config.Get(kubelet.SeccompDefault.Path); seccomp.IsKnown() {
		l.put(at.kubelet.then(seccompKey), seccomp)
		delete(config.Fields, kubelet.SeccompDefault.Path)
	}
	// Talos reserves nothing of its own once this map has a key.
	if config.Get(kubelet.SystemReserved.Path).Kind == value.Map {
		config.Put(l.kubelet.Value(kubelet.SystemReserved), kubelet.SystemReserved.Path)
	}
	l.putTree(at.config, config)
	l.lowerFlags(at.kubelet.then("extraArgs"))
	for _, e := range l.Set.Pending(kubelet.Labels) {
		l.put(at.labels.then(e.Leaf()), e.Value)
	}
	l.dropOverriddenLabels(at.kubelet.then("extraArgs", "node-labels"))
	l.lowerTaints(at)
}

// dropOverriddenLabels takes them out of the kubelet's flag, since Talos changes no label that it has not set itself (controllers/k8s/node_apply.go).
func (l *lowered) dropOverriddenLabels(flag place) {
	given := strings.Split(strings.Join(valuesOf(l.at(flag).Value), ","), ",")
	kept := slices.DeleteFunc(slices.Clone(given), func(label string) bool {
		key, _, _ := strings.Cut(label, "=")
		e := l.Set.Get(kubelet.Labels, strings.TrimSpace(key))
		return e != nil && e.IsPending()
	})
	if len(kept) < len(given) && l.at(flag).IsKnown() {
		l.put(flag, value.Str(strings.Join(kept, ",")))
	}
}

// lowerFlags gives each flag one value, since they are the keys of a map.
func (l *lowered) lowerFlags(args place) {
	d := l.kubelet.Delivery
	given := map[string][]string{}
	for _, flag := range d.Drop {
		l.remove(args.then(flag))
	}
	for _, a := range d.Flags {
		flag, old := kubelet.AllFlags[a.Name], l.at(args.then(a.Name))
		if a.Name == "node-labels" {
			continue
		}
		if flag.IsMap() && given[a.Name] == nil && old.IsKnown() && !slices.Contains(d.Drop, a.Name) {
			given[a.Name] = valuesOf(old.Value)
		}
		if given[a.Name] = append(given[a.Name], a.Value); flag.IsMap() {
			a.Value = flag.Merge(given[a.Name])
		}
		l.put(args.then(a.Name), value.Str(a.Value))
	}
}

// lowerTaints has the kubelet register them, which a worker may do too.
func (l *lowered) lowerTaints(at layout) {
	var texts []string
	objects := value.ListOf()
	for _, t := range l.kubelet.Taints {
		texts, objects.Items = append(texts, t.String()), append(objects.Items, t.Object())
		if old := l.at(at.taints.then(t.Key)); old.IsKnown() && taintOf(t.Key, old.Text).Effect == t.Effect && taintOf(t.Key, old.Text) != t {
			l.put(at.taints.then(t.Key), value.Str(t.Value+":"+t.Effect))
		}
	}
	switch flag := at.kubelet.then("extraArgs", "register-with-taints"); {
	case texts == nil:
		return
	case l.at(flag).IsKnown():
		l.put(flag, value.Str(strings.Join(texts, ",")))
	default:
		l.put(at.config.then(kubelet.RegisterWithTaints.Path), objects)
	}
}
