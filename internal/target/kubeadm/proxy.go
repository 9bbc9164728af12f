package kubeadm

import (
	"maps"
	"regexp"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// kubeadm copies each variable whose name ends in _proxy into the static pods, and into kube-proxy's DaemonSet (util/env.go).
const withoutLogin = `#!/bin/bash
for name in http_proxy https_proxy HTTP_PROXY HTTPS_PROXY; do
  [[ ! ${!name:-} =~ ^([a-z0-9]+://)?.*@(.*)$ ]] || export "$name=${BASH_REMATCH[1]}${BASH_REMATCH[2]}"
done
PATH=${PATH//"` + work.ShimsDir + `:"/}
exec kubeadm "$@"
`

// loginAtRisk is an entry of the proxy block whose login kubeadm would publish, or nil.
func (l *lowered) loginAtRisk() *setting.Entry {
	for _, e := range l.Set.Under(unit.Environment, l.Image.Kubelet) {
		if l.role != roleWorker && e.Source == proxy.Block && unit.HasLogin(e) {
			return e
		}
	}
	return nil
}

// hideProxyLogin keeps the proxy's password from kubeadm, which has no need of it.
func (l *lowered) hideProxyLogin() {
	if l.loginAtRisk() != nil {
		l.work.AddShim(name, withoutLogin)
	}
}

// checkProxyLogin reports an existing call that gets the proxy, and does not go through the script that hides its login.
func (l *lowered) checkProxyLogin() {
	login := l.loginAtRisk()
	if login == nil || l.Image.Immutable != nil { // under Ignition such a call gets no proxy
		return
	}
	existing, _ := l.Timeline.Calls(isKubeadm)
	for _, c := range existing {
		if c.InheritsEnvironment() && !c.SearchesPath() {
			login.Report(l.Problems, problem.Doubt{Code: problem.SecretExposed},
				"kubeadm would copy the proxy's login into pods in kube-system. The provider hides it only from a plain kubeadm command, so remove the path or the sudo from the call at %s.", c.At())
		}
	}
}

var proxyLogin = regexp.MustCompile(`^([a-z0-9]+://)?.*@`)

var proxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}

const proxyPatchEnd = impliedPatch + "proxy+strategic.json"

// implyProxyPatches gives the static pods the proxy by a patch too, since an upgrade takes it from whichever shell it runs in.
func (b *builder) implyProxyPatches() {
	block := b.Config.Attr(proxy.Block)
	if b.role == roleWorker || b.role == noRole || b.fixed != nil || b.Kubelet.OwnConfig {
		return
	}
	if block.MayBeSet() && b.Set.MaySetUnder(unit.Environment, b.Image.Kubelet) {
		b.Set.AddUnknown(node.Files)
		return
	}
	isNew := func(e *setting.Entry) bool {
		earlier := b.Set.From(setting.Existing, e.Key...)
		return e.Source == proxy.Block && (earlier == nil || !e.Is(earlier[0].Value))
	}
	if !slices.ContainsFunc(b.Set.From(setting.Input, unit.Environment, b.Image.Kubelet), isNew) {
		return
	}
	env := value.ListOf()
	for _, variable := range proxyVariables {
		if v := b.GivenAtPlan(unit.Environment, b.Image.Kubelet, variable); v.IsKnown() {
			env.Items = append(env.Items, value.StringMap(map[string]string{"name": variable, "value": proxyLogin.ReplaceAllString(v.Text, "$1")}))
		}
	}
	for _, c := range components[:3] {
		if slices.ContainsFunc(b.podPatches, func(p patch) bool { return p.target == c.pod && p.setsProxy() }) {
			continue
		}
		var patch value.Value
		patch.Put(value.ListOf(value.MapOf(value.Fields{"name": value.Str(c.pod), "env": env})), "spec", "containers")
		b.implyPatch(c.pod+proxyPatchEnd, patch, block)
	}
}

func (p patch) setsProxy() bool {
	var names func(v value.Value) bool
	names = func(v value.Value) bool {
		return unit.IsProxyVariable(v.Get("name").Text) || slices.ContainsFunc(slices.Concat(v.Items, slices.Collect(maps.Values(v.Fields))), names)
	}
	return slices.ContainsFunc(p.docs, func(doc value.Cursor) bool { return names(doc.Value) })
}
