package usernetes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const (
	roleControlPlane = "control_plane"
	roleWorker       = "worker"
)

// bundle is one tenant while it is checked and rendered.
type bundle struct {
	config   value.Cursor
	problems *problem.List
	// ports are zero while they are unknown or wrong.
	ports       ports.Tenant
	slots, step int64
	hostPorts   value.Value
	hosts       []*host
	// shared is what every node gets. A host that adds labels or taints has its own.
	shared               *settings
	caCert, caKey, pinCA string
}

// settings are the merged kubelet and runtime settings of one node.
type settings struct {
	*node.Node
	runtime  *containerd.Settings
	delivery kubelet.Delivery
}

// Build checks a configuration, in which any value may be unknown, and renders it if none is.
func Build(config value.Value) node.Result {
	c := value.Cursor{Value: config}
	b := &bundle{config: c, problems: node.NewProblems(c)}
	b.checkText()
	b.readPorts()
	containerd.CheckBlock(c.Attr("runtime"), b.problems)
	b.shared = b.merge(value.Cursor{}, true)
	b.readHosts()
	b.readJoin()
	var outputs value.Fields
	switch {
	case b.problems.Failed():
	case config.HasUnknown():
		outputs = value.Fields{"files": value.UnknownValue, "env": value.UnknownValue, "host_ports": b.hostPorts, "nodes": b.unknownNodes()}
	default:
		outputs = b.render()
	}
	return node.Result{Problems: b.problems.All(), Outputs: outputs}
}

