package eks

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// EarlyRuntimeClients lists the commands that need containerd's socket, and run before anything has started containerd.
// bootstrapStep is the existing data's last step before the node's bootstrap does that.
func EarlyRuntimeClients(n *node.Node, bootstrapStep int) []timeline.Command {
	if n.Set.WaitsForApply(node.Scripts) { // a script may start it
		return nil
	}
	var early []timeline.Command
	for _, c := range n.Timeline.Commands() {
		followsBootstrap := c.Source == timeline.ExistingData && c.Step > bootstrapStep
		if followsBootstrap || c.Phase.MayBe(timeline.AfterKubelet) {
			continue
		}
		if startsRuntime(c.Call) {
			break
		}
		if needsRuntime(c.Call) {
			early = append(early, c)
		}
	}
	return early
}

// ReportEarlyClient reports one of EarlyRuntimeClients.
func ReportEarlyClient(n *node.Node, check problem.Check, c timeline.Command) {
	n.Problems.Add(check, c.At(), `The node's bootstrap starts containerd after this script, so %s finds no socket here. Run systemctl start containerd before it, or use a script block with phase = "after_kubelet".`, c.Program())
}

func hasAnyArg(c shell.Call, words ...string) bool {
	return slices.ContainsFunc(c.Args(), func(arg string) bool { return slices.Contains(words, arg) })
}

// startsRuntime also counts the units that pull containerd's in.
func startsRuntime(c shell.Call) bool {
	if program := c.Program(); program != "systemctl" && program != "service" {
		return program == "containerd" && !hasAnyArg(c, "config", "--version", "-v")
	}
	namesUnit := hasAnyArg(c, "containerd", "containerd.service", "docker", "docker.service", "kubelet", "kubelet.service", shell.Computed)
	return namesUnit && hasAnyArg(c, "start", "restart", "reload-or-restart", "--now")
}

func needsRuntime(c shell.Call) bool {
	isClient := slices.Contains([]string{"ctr", "crictl", "nerdctl"}, c.Program())
	if !isClient || len(c.Args()) == 0 {
		return false
	}
	worksOffline := slices.Contains([]string{"--version", "-v", "help", "completion", "config", "oci", "login", "logout"}, c.Args()[0]) || hasAnyArg(c, "--help")
	namesOtherSocket := hasAnyArg(c, "--address", "--runtime-endpoint")
	return !worksOffline && !namesOtherSocket
}
