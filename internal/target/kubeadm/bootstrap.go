package kubeadm

import (
	"cmp"
	_ "embed"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

//go:embed functions.sh
var functions string

var runner = work.NewRunner(work.Program{
	Name:       name,
	Variables:  "k8s=/etc/kubernetes",
	Settings:   []string{"config", "endpoint", "options", "skipped", "reset_options"},
	Functions:  functions,
	JoinedFile: "$k8s/kubelet.conf",
})

// start says who calls kubeadm, and how the runner does. config is the path of kubeadm's config.
func (l *lowered) start(config string) work.Start {
	if l.startsItself() {
		return work.Start{Calls: l.calls, HasHiddenCall: l.unseen != nil, Reached: l.reached()}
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
	if host, port, ok := SplitEndpoint(l.Set.Value(l.endpointKey()...).Text); ok {
		endpoint = net.JoinHostPort(host, cmp.Or(port, l.port(services[0]).Text, "0"))
	}
	var reset []string
	if socket := cmp.Or(l.Set.Value(key(l.nodeKind(), "nodeRegistration.criSocket")...).Text, l.Set.Value(kubelet.ContainerRuntimeEndpoint.Key()...).Text); socket != "" {
		reset = []string{"--cri-socket", socket}
	}
	settings := fmt.Sprintf("config=%s\noptions=(%s)\nendpoint=%s\nskipped=%s\nreset_options=(%s)\n",
		shell.Quote(config), options, shell.Quote(endpoint), shell.Quote(strings.Join(skipped, ",")), shell.Join(reset...))
	return work.Start{Verb: verb, Settings: settings}
}
