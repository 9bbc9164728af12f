package rancher

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (l *lowered) Check() {
	peers := linux.Peers{Listeners: l.listeners()}
	peers.KubeProxy = l.kubeProxy()
	peers.HasIPv6 = strings.Contains(l.value("node-ip").Text, ":")
	if l.command == server {
		peers.Services = l.value(serviceRange).Or(value.Str(clusterRanges[1].usual))
	}
	linux.Check(l.Node, l.kubelet, peers)
	l.checkKubelet()
	l.checkRuntime()
	l.checkOwnSysctls()
	l.checkCalls()
	l.checkRole()
	l.checkTokens()
	l.checkAddresses()
	l.checkRanges()
	l.checkValues()
	l.checkArguments()
	l.checkKeysArrive()
	if l.product == rke2 {
		l.checkRKE2()
	}
	l.envelope.CheckPlan(l.addedPlan())
	l.work.Check("")
}

func (l *lowered) checkCalls() {
	for _, c := range slices.Concat(l.calls, l.blockCalls) {
		if c.installs {
			l.checkPin(c)
			l.checkVariables(c)
		}
		if c.lacksToken {
			l.Problems.Add(problem.ExistingBootstrap, c.At(), "With K3S_URL and no command, the installer exits unless it has K3S_TOKEN or K3S_TOKEN_FILE too. Give it one, or the command agent.")
		}
	}
	for _, c := range l.blockCalls {
		switch {
		case c.starts && !c.Script.Phase.MayBe(timeline.AfterKubelet):
			l.Problems.Add(problem.ExistingBootstrap, c.At(), "A script block may not start %s, since the node is not prepared yet. Give k3s's installer INSTALL_K3S_SKIP_START=true, and leave the start to the provider.", l.title)
		case c.command != noCommand && l.command != noCommand && c.command != l.command:
			l.Problems.Add(problem.Conflict, c.At(), "This is for %s %s, and the node runs as %[1]s %[3]s. Give both the same.", l.name, c.command, l.command)
		}
	}
	if l.Adds() {
		l.envelope.CheckTakesMore(l.start.Calls)
	}
}

// checkVariables reports those of an installer's call that look like settings, and that never reach the program.
func (l *lowered) checkVariables(c call) {
	for _, name := range slices.Sorted(maps.Keys(c.variables)) {
		suffix, isOwn := strings.CutPrefix(name, l.variable(""))
		key := cmp.Or(variableKeys[suffix], strings.ToLower(strings.ReplaceAll(suffix, "_", "-")))
		arrives := c.hasArgs && variableKeys[suffix] != ""
		isExpanded := slices.ContainsFunc(l.Timeline.Texts(), func(t timeline.Text) bool {
			return strings.Contains(t.Content, "$"+name) || strings.Contains(t.Content, "${"+name)
		})
		if isOwn && !arrives && !isExpanded && l.since(key, noCommand) > 0 && l.held[key] == nil {
			l.Problems.Add(problem.Lost, c.At(), "%s never gets a setting from %s here. Put %s in config.yaml.", l.title, name, key)
		}
	}
}

func (l *lowered) checkRole() {
	if l.command == noCommand {
		l.checkWithoutRole()
		return
	}
	url := l.entry(serverURL)
	switch {
	case l.role == roleInit && url != nil:
		l.Problems.Add(problem.Conflict, l.ownBlock().Attr("role").At(), `With the server of %s this node joins another. Remove that, or set role = "control_plane".`, url.At)
	case l.role == roleInit || l.role == "":
		return
	case l.value(serverURL).IsNull() && (l.command == agent || l.value(datastore).IsNull()):
		l.Problems.Add(problem.ValueMissing, problem.At(node.Cluster, "endpoint"), "A node that joins needs the endpoint of the servers.")
	}
	if l.role != roleInit && l.value("token").IsNull() && l.value("token-file").IsNull() {
		l.Problems.Add(problem.ValueMissing, problem.At(l.name, "token"), "A node that joins needs the cluster's token.")
	}
}

