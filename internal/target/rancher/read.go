package rancher

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// maxCalls bounds the edits of the existing data, one for each call.
const maxCalls = 32

func (b *builder) ReadExisting(text string, at *problem.Path) {
	b.envelope.Read(text, at)
	work.ReadEarlierSteps(b.Node)
	b.earlier = work.EarlierSettings(b.Node)
	b.calls, _ = b.findCalls(b.Timeline)
	if len(b.calls) > maxCalls {
		b.Problems.Add(problem.InputTooLarge, b.calls[maxCalls].At(), "There are more than %d commands that install or start %s.", maxCalls, b.title)
		b.calls = b.calls[:maxCalls]
	}
	if !work.HasRunner(b.Node) && b.calls == nil {
		b.unseen = b.Timeline.HiddenCall(b.name)
	}
	b.readCommand(at)
	linux.ReadTimeline(b.Node)
}

// readCommand settles whether the node is a server or an agent, and so which service is its own.
func (b *builder) readCommand(existing *problem.Path) {
	deciding := slices.DeleteFunc(slices.Clone(b.calls), func(c call) bool { return c.command == noCommand })
	if starts := slices.DeleteFunc(slices.Clone(deciding), func(c call) bool { return c.installs }); b.product == rke2 && len(starts) > 0 {
		deciding = starts // its archive has both services
	}
	commands := map[string]*problem.Path{}
	service := ""
	for _, c := range deciding {
		commands[c.command], service = cmp.Or(commands[c.command], c.At()), cmp.Or(service, c.service)
	}
	if own := b.earlier[commandVariable]; own != noCommand {
		commands[own] = existing
	}
	isDefaultType := b.product == rke2 && len(commands) == 0 && len(b.calls) > 0 && !b.startsItself() && b.command == noCommand
	if isDefaultType {
		commands[server] = b.calls[0].At()
	}
	for command, at := range commands {
		if b.role != "" && command != b.command {
			b.Problems.Add(problem.Conflict, b.ownBlock().Attr("role").At(), "%s makes this node run as %s %s, and no override can change that. Remove one of them.", at, b.name, command)
		} else if len(commands) == 1 {
			b.command = command
		}
	}
	b.Image.Layout = b.layout(cmp.Or(service, b.units[b.command], b.units[server]), b.dataDir)
}

func (b *builder) Found() target.Found {
	isOwn := b.setUpAt(b.Timeline) != nil || b.commandOfService(b.earlier[serviceVariable]) != noCommand
	isConverted := func(e *setting.Entry) bool {
		return slices.ContainsFunc([]string{serverURL, podRange, serviceRange}, func(key string) bool { return slices.Equal(e.Key, b.key(key)) })
	}
	return target.Found{IsOwn: isOwn, Implied: isConverted}
}

// The file blocks and script blocks may write the program's files too, so those are read only now.
func (b *builder) ReadInputs() {
	linux.ReadInputs(b.Node)
	_, b.blockCalls = b.findCalls(b.Timeline)
	b.readHeld()
	b.readExtraConfig()
	b.readBlock()
	b.findDataDir()
	b.readRole()
	b.readCluster()
	b.readKubelet()
	b.readRegistries()
	b.readRuntime()
	b.implyKubeProxy()
	proxy.Read(b.Node, b.direct())
}

func (b *builder) findDataDir() {
	if dir := b.given("data-dir"); path.IsAbs(dir.Text) {
		b.dataDir = path.Clean(dir.Text)
	}
	b.Image.Layout = b.layout(b.Image.Kubelet, b.dataDir)
	if b.hasOtherRuntime() != nil || b.Set.MaySet(b.key("container-runtime-endpoint")...) || b.Timeline.MayInstallDocker() {
		b.Image.Unread = slices.DeleteFunc(b.Image.Unread, func(p hostos.Place) bool { return strings.Contains(p.Path, "containerd") })
	}
	if !b.release.has(kubeletFolder) {
		b.Image.Unread = append(b.Image.Unread, hostos.Place{Path: kubeletDropIns(b.dataDir) + "/", Instead: "That folder came with 1.32. " + target.UseKubeletBlock})
	}
	if b.command == noCommand {
		b.Image.Proxied = []string{b.units[server], b.units[agent]}
	}
}

func (b *builder) readRole() {
	role := b.ownBlock().Attr("role")
	b.Input(role, setting.Plain, b.name, "role")
	joins := b.Set.Has(setting.Existing, b.key(serverURL)) || b.Set.Has(setting.Input, b.key(serverURL))
	switch {
	case b.role != "":
		b.implyEtcd(role.At())
		return
	case b.command == agent:
		b.role = roleWorker
	case b.command == server && joins:
		b.role = roleControlPlane
	case b.command == server && !b.Set.MaySet(b.key(serverURL)...):
		b.role = roleInit
	default:
		return
	}
	b.Existing(value.Cursor{Value: value.Str(b.role), Path: problem.At("existing_user_data")}, role.Path, setting.Plain, b.name, "role")
}

// implyEtcd keeps the first server of k3s from SQLite, which no second server can join (pkg/cli/cmds/server.go).
func (b *builder) implyEtcd(by *problem.Path) {
	switch {
	case b.product != k3s || b.role != roleInit:
		return
	case b.Set.WaitsForApply(b.key(datastore)...):
		b.Set.AddUnknown(b.key(clusterInit)...)
	case b.given(datastore).IsNull() && !b.isPartlyRead:
		b.imply(by, value.Boolean(true), clusterInit)
	}
}

// direct has what the program does not add to NO_PROXY by itself, and what the scripts need too (pkg/agent/config/config.go).
func (b *builder) direct() proxy.Direct {
	atPlan := func(key string) value.Value { return b.GivenAtPlan(b.key(key)...) }
	endpoint := b.Config.Get(node.Cluster, "endpoint").Or(atPlan(serverURL))
	if host, _, ok := node.SplitEndpoint(endpoint.Text); ok {
		endpoint = value.Str(host)
	} else if endpoint.IsKnown() {
		endpoint = value.Value{}
	}
	addresses := []value.Value{endpoint, atPlan("node-ip")}
	for _, r := range clusterRanges {
		addresses = append(addresses, b.GivenAtPlan(node.Cluster, r.input).Or(value.Str(r.usual)))
	}
	return proxy.Direct{Addresses: addresses, Domain: atPlan(clusterDomain)}
}
