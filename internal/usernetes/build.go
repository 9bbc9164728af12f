package usernetes

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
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
	// ports has a number for each of ports.Roles. Any may be unknown.
	ports       [len(ports.Roles)]value.Value
	slots, step int64
	hostPorts   value.Value
	hosts       []*host
	// shared is what every node gets. A host that adds labels or taints has its own.
	shared               *settings
	caCert, caKey, pinCA string
}

// Build checks a configuration, in which any value may be unknown, and renders it if none is.
func Build(config value.Value) pipeline.Result {
	selectors := []pipeline.Selector{pipeline.Version, pipeline.ContainerdVersion}
	return pipeline.Type{Schema: Schema, Selectors: selectors, Check: check}.Build(config)
}

// check reads what is the whole tenant's, and takes each distinct node through the pipeline.
func check(config value.Cursor, problems *problem.List) pipeline.Checked {
	b := &bundle{config: config, problems: problems}
	b.checkText()
	b.readPorts()
	containerd.CheckBlock(config.Attr("runtime"), problems)
	b.shared = b.lowerNode(value.Cursor{}, true)
	b.checkImage()
	b.checkContainer()
	b.readHosts()
	b.readJoin()
	return b
}

// Outline has the ports and the hosts' names, as far as they are known.
func (b *bundle) Outline(value.Value) value.Fields {
	return value.Fields{"host_ports": b.hostPorts.Or(value.UnknownValue), "nodes": b.unknownNodes().Or(value.UnknownValue)}
}

var imageVersion = regexp.MustCompile(`:v?(1\.\d+)\.\d+`)

func (b *bundle) checkImage() {
	image, version := b.config.Attr("node_image"), b.shared.Kubelet.Version
	m := imageVersion.FindStringSubmatch(image.Text)
	if m != nil && strings.Contains(image.Text, "kindest/node:") && m[1] != version.String() {
		b.problems.Add(problem.UsernetesNeeds, image.At(), "This image has Kubernetes %s, and the settings are checked and written for %s.", m[1], version)
	}
	prebuilt := b.config.Attr("prebuilt_image")
	if image.IsKnown() && prebuilt.IsKnown() {
		b.problems.Add(problem.Conflict, image.At(), "This is what a node's image is built from, and with prebuilt_image none is built. Remove one of them.")
	}
	if strings.Contains(prebuilt.Text, "kindest/node:") {
		b.problems.Add(problem.UsernetesNeeds, prebuilt.At(), "This is what Usernetes builds its image from, and lacks its entry point, helm and flannel. Give it as node_image.")
	}
	if version.Patch == "" && image.IsNull() && prebuilt.IsNull() {
		b.problems.Add(problem.ValueUnusable, problem.At("kubernetes_version"), `The version picks the node's image, so it needs its patch number, as in "%s.3". Or set node_image.`, version)
	}
}

var imageName = regexp.MustCompile(`^\w[\w.:/@-]*$`)

// These go unquoted into make, the shell, compose and systemd, so each is held to a safe alphabet.
var textRules = []struct {
	input   string
	pattern *regexp.Regexp
	want    string
}{
	{"name", regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,31}$`), "at most 32 lower-case letters, digits, '-' and '_', starting with a letter or digit"},
	{"user", regexp.MustCompile(`^[A-Za-z_][\w.-]{0,31}$|^\w[\w.-]{0,63}@[\w.-]{1,190}$`), "an account's name"},
	{"node_image", imageName, "an image's name"},
	{"prebuilt_image", imageName, "an image's name"},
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
