package kubeadm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// HostScript brings a running host to the plan.
func (l *lowered) HostScript() string {
	host := work.Host{CanJoin: !l.startsItself() && !work.HasRunner(l.Node)}
	if host.CanJoin && l.config != nil && l.rewritten == "" {
		host.Files, host.CanJoin = []hostos.File{l.config.File}, l.readable()
	}
	var unseen []string
	for _, f := range l.fixedEntries() {
		if f.check == "" && !f.isOnlyForJoining {
			unseen = append(unseen, f.Name.String())
		}
	}
	host.Settings = fmt.Sprintf("systemd_cgroup=%s\nunseen=(%s)\nprogram_refusals() {\n%s}\nlost_settings() {\n%s:\n}",
		l.runtime.RuncDriver().Text, shell.Join(slices.Compact(slices.Sorted(slices.Values(unseen)))...), l.refusals(), l.lostSettings())
	return l.work.HostScript(runner, l.plan, l.start, host)
}

func call(function string, args ...string) string { return function + " " + shell.Join(args...) + "\n" }

// refusals has the commands that compare the node with what cannot change in place.
func (l *lowered) refusals() string {
	commands := call("expect_version", l.Kubelet.Version.String())
	if l.role == roleWorker && l.otherConfig() == nil {
		commands += call("expect_role", roleWorker)
	} else if l.role != noRole && l.otherConfig() == nil { // an init node is one of its control planes
		commands += call("expect_role", roleControlPlane)
	}
	if e := l.Set.Get(key(joinKind, "discovery.bootstrapToken.caCertHashes")...); e != nil && !e.Value.HasUnknown() && len(e.Value.Items) > 0 {
		caFile := cmp.Or(l.Set.Value(key(joinKind, "caCertPath")...).Text, "/etc/kubernetes/pki/ca.crt")
		commands += call("expect_ca", append([]string{caFile, e.Name.String()}, e.Value.MapStrings(strings.ToLower).Texts()...)...)
	}
	if l.dropIn != "" {
		commands += call("expect_only", "config-dir", "--config-dir="+path.Dir(l.dropIn))
	}
	for _, f := range l.fixedEntries() {
		commands += f.check
	}
	return commands
}

// lostSettings has the commands that look for a flag of the host's own which beats a setting.
func (l *lowered) lostSettings() (commands string) {
	given := map[string]string{}
	for _, a := range l.kubelet.Flags {
		given[a.Name] = a.String()
	}
	for _, e := range slices.Concat(l.Set.Pending(kubelet.Fields), l.Set.Pending(kubelet.Flags)) {
		flag := kubelet.AllFlags[e.Leaf()]
		if e.Key[0] == kubelet.Fields {
			flag = nil
			if field := kubelet.FieldOf(e); field != nil && field != kubelet.FeatureGates && field != kubelet.ContainerRuntimeEndpoint {
				flag = field.Flag
			}
		}
		if flag == nil || e.Value.ComesAtBoot() || (flag.IsMap() && given[flag.Name] != "") { // repeats of a map flag add up
			continue
		}
		commands += call("expect_last", flag.Name, given[flag.Name], e.Name.String())
	}
	return commands
}

// credentials lists the keys and certificates that the configuration gives kubeadm.
func (l *lowered) credentials() (files []string) {
	for _, e := range l.Set.Pending(node.Files) {
		isPEM := slices.Contains([]string{".crt", ".key", ".pub"}, path.Ext(e.Leaf()))
		if isPEM && strings.HasPrefix(e.Leaf(), path.Clean(l.pkiDir())+"/") {
			files = append(files, e.Leaf())
		}
	}
	return files
}
