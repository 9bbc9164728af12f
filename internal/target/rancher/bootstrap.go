package rancher

import (
	"fmt"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"

	_ "embed"
)

// for the scripts

var (
	//go:embed functions.sh
	functions string
	//go:embed host.sh
	hostFunctions string
	//go:embed install.sh
	installScript string
)

const installPath = hostos.Home + "/install"

// The runner's variables that a later rendering reads too.
const (
	commandVariable = "command"
	serviceVariable = "service"
)

func newRunner(name string) work.Runner {
	return work.NewRunner(work.Program{
		Name: name,
		// The installers use /opt where /usr/local is read-only.
		Variables:     "program=" + name + " programs=/usr/local/bin:/opt/bin:/opt/rke2/bin",
		Settings:      []string{serviceVariable, "version", "joined_file", "endpoint"},
		Functions:     functions + "run_" + name + "() { start_program; }\n",
		JoinedFile:    `"$joined_file"`,
		HostFunctions: hostFunctions,
	})
}

func (l *lowered) lowerInstall() {
	asked := l.ownBlock().Get(install)
	if byDefault := asked.IsNull() && !l.isStarted(); !l.isInstalled() && (byDefault || asked.IsTrue()) {
		l.work.AddProgram(installPath, work.Compact(installScript))
		l.work.AddStepTo(work.Install, work.Call(installPath, l.name, l.command, l.Image.Kubelet, l.release.pin))
	}
}

// hasAgent is false for a server that runs no kubelet.
func (l *lowered) hasAgent() bool { return !l.value("disable-agent").IsTrue() }

// joinedFile is there once the program has the node's credentials (pkg/agent/config/config.go).
func (l *lowered) joinedFile() string {
	if !l.hasAgent() {
		return l.dataDir + "/server/token"
	}
	return l.dataDir + "/agent/client-kubelet.crt"
}

// variables is bash that sets what the runner and the host script both need to know of the node.
func (l *lowered) variables() string {
	version := l.Kubelet.Version.String() + "."
	if l.Kubelet.Version.Patch != "" && !l.isInstalled() { // another source's installer may follow a channel
		version = strings.TrimPrefix(l.release.pin, "v") + " "
	}
	return fmt.Sprintf("%s=%s\n%s=%s\nversion=%s\njoined_file=%s\n", commandVariable, l.command, serviceVariable, shell.Quote(l.Image.Kubelet), shell.Quote(version), shell.Quote(l.joinedFile()))
}

// newStart says who starts the program, and how the runner does.
func (l *lowered) newStart() work.Start {
	start := work.Start{Settings: l.variables(), Fixed: l.fixedSettings()}
	if !l.startsItself() {
		start.Verb, start.MayStartEarly = "start", l.unseen == nil
		start.Settings += "endpoint=" + shell.Quote(l.guardedEndpoint()) + "\n"
		return start
	}
	start.HasHiddenCall, start.Reached = l.unseen != nil, l.Timeline.Start()
	for _, c := range l.calls {
		start.Calls = append(start.Calls, c.Call)
		if !c.Conditional { // the node is prepared for every later one
			break
		}
	}
	if start.Calls != nil {
		start.Reached = l.Timeline.Reached(start.Calls[0])
	}
	return start
}

// guardedEndpoint is where a cluster must not answer yet, since this node would start a second one. It is mostly empty.
func (l *lowered) guardedEndpoint() string {
	if l.role != roleInit || l.value(datastore).MayBeSet() || l.Config.Get(node.Cluster, "endpoint").IsNull() {
		return ""
	}
	return l.joinEndpoint().Text
}

func (l *lowered) lowerNode() {
	if !l.hasAgent() {
		l.work.Joined = l.work.Numbered(hostos.Home + "/node")
		l.work.AddProgram(l.work.Joined, "#!/bin/bash\n# This server has no Node.\n")
		return
	}
	kubectl := "PATH=$PATH:/usr/local/bin:/opt/bin k3s kubectl"
	if l.product == rke2 {
		kubectl = shell.Quote(l.dataDir + "/bin/kubectl")
	}
	l.work.AddNodeCheck(work.NodeCheck{
		KubeletLogin: l.dataDir + "/agent/kubelet.kubeconfig",
		AdminLogin:   l.dataDir + "/server/cred/admin.kubeconfig",
		First:        "kubectl() { " + kubectl + ` "$@"; }` + "\n",
		IsAroundCall: l.startsItself(),
	})
}
