package rancher

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// fixedKeys act only as a node or its cluster is made. Servers must agree on most of them (pkg/daemons/config/types.go, CriticalControlArgs).
var fixedKeys = []string{"cluster-dns", clusterDomain, podRange, serviceRange, "cni", "data-dir", datastore, "flannel-backend", "node-name", "with-node-id"}

func (l *lowered) fixedEntries() (entries []*setting.Entry) {
	keys := fixedKeys
	if l.command == server { // a server's data is encrypted with it
		keys = append(slices.Clip(keys), "token")
	}
	for _, key := range keys {
		entries = append(entries, l.Set.Pending(l.key(key)...)...)
	}
	return append(entries, containerd.PlacesOfState(l.Set)...)
}

func (l *lowered) fixedSettings() (fixed []work.Fixed) {
	for _, e := range l.fixedEntries() {
		fixed = append(fixed, work.Fixed{Input: e.Name.String(), Value: e.Value})
	}
	return fixed
}

// HostScript brings a running host to the plan.
func (l *lowered) HostScript() string {
	other := l.units[server]
	if l.command == server {
		other = l.units[agent]
	}
	settings := l.variables() + fmt.Sprintf("other_service=%s config=%s drop_in=%s registries=%s\n", other, shell.Quote(l.configFile), shell.Quote(l.dropIn), shell.Quote(l.registriesFile))
	settings += fmt.Sprintf("doubts() {\n%s:\n}\nprogram_refusals() {\nexpect_node\n}\nlost_settings() {\n%s:\n}", l.doubts(), l.lostSettings())
	// The existing data may have the token or the endpoint in a file, and this script never writes those.
	canJoin := !l.isStarted() && !slices.ContainsFunc(l.Set.Under(l.key()...), func(e *setting.Entry) bool { return !e.IsPending() && e.At.IsInExistingData() })
	return l.work.HostScript(l.runner, l.plan, l.start, work.Host{Settings: settings, CanJoin: canJoin})
}

// doubts has the commands that name the settings of which a node without a record shows no sign.
func (l *lowered) doubts() (commands string) {
	for _, e := range l.fixedEntries() {
		isUsual := slices.ContainsFunc(clusterRanges, func(r clusterRange) bool { return r.usual == e.Value.Text }) || e.Value.Text == containerd.Defaults[containerd.Snapshotter].Text
		sign := strings.TrimSuffix(work.Call("shows", e.Value.Text), "\n")
		if isUsual { // the host may leave it unset
			sign += " || ! shows " + shell.Quote(e.Leaf())
		}
		commands += sign + " || " + work.Call("echo", e.Name.String())
	}
	if e := l.entry(clusterInit); e != nil && e.IsPending() && e.Value.IsTrue() { // k3s would move the data of SQLite for good
		commands += "[ -d " + shell.Quote(l.dataDir+"/server/db/etcd") + " ] || " + work.Call("echo", l.name+".role")
	}
	return commands
}

// lostSettings has the commands that look for something of the host's own which beats a setting.
func (l *lowered) lostSettings() string {
	commands := l.work.BeatenByFlags(l.kubelet)
	for _, key := range l.config.Keys() {
		commands += work.Call("expect_key", key, l.inputFor(strings.TrimSuffix(key, "+")).String(), l.config.Get(key).Text)
	}
	if l.release.has(kubeletFolder) {
		for _, field := range l.kubelet.Config.Keys() {
			commands += work.Call("expect_field", l.kubeletFile, field, "the kubelet's "+field)
		}
	}
	if l.registriesFile != "" && l.config.Get(privateRegistry).IsNull() && l.value(privateRegistry).IsNull() {
		commands += "expect_usual_registries\n"
	}
	return commands
}
