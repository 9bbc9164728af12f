package kubeadm

import (
	"cmp"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// component is a program of the control plane: its map of extra arguments, its place in ClusterConfiguration, and its patch target.
type component struct{ input, path, pod string }

var components = [...]component{
	{"api_server_extra_args", "apiServer", "kube-apiserver"}, {"controller_manager_extra_args", "controllerManager", "kube-controller-manager"},
	{"scheduler_extra_args", "scheduler", "kube-scheduler"}, {"etcd_extra_args", "etcd.local", "etcd"},
}

// addInput adds an input under its key in kubeadm's config.
func (b *builder) addInput(c value.Cursor, show setting.Show, kind, dotted string, same func(a, b value.Value) bool) {
	if c.MayBeSet() {
		b.Set.Add(setting.Entry{Key: key(kind, dotted), Value: c.Value, At: c.At(), Name: c.Path, Rank: setting.Input, Show: show, Same: same})
	}
}

func (b *builder) ReadInputs() {
	block := b.Config.Attr(name)
	b.api = cmp.Or(b.api, APIFor(b.Kubelet.Version))
	linux.ReadInputs(b.Node)
	for _, doc := range kubelet.Documents(block.Attr("extra_config"), b.Problems) {
		b.readDocument(doc.Cursor, setting.Input, !doc.FromText)
	}
	b.Kubelet.ReadFlags(b.flags[setting.Input], setting.Input)
	if !b.kubeletIsBeside() {
		b.withdrawUndone()
	}
	b.readRole(block)
	b.readPatches(block.Attr("patches"))
	b.findRuntime()
	b.readPrepareHost(block.Attr(prepareHost))
	b.readInstall(block)
	if b.hasContainerd() {
		b.readContainerd(block.Attr(prepareHost))
	}
	b.Kubelet.AllowSwap()
	b.keepSwap()
	b.moveVolumePlugins()
	if !b.kubeletIsBeside() {
		b.Kubelet.ImplyFollowers()
	}
	if b.role == noRole {
		b.Set.AddUnreadable(name)
		b.findPorts()
	} else {
		b.readForRole(block)
	}
	proxy.Read(b.Node, b.direct())
	b.implyProxyPatches()
}

// readForRole reads the inputs whose place in kubeadm's config depends on the role.
func (b *builder) readForRole(block value.Cursor) {
	if address := block.Attr("advertise_address"); address.MayBeSet() {
		b.Set.Add(setting.Entry{Key: setting.Key{kubelet.Flags, "node-ip"}, Value: address.Value, At: address.At(), Name: address.Path, Rank: setting.Baseline, Show: setting.Plain})
	}
	nodeName := block.Attr("node_name")
	b.addInput(nodeName.With(nodeName.MapStrings(strings.ToLower)), setting.Plain, b.nodeKind(), "nodeRegistration.name", func(x, y value.Value) bool { return strings.EqualFold(x.Text, y.Text) })
	if b.role == roleInit {
		b.readInit(block)
	} else {
		b.readJoin(block)
	}
	if b.role != roleWorker {
		b.readAdvertiseAddress(block.Attr("advertise_address"))
		b.addInput(b.Config.Attr("ports", "api_server"), setting.Plain, b.nodeKind(), b.localAPI()+"bindPort", nil)
		b.Input(block.Attr("control_plane_taint"), setting.Plain, name, "control_plane_taint")
		b.readPKI(block.Attr("pki"))
		b.Set.ReadFrom(externalEtcd, func() { b.readExternalEtcd(block.Attr(externalEtcd)) })
	}
	b.readEndpoint()
	b.findPorts()
	b.readPorts()
}

func (b *builder) bindPortKey() setting.Key { return key(b.nodeKind(), b.localAPI()+"bindPort") }

func (b *builder) localAPI() string {
	if b.role == roleInit {
		return "localAPIEndpoint."
	}
	return "controlPlane.localAPIEndpoint."
}

func (b *builder) readRole(block value.Cursor) {
	b.Input(block.Attr("role"), setting.Plain, name, "role")
	if e := b.given(setting.Key{name, "role"}); e != nil {
		b.role = e.Value.Text
		b.checkRoleInputs(block)
	} else if !b.Set.MaySet() && (b.readable() || b.hasOwnInputs()) {
		b.Problems.Add(problem.ValueUnusable, block.At(), `Set role to "init", "control_plane" or "worker" in the kubeadm block.`)
	}
}

// hasOwnInputs reports whether it is certain that an input is set which only kubeadm's config can carry.
func (b *builder) hasOwnInputs() bool {
	ports := b.Config.Get("ports").Replace(value.Value{}, "kubelet")
	own := b.Config.Get(name)
	for _, ofTheHost := range []string{prepareHost, install, packageRepository} {
		own = own.Replace(value.Value{}, ofTheHost)
	}
	return slices.ContainsFunc([]value.Value{own, b.Config.Get(node.Cluster), ports}, func(block value.Value) bool {
		return slices.ContainsFunc(block.Keys(), func(input string) bool {
			v := block.Get(input)
			return v.IsKnown() && !v.IsEmpty() && !v.IsOnlyUnknown()
		})
	})
}

// roleInputs has the inputs that some roles cannot use.
var roleInputs = []struct {
	roles, inputs []string
	why           string
}{
	{
		[]string{roleControlPlane, roleWorker},
		[]string{"cert_sans", "api_server_extra_args", "controller_manager_extra_args", "scheduler_extra_args", "etcd_extra_args"},
		`This is for the whole cluster, and a join takes it from there. Set it on the node with role = "init".`,
	},
	{
		[]string{roleInit},
		[]string{"ca_cert_hashes", "unsafe_skip_ca_verification"},
		"Only a join verifies the CA. Remove this from the init node.",
	},
	{
		[]string{roleWorker},
		[]string{"pki", "external_etcd", "certificate_key", "control_plane_taint"},
		"Only a control plane takes this. Remove it from the worker.",
	},
}

func (b *builder) checkRoleInputs(block value.Cursor) {
	for input, c := range block.Attrs() {
		isDefault := c.IsEmpty() || (c.IsFalse() && input != "control_plane_taint")
		if isDefault || c.IsOnlyUnknown() {
			continue
		}
		for _, rule := range roleInputs {
			if slices.Contains(rule.roles, b.role) && slices.Contains(rule.inputs, input) {
				b.Problems.Add(problem.KubeadmRole, c.At(), "%s", rule.why)
			}
		}
	}
}

func sameDuration(a, b value.Value) bool {
	x, errX := time.ParseDuration(a.Text)
	y, errY := time.ParseDuration(b.Text)
	return errX == nil && errY == nil && x == y
}

func (b *builder) readInit(block value.Cursor) {
	b.addInput(block.Attr("token"), setting.Masked, initKind, "bootstrapToken.token", nil)
	b.addInput(block.Attr("token_ttl"), setting.Plain, initKind, "bootstrapToken.ttl", sameDuration)
	b.addInput(block.Attr("certificate_key"), setting.Masked, initKind, "certificateKey", nil)
	b.addInput(block.Attr("cert_sans"), setting.Plain, clusterKind, "apiServer.certSANs", nil)
	for _, t := range [...][2]string{{"name", "clusterName"}, {"service_cidr", "networking.serviceSubnet"}, {"pod_cidr", "networking.podSubnet"}} {
		b.addInput(b.Config.Attr(node.Cluster, t[0]), setting.Plain, clusterKind, t[1], nil)
	}
	for _, component := range components {
		args := key(clusterKind, component.path+".extraArgs")
		for flag, c := range b.Pairs(block.Attr(component.input), args...) {
			b.addArg(args, flag, c, c.Path, setting.Input)
		}
	}
	b.readVersion()
	b.implyPause()
	if b.fixed == nil {
		b.implyDomain()
		b.implyKubeProxy()
	}
}

func (b *builder) readVersion() {
	version, c := b.Kubelet.Version, b.Config.Attr("kubernetes_version")
	k := key(clusterKind, "kubernetesVersion")
	if b.given(k) == nil && (b.config != nil || b.call != nil) { // the existing data leaves it to kubeadm
		return
	}
	if version.Patch != "" {
		b.addInput(c.With(value.Str(version.Tag())), setting.Plain, clusterKind, "kubernetesVersion", func(a, b value.Value) bool {
			return strings.TrimPrefix(a.Text, "v") == strings.TrimPrefix(b.Text, "v")
		})
		return
	}
	old := b.Set.Given(k...)
	mayHavePatch := old.IsUnknown() || strings.HasPrefix(strings.TrimPrefix(old.Text, "v"), version.String()+".")
	if !mayHavePatch {
		b.Problems.Add(problem.ValueMissing, c.At(), `On the init node the version picks the control plane's images, so it needs its patch number, as in "%s.3".`, version)
	}
}

func (b *builder) readJoin(block value.Cursor) {
	b.addInput(block.Attr("token"), setting.Masked, joinKind, "discovery.bootstrapToken.token", nil)
	if unsafe := block.Attr("unsafe_skip_ca_verification"); !unsafe.IsFalse() || b.given(key(joinKind, "discovery.bootstrapToken.unsafeSkipCAVerification")) != nil {
		b.addInput(unsafe, setting.Plain, joinKind, "discovery.bootstrapToken.unsafeSkipCAVerification", nil)
	}
	if b.role == roleControlPlane {
		b.addInput(block.Attr("certificate_key"), setting.Masked, joinKind, "controlPlane.certificateKey", nil)
	}
	b.readHashes(block)
}

func (b *builder) endpointKey() setting.Key {
	if b.role == roleInit {
		return key(clusterKind, "controlPlaneEndpoint")
	}
	return key(joinKind, "discovery.bootstrapToken.apiServerEndpoint")
}

func (b *builder) readEndpoint() {
	c := b.Config.Attr(node.Cluster, "endpoint")
	bind := b.Set.Given(b.bindPortKey()...).Or(b.Config.Get("ports", "api_server"))
	host, port, ok := node.SplitEndpoint(c.Text)
	bindPort := cmp.Or(bind.Text, "6443")
	switch {
	case c.IsNull():
		return
	case c.IsUnknown(), ok && port == "" && bind.IsUnknown():
		c.Value = value.UnknownValue
	case ok:
		c.Value = value.Str(net.JoinHostPort(strings.ToLower(host), cmp.Or(port, bindPort)))
	}
	b.Set.Add(setting.Entry{Key: b.endpointKey(), Value: c.Value, At: c.At(), Name: c.Path, Rank: setting.Input, Show: setting.Plain, Same: func(x, y value.Value) bool {
		hostX, portX, _ := node.SplitEndpoint(x.Text)
		hostY, portY, _ := node.SplitEndpoint(y.Text)
		mayBeBound := bind.IsUnknown() && (portX == "" || portY == "")
		samePort := cmp.Or(portX, bindPort) == cmp.Or(portY, bindPort)
		return strings.EqualFold(hostX, hostY) && (samePort || mayBeBound)
	}})
}