// These go unquoted into make, the shell, compose and systemd, so each is held to a safe alphabet.
var textRules = []struct {
	input   string
	pattern *regexp.Regexp
	want    string
}{
	{"name", regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,31}$`), "at most 32 lower-case letters, digits, '-' and '_', starting with a letter or digit"},
	{"user", regexp.MustCompile(`^[a-z_][a-z0-9_.-]{0,31}$`), "an account's name"},
	{"node_image", regexp.MustCompile(`^[\w][\w.:/@-]*$`), "an image's name"},
	{"shared_dir", regexp.MustCompile(`^(/[\w.@+-]+)+/?$`), "an absolute path of letters, digits and . _ @ + -"},
	{"source", regexp.MustCompile(`^[\w/][!-~]*$`), "a Git repository's URL or path"},
	{"revision", regexp.MustCompile(`^\w[\w./-]*$`), "a commit or tag"},
	{"container_engine", regexp.MustCompile(`^(docker|podman|nerdctl)$`), `"docker", "podman" or "nerdctl"`},
}

func (b *bundle) checkText() {
	for _, rule := range textRules {
		if c := b.config.Attr(rule.input); c.IsKnown() && !rule.pattern.MatchString(c.Text) {
			b.problems.Add(problem.ValueUnusable, c.At(), "%s is not %s.", c.Show(), rule.want)
		}
	}
	hosts, tenant := b.config.Get("node"), b.config.Attr("name")
	switch user := b.config.Get("user").Or(tenant.Value); {
	case user.Text == "root":
		b.problems.Add(problem.UsernetesNeeds, problem.At("user"), "A rootless node cannot run as root. Set user.")
	case len(hosts.Items) > 0 && b.config.Get("user").IsNull() && strings.IndexAny(tenant.Text, "0123456789") == 0:
		b.problems.Add(problem.ValueMissing, tenant.At(), "An account's name cannot start with a digit, so this cannot be the user's too. Set user.")
	}
	for _, input := range []string{"user", "source", "revision"} {
		if c := b.config.Attr(input); c.IsKnown() && len(hosts.Items) == 0 && !hosts.IsUnknown() {
			b.problems.Add(problem.NoEffect, c.At(), "This is for the user_data of node blocks, and there are none.")
		}
	}
}

var imageVersion = regexp.MustCompile(`:v?(1\.\d+)\.\d+`)

func (b *bundle) readPorts() {
	b.slots, b.step = 1, 100
	for _, n := range []struct {
		input string
		into  *int64
		most  int64
	}{{"job_slots", &b.slots, maxSlots}, {"job_port_step", &b.step, 60000}} {
		c := b.config.Attr(n.input)
		if given, ok := c.Between(problem.ValueUnusable, b.problems, 1, n.most); ok {
			*n.into = given
		} else if c.MayBeSet() {
			b.slots = 1
			b.hostPorts = value.UnknownValue
		}
		if c.IsKnown() && len(b.config.Get("node").Items) > 0 {
			b.problems.Add(problem.UsernetesNodes, c.At(), "Slots are for batch jobs, which have no node blocks. Remove one or the other.")
		}
	}
	for i, role := range ports.Roles {
		c := b.config.Attr("ports", role.Name)
		if role.Name == "kubelet" && c.IsNull() {
			c = b.config.Attr("kubelet", "port")
		}
		n, whole := c.Or(value.Int(standardPorts[i])).Int64()
		switch last := n + (b.slots-1)*b.step; {
		case c.IsUnknown():
			b.hostPorts = value.UnknownValue
		case !whole || n < ports.Unprivileged || n > 65535:
			b.problems.Add(problem.PortRange, c.At(), "%s is not from %d to 65535. A rootless node cannot publish a lower port.", c.Show(), ports.Unprivileged)
			b.ports[i] = n
		case last > 65535:
			b.problems.Add(problem.PortRange, problem.At("job_slots"), "In the last slot the %s port would be %d, which is past 65535.", role.Name, last)
		default:
			b.ports[i] = n
		}
	}
	b.checkHostPorts()
}

// published lists the ports that are known, in one slot.
func (b *bundle) published(slot int64) []ports.Listener {
	var listeners []ports.Listener
	for i, role := range ports.Roles {
		l := ports.Listener{Port: ports.Port{Number: b.ports[i] + slot*b.step, Protocol: role.Protocol}, Purpose: role.Purpose, At: problem.At("ports", role.Name)}
		if slot > 0 {
			l.Purpose += fmt.Sprintf(" of slot %d", slot)
		}
		if b.ports[i] != 0 {
			listeners = append(listeners, l)
		}
	}
	return listeners
}

func (b *bundle) checkHostPorts() {
	var all []ports.Listener
	for slot := range b.slots {
		all = append(all, b.published(slot)...)
	}
	inUse := map[ports.Port]*problem.Path{}
	for item := range b.config.Attr("ports_in_use").Each() {
		parsed, ok := ports.Parse(item.Text)
		if item.IsKnown() && !ok {
			b.problems.Add(problem.ValueInvalid, item.At(), `%s is not a port such as "16443/tcp" or "18472/udp".`, item.Show())
		}
		for _, p := range parsed {
			inUse[p] = item.At()
		}
	}
	var names []string
	for _, l := range all {
		ports.CheckShared(l, b.problems)
		names = append(names, l.String())
		if inUse[l.Port] != nil {
			b.problems.Add(problem.PortClash, l.At, "Port %s, for the %s, is already in use on the hosts: see %s. Choose another.", l.Port, l.Purpose, inUse[l.Port])
		}
	}
	ports.CheckClashes(slices.Concat(ports.InsideNode, all), b.problems)
	b.hostPorts = b.hostPorts.Or(value.Strings(names...))
}

// needs are the kubelet settings that a rootless node cannot do without.
var needs = kubelet.Table("failSwapOn", "false", "featureGates KubeletInUserNamespace", "true")

// merge reads the bundle's settings, and those of one node block, and judges the result.
func (b *bundle) merge(block value.Cursor, controlPlane bool) *settings {
	n := node.New(b.config, b.problems)
	s := &settings{Node: n, runtime: &containerd.Settings{Node: n, Host: containerd.Host{Known: true, BaseSpec: "/etc/containerd/cri-base.json"}}}
	n.ReadKubelet()
	n.Kubelet.ReadLabels(block.Attr("labels"), setting.Input)
	n.Kubelet.ReadTaints(block.Attr("taint"), setting.Input)
	s.runtime.ReadBlock()
	n.Set.Resolve(value.Cursor{}, false)
	profile := kubeadm.Profile(controlPlane)
	profile.Base = profile.Base.Clone()
	for field, v := range needs.Fields {
		profile.Base.Put(v, field)
	}
	n.Kubelet.Profile = profile
	n.Kubelet.Check()
	b.checkNeeds(s)
	// The port is the whole cluster's, and follows the slot, so kubeadm's config has it.
	if port := n.Set.Get(kubelet.Fields, "port"); port != nil {
		port.Pending = false
	}
	s.delivery = n.Kubelet.Deliver()
	s.runtime.Check()
	kubeadm.CheckHealthPort(n)
	return s
}

func (b *bundle) checkNeeds(s *settings) {
	refuse := func(e *setting.Entry, why string) {
		if e != nil {
			e.Report(b.problems, problem.UsernetesNeeds, "%s Remove this.", why)
		}
	}
	for _, e := range s.Set.Under(kubelet.Fields) {
		switch want := needs.Get(e.Key[1:]...); {
		case !e.Value.IsKnown():
		case want.MayBeSet() && !value.Equal(want, e.Value):
			refuse(e, "A rootless kubelet starts only with "+e.Name.String()+" = "+want.Text+".")
		case e.Leaf() == "protectKernelDefaults" && e.Value.IsTrue():
			refuse(e, "A rootless kubelet cannot set the host's sysctls, and would exit on them.")
		case e.Leaf() == "containerRuntimeEndpoint" && e.Value.Text != "unix:///run/containerd/containerd.sock":
			refuse(e, "The node's image has only containerd.")
		case e.Leaf() == "address" && e.Value.Text != "0.0.0.0" && e.Value.Text != "::":
			refuse(e, "The kubelet must listen on the node's private address, to which the host forwards its port.")
		case e.Leaf() == "port" && e.Value.Text != value.Int(b.ports[2]).Text && b.ports[2] != 0:
			refuse(e, "The kubelet's port is published on the host, so it is set in ports.kubelet.")
		}
	}
	for _, flag := range []string{"cloud-provider", "node-ip", "hostname-override"} {
		refuse(s.Set.Get(kubelet.Flags, flag), "Usernetes gives the node its name and addresses itself.")
	}
	refuse(s.Set.Get(kubelet.Labels, "usernetes/host-ip"), "Usernetes sets this label, and finds the host by it.")
	for _, e := range s.Set.Under(node.Rlimits) {
		refuse(e, "A rootless node cannot raise its limits; they come from the user's session on the host.")
	}
	for slot := range b.slots {
		own := slices.DeleteFunc(s.Kubelet.Listeners(), func(l ports.Listener) bool { return l.Purpose == "kubelet API" })
		ports.CheckClashes(slices.Concat(ports.InsideNode, b.published(slot), own), b.problems)
	}
	kubeadm.CheckOwnTaint(s.Node, b.config.Get("control_plane_taint"))
	image := b.config.Attr("node_image")
	if m := imageVersion.FindStringSubmatch(image.Text); m != nil && strings.Contains(image.Text, "kindest/node:") && s.Kubelet.Version.Minor != 0 && m[1] != s.Kubelet.Version.String() {
		b.problems.Add(problem.UsernetesNeeds, image.At(), "This image has Kubernetes %s, and the settings are checked and written for %s.", m[1], s.Kubelet.Version)
	}
	if version := s.Kubelet.Version; version.Minor != 0 && version.Patch == "" && b.config.Get("node_image").IsNull() {
		b.problems.Add(problem.ValueUnusable, problem.At("kubernetes_version"), `The version picks the node's image, so it needs its patch number, as in "%s.3". Or set node_image.`, version)
	}
}