// checkWithoutRole lets through what means the same to a server and to an agent, if the existing data starts one of them.
func (l *lowered) checkWithoutRole() {
	const setRole = `Set role to "init", "control_plane" or "worker" in the %s block.`
	if l.Set.MaySet() {
		return
	}
	if !l.isStarted() {
		l.Problems.Add(problem.ValueUnusable, l.ownBlock().At(), setRole, l.name)
		return
	}
	if l.unseen != nil {
		l.Problems.Add(problem.ExistingComputed, l.unseen, "The data has no call of %s that can be read. If this does not make one, set role in the %s block.", l.title, l.name)
	}
	needsRole := l.FirstNew(unit.Rlimits)
	for _, input := range [][]string{{node.Cluster, "pod_cidr"}, {node.Cluster, "service_cidr"}, {"ports", "api_server"}, {l.name, install}} {
		if c := l.Config.Attr(input...); c.IsKnown() && !c.IsFalse() {
			needsRole = c.At()
		}
	}
	for _, e := range l.Set.Pending(l.key()...) {
		if key := e.Key[len(l.key())]; l.since(key, server) == 0 || l.since(key, agent) == 0 {
			needsRole = e.At
		}
	}
	if l.work.ChangesHost() && (l.unseen != nil || len(l.Set.Pending(node.AtBoot)) > 0) {
		needsRole = cmp.Or(needsRole, l.ownBlock().At())
	}
	if needsRole != nil {
		l.Problems.Add(problem.ValueUnusable, needsRole, "This depends on whether the node is a server or an agent, and the existing data does not show that. Render one document for each role. "+setRole, l.name)
	}
}

// checkKeysArrive reports a new key that the command line beats, or that has no file to go in.
func (l *lowered) checkKeysArrive() {
	depth := len(l.key())
	for _, e := range l.Set.Pending(l.key()...) {
		switch key := e.Key[depth]; {
		case len(e.Key) == depth+1:
			l.checkNotOnCommandLine(key, e)
		case allKeys()[key].kind != setKind:
			if theirs := l.flagNamed(key, e.Leaf()); theirs != nil || l.replacesItems(key) {
				l.checkReplaceable(key, e.Leaf(), e.At)
			}
		}
	}
	for _, e := range l.Set.Pending(containerd.Domain) {
		if key := l.configKeyOf(e); key != "" {
			l.checkNotOnCommandLine(key, e)
		}
	}
	if theirs := l.onCommandLine[privateRegistry]; theirs != nil && l.config.Get(privateRegistry).IsKnown() {
		l.Problems.Add(problem.Conflict, theirs[0].at, "With --private-registry here, %s would not read the file that has the new mirrors and logins too. Move it to config.yaml.", l.title)
	}
	if isFixed := path.IsAbs(l.configFile) && !shell.IsComputed(l.configFile); l.dropIn != "" && !isFixed {
		l.Problems.Add(problem.Conflict, l.callsAt(), "The path of this node's config.yaml is not known, so no drop-in can be put next to it. Give --config a fixed, absolute path.")
	}
	if !l.hasAgent() {
		l.reportUnused("With disable-agent this server runs no kubelet and no containerd. Remove one of them.", kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints, containerd.Domain, registries)
	}
}

// reportUnused reports one setting of each domain, a new one if there is any.
func (l *lowered) reportUnused(why string, domains ...string) {
	for _, domain := range domains {
		if entries := slices.Concat(l.Set.Pending(domain), l.Set.Under(domain)); len(entries) > 0 {
			entries[0].Report(l.Problems, problem.Lost, "%s", why)
		}
	}
}

func (l *lowered) checkNotOnCommandLine(key string, e *setting.Entry) {
	if theirs := l.onCommandLine[key]; theirs != nil {
		e.Report(l.Problems, problem.Conflict, "%s has --%s on %s's command line, which beats every file. Change it there.", theirs[0].at, key, l.title)
	}
}

// flagNamed finds an item of a key on the command line, by its name.
func (l *lowered) flagNamed(key, name string) *item {
	for _, it := range l.onCommandLine[key] {
		if own, _ := splitArgument(it.text); own == name {
			return &it
		}
	}
	return nil
}

// checkReplaceable requires that an item can be taken out of a key's list, for the setting at a place.
func (l *lowered) checkReplaceable(key, name string, at *problem.Path) {
	isComputed := func(it item) bool { return shell.IsComputed(it.text) }
	if theirs := l.flagNamed(key, name); theirs != nil {
		l.Problems.Add(problem.Conflict, at, "%s has %s in --%s on %s's command line, where no file can change it. Change it there.", theirs.at, name, key, l.title)
	} else if l.isPartlyRead || slices.ContainsFunc(l.heldInFiles(key), isComputed) {
		l.Problems.Add(problem.Conflict, at, "To replace %s, all of %s has to be written again, and part of that is worked out at boot. Change it in the existing data.", name, key)
	}
}

// checkDataDirIsKnown is for a setting that goes into a file in that folder.
func (l *lowered) checkDataDirIsKnown(at *problem.Path) {
	if e := l.entry("data-dir"); e != nil && !path.IsAbs(e.Value.Text) {
		l.Problems.Add(problem.Conflict, at, "This goes into a file in data-dir, and %s does not give that as a fixed, absolute path. Give it one.", e.At)
	}
}
