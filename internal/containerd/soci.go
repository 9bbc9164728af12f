package containerd

import (
	"net/url"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// dockerLogins is the one file from which SOCI takes logins (awslabs/soci-snapshotter, docs/registry-authentication.md).
const dockerLogins = "/root/.docker/config.json"

// CheckSOCILogins reports the logins in containerd's config, which SOCI does not read when it fetches an image's layers.
// gate is the setting that switches SOCI on, or nil.
func (s *Settings) CheckSOCILogins(gate *setting.Entry) {
	if gate == nil || !gate.Value.IsTrue() || s.MayChangeMore() || s.Set.WaitsForApply(Domain) {
		return
	}
	v := s.load()
	if !v.pullsWithSOCI() || v.hasDockerLogins() {
		return
	}
	done := v.mirrorHosts() // SOCI asks no mirror, so containerd alone needs their logins
	for _, e := range slices.Concat(v.under(cri("registry", "configs")), v.under(cri("registry", "auths"))) {
		host, isLogin := loginHost(e)
		if isLogin && !slices.Contains(done, host) {
			done = append(done, host)
			e.Report(v.Problems, problem.Lost.With(gate.Origin()), "With FastImagePull the soci snapshotter fetches the images, and it does not read containerd's logins, so pulls from %s would fail. "+
				"Remove the gate, give the pods an imagePullSecret, or write the login to %s too.", problem.Clip(host), dockerLogins)
		}
	}
}

// loginHost is the registry that a key under registry.configs or registry.auths is a login for.
func loginHost(e *setting.Entry) (host string, isLogin bool) {
	keys := e.Key[len(cri("registry")):]
	if len(keys) < 3 {
		return "", false
	}
	return keys[1], keys[0] == "auths" || keys[2] == "auth"
}

// pullsWithSOCI is false if a source replaces the snapshotter that nodeadm chooses.
func (v *view) pullsWithSOCI() bool {
	if e := v.entry(Snapshotter); e != nil {
		return e.Value.Text == "soci"
	}
	return v.own == nil
}

func (v *view) hasDockerLogins() bool {
	logsIn := v.Timeline.RunsCommandWith("docker", "login") || v.Timeline.RunsCommandWith("nerdctl", "login")
	return logsIn || len(v.Timeline.Changes(dockerLogins)) > 0
}

// mirrorHosts lists the hosts that stand in for another registry.
func (v *view) mirrorHosts() []string {
	var endpoints, hosts []string
	for _, c := range v.hostsFiles() {
		doc, _ := toml.Parse(c.Content, 1)
		endpoints = append(endpoints, doc.Get("host").Keys()...)
	}
	for mirror := range v.Config.Attr("runtime", "registry_mirror").Each() {
		endpoints = append(endpoints, mirror.Get("endpoints").Texts()...)
	}
	for _, endpoint := range endpoints {
		if u, err := url.Parse(EndpointURL(endpoint)); err == nil {
			hosts = append(hosts, u.Host)
		}
	}
	return hosts
}
