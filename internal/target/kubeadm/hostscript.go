package kubeadm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// HostScript brings a running host to the plan.
func (l *lowered) HostScript() string {
	host := work.Host{CanJoin: !l.startsItself() && !work.HasRunner(l.Node)}
	if host.CanJoin && l.config != nil && l.rewritten == "" {
		host.Files, host.CanJoin = []hostos.File{l.config.File}, l.readable()
	}
	host.Settings = fmt.Sprintf("systemd_cgroup=%s\ndoubts() {\n%s:\n}\nprogram_refusals() {\n%s}\nlost_settings() {\n%s:\n}",
		l.runtime.RuncDriver().Text, l.doubts(), l.refusals(), l.work.BeatenByFlags(l.kubelet))
	return l.work.HostScript(runner, l.plan, l.start, host)
}

// doubts has the commands that name the settings of which a node without a record shows no sign.
func (l *lowered) doubts() (commands string) {
	for _, f := range l.fixedEntries() {
		if f.check == "" {
			commands += cmp.Or(f.sign, "false") + " || " + work.Call("echo", f.Name.String())
		}
	}
	return commands
}

// refusals has the commands that compare the node with what cannot change in place.
func (l *lowered) refusals() string {
	commands := work.Call("expect_version", l.Kubelet.Version.String())
	if l.role == roleWorker && l.otherConfig() == nil {
		commands += work.Call("expect_role", roleWorker)
	} else if l.role != noRole && l.otherConfig() == nil { // an init node is one of its control planes
		commands += work.Call("expect_role", roleControlPlane)
	}
	if e := l.Set.Get(key(joinKind, "discovery.bootstrapToken.caCertHashes")...); e != nil && !e.Value.HasUnknown() && len(e.Value.Items) > 0 {
		caFile := cmp.Or(l.Set.Value(key(joinKind, "caCertPath")...).Text, "/etc/kubernetes/pki/ca.crt")
		commands += work.Call("expect_ca", append([]string{caFile, e.Name.String()}, e.Value.MapStrings(strings.ToLower).Texts()...)...)
	}
	if l.dropIn != "" {
		commands += work.Call("expect_only", "config-dir", "--config-dir="+path.Dir(l.dropIn))
	}
	for _, f := range l.fixedEntries() {
		commands += f.check
	}
	return commands
}

// ownKeys has the names of kubeadm's certificates and keys (constants/constants.go).
var ownKeys = strings.Fields(`ca front-proxy-ca sa apiserver apiserver-kubelet-client apiserver-etcd-client front-proxy-client
	etcd/ca etcd/server etcd/peer etcd/healthcheck-client`)

// credentials lists those that the configuration gives kubeadm.
func (l *lowered) credentials() (files []string) {
	for _, e := range l.Set.Pending(node.Files) {
		name := strings.TrimPrefix(e.Leaf(), path.Clean(l.pkiDir())+"/")
		if slices.Contains(ownKeys, strings.TrimSuffix(name, path.Ext(name))) {
			files = append(files, e.Leaf())
		}
	}
	return files
}
