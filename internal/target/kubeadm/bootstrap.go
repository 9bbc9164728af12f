package kubeadm

import (
	"cmp"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"

	_ "embed"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

var (
	//go:embed functions.sh
	functions string
	//go:embed host.sh
	hostFunctions string
	//go:embed member.sh
	memberScript string
)

var runner = work.NewRunner(work.Program{
	Name:          name,
	Variables:     "k8s=/etc/kubernetes",
	Settings:      []string{"runtime", "config", "endpoint", "options", "skipped", "reset_options"},
	Functions:     functions,
	JoinedFile:    "$k8s/kubelet.conf",
	HostFunctions: containerd.HostFunctions + "\n" + hostFunctions,
})

// newStart says who calls kubeadm, and how the runner does. config is the path of kubeadm's config.
func (l *lowered) newStart(config string) work.Start {
	start := work.Start{Settings: "runtime=" + l.Image.Runtime + "\n", Fixed: l.fixedSettings(), Credentials: l.credentials()}
	if l.startsItself() {
		start.Calls, start.HasHiddenCall, start.Reached = l.calls, l.unseen != nil, l.reached()
		return start
	}
	if l.role == roleControlPlane && !l.externalEtcd().IsTrue() {
		l.work.AddProgram(hostos.Home+"/stale-member", work.Compact(memberScript))
	}
	verb, options, endpoint := "join", "", ""
	// A resumed attempt would fail these on its own first half. The flag replaces the config's list.
	skipped := []string{"preflight", "check-etcd"}
	if l.role == roleInit {
		verb, options, skipped = "init", "--skip-token-print", skipped[:1]
		if l.Set.Get(key(initKind, "certificateKey")...) != nil {
			options += " --upload-certs --skip-certificate-key-print"
		}
	}
	skipped = slices.Concat(skipped, l.Set.Value(key(l.nodeKind(), "skipPhases")...).Texts())
	if host, port, ok := node.SplitEndpoint(l.Set.Value(l.endpointKey()...).Text); ok {
		endpoint = net.JoinHostPort(host, cmp.Or(port, l.port(services[0]).Text, "0"))
	}
	var reset []string
	if socket := cmp.Or(l.Set.Value(key(l.nodeKind(), "nodeRegistration.criSocket")...).Text, l.Set.Value(kubelet.ContainerRuntimeEndpoint.Key()...).Text); socket != "" {
		reset = []string{"--cri-socket", socket}
	}
	start.Verb = verb
	start.Settings += fmt.Sprintf("config=%s\noptions=(%s)\nendpoint=%s\nskipped=%s\nreset_options=(%s)\n",
		shell.Quote(config), options, shell.Quote(endpoint), shell.Quote(strings.Join(skipped, ",")), shell.Join(reset...))
	return start
}