func (b *bundle) readJoin() {
	token, cert := b.config.Attr("token"), b.config.Attr("ca_cert")
	kubeadm.CheckToken(token, b.problems)
	certPEM, keyPEM, parsed := kubeadm.Pair(cert, b.config.Attr("ca_key"), true, b.problems)
	b.caCert, b.caKey = certPEM.Text, keyPEM.Text
	if parsed != nil {
		b.pinCA = kubeadm.Hash(parsed)
	}
	unsafe := b.config.Attr("unsafe_skip_ca_verification")
	switch {
	case token.IsKnown() && cert.IsNull() && unsafe.Or(value.Boolean(false)).IsFalse():
		b.problems.Add(problem.KubeadmUnsafe, token.At(), "With only a token, a worker could not tell the cluster from an impostor. Set ca_cert and ca_key, or ask for unsafe_skip_ca_verification.")
	case token.IsNull() && unsafe.IsTrue():
		b.problems.Add(problem.NoEffect, unsafe.At(), "Without token, workers get the CA's hash in the join file, and verify it.")
	case token.IsNull() && len(b.hosts) > 1 && b.config.Get("shared_dir").IsNull():
		b.problems.Add(problem.UsernetesJoin, problem.At("node"), "Each worker waits until you copy the file join-credentials from the control plane's folder into its own. To join unattended, set token with ca_cert and ca_key, or shared_dir.")
	}
}

func (b *bundle) text(input, fallback string) string {
	return cmp.Or(b.config.Get(input).Text, fallback)
}
