package kubeadm

import (
	"cmp"
	_ "embed"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
)

//go:embed bootstrap.sh
var bootstrapScript string

const bootstrapUnit = "nodeconfig-bootstrap"

// With default dependencies multi-user.target would wait for the unit, and cloud-init's last stage for that target.
// KillMode lets a script that asks for a reboot come to its end.
const serviceText = `[Unit]
Description=Prepare this node and run kubeadm
DefaultDependencies=no
Wants=network-online.target ` + bootstrapUnit + `.timer
After=basic.target network-online.target
Conflicts=shutdown.target
Before=shutdown.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/bash ` + bootstrapPath + ` unit
KillMode=mixed
TimeoutStopSec=30
TasksMax=infinity

[Install]
WantedBy=multi-user.target
`

// A unit that has succeeded stays active, so the timer starts only one that has failed. Restart= would hide the failure.
const timerText = `[Timer]
OnUnitInactiveSec=2min
AccuracySec=10s
`

// bootstrapFiles are the script that applies the other files, what it needs to know, and its units.
func (l *lowered) bootstrapFiles(config string) []hostos.File {
	unit := l.Image.UnitDir + "/" + bootstrapUnit
	return []hostos.File{
		{Path: hostos.Home + "/settings", Content: l.settings(config) + l.work.Exports(), Mode: hostos.Private},
		{Path: bootstrapPath, Content: bootstrapScript, Mode: hostos.Executable},
		{Path: unit + ".service", Content: serviceText, Mode: hostos.Public},
		{Path: unit + ".timer", Content: timerText, Mode: hostos.Public},
	}
}

func (l *lowered) settings(config string) string {
	if l.startsItself() {
		return "verb=\n"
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
	return fmt.Sprintf("verb=%s\nconfig=%s\noptions=(%s)\nendpoint=%s\nskipped=%s\nreset_options=(%s)\n",
		verb, shell.Quote(config), options, shell.Quote(endpoint), shell.Quote(strings.Join(skipped, ",")), shell.Join(reset...))
}
