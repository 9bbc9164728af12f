// Package rancher has the targets k3s and rke2. RKE2 embeds k3s, so they differ mostly in names.
// Paths in its comments are in k3s-io/k3s, unless they start with RKE2.
package rancher

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/envelope"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// product is k3s or RKE2.
type product struct {
	// name is the target, its block, its program, and the domain of its settings.
	name, title string
	// column is that of its server in keys.tsv. Its agent's comes next.
	column int
	// units has the service of each command.
	units map[string]string
	// joinPort is where a server takes new nodes.
	joinPort int64
	// firstBuild ends the version of a Kubernetes release's first build.
	firstBuild string
	runner     work.Runner
}

// The commands of both programs. noCommand is for a node whose role neither the configuration nor its existing data settles.
const (
	server    = "server"
	agent     = "agent"
	noCommand = ""
)

// The roles.
const (
	roleInit         = "init"
	roleControlPlane = "control_plane"
	roleWorker       = "worker"
)

const apiPort = 6443

var (
	k3s = &product{
		name: "k3s", title: "k3s", column: 0, joinPort: apiPort, firstBuild: "k3s1",
		units:  map[string]string{server: "k3s", agent: "k3s-agent"},
		runner: newRunner("k3s"),
	}
	rke2 = &product{
		name: "rke2", title: "RKE2", column: 2, joinPort: 9345, firstBuild: "rke2r1",
		units:  map[string]string{server: "rke2-server", agent: "rke2-agent"},
		runner: newRunner("rke2"),
	}
)

// K3s describes k3s.
func K3s() target.Target { return k3s.target() }

// RKE2 describes RKE2.
func RKE2() target.Target { return rke2.target() }

func (p *product) configDir() string    { return "/etc/rancher/" + p.name }
func (p *product) usualDataDir() string { return "/var/lib/rancher/" + p.name }

// variable is one of the program's own, such as K3S_URL.
func (p *product) variable(suffix string) string { return strings.ToUpper(p.name) + "_" + suffix }

func (p *product) target() target.Target {
	return target.Target{
		Block:           p.block(),
		Subjects:        map[string]*target.Subject{"": target.Joining},
		AtBoot:          atBoot,
		Title:           p.title,
		Formats:         envelope.Formats,
		Support:         map[node.Mode]target.Support{node.Self: p.support()},
		Outputs:         []schema.Attr{target.HostScript, target.ListeningPorts},
		JoinInputs:      p.joinInputs(),
		SetUpAt:         p.setUpAt,
		Starts:          p.mayTakeVariables,
		OS:              hostos.AnyLinux(),
		Layout:          p.layout(p.units[server], p.usualDataDir()),
		KubeletDefaults: p.kubeletDefaults,
		Selectors:       []pipeline.Selector{pipeline.OneOf([]string{p.name, "role"}, roleInit, roleControlPlane, roleWorker).OrNull()},
		New:             p.newBuilder,
	}
}

func (p *product) support() target.Support {
	s := envelope.Support.With(target.Honoured, node.Cluster, "ports", p.name).
		With(target.Unsupported("The cluster has no name here. Remove it."), "cluster.name").
		With(target.Unsupported("A node checks the CA by its token. Remove this, and give the token in its long form, which starts with K10 and the CA's hash."), "cluster.certificate_authority")
	for _, l := range slices.Concat(etcdListeners, componentListeners) {
		if l.input != "" {
			s["ports."+l.input] = target.Unsupported(fmt.Sprintf("%s and its own clients expect this on port %d. Remove it.", p.title, l.port)).Except(value.Int(l.port))
		}
	}
	if p == rke2 { // RKE2, pkg/cli/defaults/defaults.go
		s["ports.api_server"] = target.Unsupported("RKE2's API server has a fixed port. Remove this, and map another port to it in a load balancer.").Except(value.Int(apiPort))
	}
	return s
}

func containerdDir(dataDir string) string  { return dataDir + "/agent/etc/containerd" }
func kubeletDropIns(dataDir string) string { return dataDir + "/agent/etc/kubelet.conf.d" }

// layout has one service, which runs containerd and the kubelet.
func (p *product) layout(service, dataDir string) hostos.Layout {
	const ownContainerd = "The node has a containerd of its own. " + target.UseRuntimeBlock
	return hostos.Layout{
		Runtime: service, Kubelet: service, Proxied: []string{service},
		RuntimeConfig:    containerdDir(dataDir) + "/config.toml",
		HostsDir:         containerdDir(dataDir) + "/certs.d",
		ReadAtStart:      []hostos.Place{{Path: p.configDir() + "/"}, {Path: dataDir + "/agent/etc/"}, {Path: dataDir + "/agent/images/"}},
		HasVariableFiles: true,
		Generated:        []hostos.Place{{Path: containerdDir(dataDir) + "/config.toml", Instead: target.UseRuntimeBlock}},
		Unread: []hostos.Place{
			{Path: "/etc/default/kubelet", Instead: target.UseKubeletBlock},
			{Path: "/etc/sysconfig/kubelet", Instead: target.UseKubeletBlock},
			{Path: "/var/lib/kubelet/config.yaml", Instead: target.UseKubeletBlock},
			{Path: "/etc/systemd/system/kubelet.service.d/", Instead: "The kubelet has no unit of its own. " + target.UseKubeletBlock},
			{Path: p.configDir() + "/config.yml", Instead: "Name it config.yaml."},
			{Path: p.configDir() + "/registries.yml", Instead: "Name it registries.yaml."},
			{Path: "/etc/containerd/config.toml", Instead: ownContainerd},
			{Path: "/etc/systemd/system/containerd.service.d/", Instead: ownContainerd},
		},
	}
}
