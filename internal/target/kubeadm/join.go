package kubeadm

import (
	"cmp"
	"net"
	"path"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var joinInputs = []string{
	"target", "kubernetes_version", "cluster.endpoint", "cluster.certificate_authority", "cluster.pod_cidr", "cluster.service_cidr",
	"ports.api_server", "ports.controller_manager", "ports.scheduler", "ports.etcd_metrics",
	"kubeadm.token", "kubeadm.token_ttl", "kubeadm." + packageRepository, "kubelet.cluster_domain", "runtime.sandbox_image",
}

// join is null for a node that joins.
func (l *lowered) join() value.Value {
	if l.role != roleInit {
		return value.Value{}
	}
	inConfig := func(kind, dotted string) value.Value {
		v := l.Set.Value(key(kind, dotted)...)
		if l.flagged != nil {
			v = v.Or(l.flagged.Value(key(kind, dotted)...))
		}
		isOnlyOnNode := v.ComesAtBoot() || isTemplate(v.Text) || (v.IsUnknown() && !l.Set.WaitsForApply(key(kind, dotted)...))
		if isOnlyOnNode {
			return value.Value{}
		}
		return v
	}
	bind := inConfig(initKind, "localAPIEndpoint.bindPort").Convert(value.Number)
	inputs := map[string]value.Value{
		"target":                        value.Str(name),
		"kubernetes_version":            l.Config.Get("kubernetes_version"),
		"cluster.endpoint":              joinEndpoint(inConfig(clusterKind, "controlPlaneEndpoint").Or(inConfig(initKind, "localAPIEndpoint.advertiseAddress")), bind),
		"cluster.certificate_authority": l.Config.Get(node.Cluster, node.CA).Or(l.caFile()),
		"cluster.pod_cidr":              inConfig(clusterKind, "networking.podSubnet"),
		"cluster.service_cidr":          inConfig(clusterKind, "networking.serviceSubnet").Or(value.Str(defaultServices.String())),
		"ports.api_server":              bind,
		"kubeadm.token":                 inConfig(initKind, "bootstrapToken.token"),
		"kubeadm.token_ttl":             inConfig(initKind, "bootstrapToken.ttl"),
		"kubeadm." + packageRepository:  l.Config.Get(name, packageRepository),
		"kubelet.cluster_domain":        inConfig(clusterKind, "networking.dnsDomain"),
	}
	for _, input := range []string{"controller_manager", "scheduler", "etcd_metrics"} {
		inputs["ports."+input] = l.Config.Get("ports", input)
	}
	switch {
	case l.Set.WaitsForApply(kubelet.ContainerRuntimeEndpoint.Key()...):
		inputs["runtime.sandbox_image"] = value.UnknownValue
	case l.hasContainerd():
		inputs["runtime.sandbox_image"] = l.Config.Get("runtime", "sandbox_image").Or(l.pauseImage().Value)
	}
	return target.JoinLayer(joinInputs, inputs)
}

// caFile is the CA that any source gives kubeadm, or null.
func (l *lowered) caFile() value.Value {
	if l.pkiDir() == "" {
		return value.UnknownValue
	}
	if given := l.Config.Get(name, "pki", "ca_cert"); given.MayBeSet() {
		return given
	}
	content := l.Set.Value(node.Files, path.Join(l.pkiDir(), "ca.crt")).Get("content")
	if content.IsKnown() && certs.Parse(value.Cursor{Value: content}, &problem.List{}) == nil {
		return value.Value{}
	}
	return content
}

// joinEndpoint gives an endpoint its port, which is the API server's if it names none.
func joinEndpoint(endpoint, bind value.Value) value.Value {
	host, port, ok := node.SplitEndpoint(endpoint.Text)
	switch {
	case endpoint.IsUnknown() || (ok && port == "" && bind.IsUnknown()):
		return value.UnknownValue
	case !ok || (kubelet.IsIP(host) && !isOwnAddress(host)):
		return value.Value{}
	}
	return value.Str(net.JoinHostPort(host, cmp.Or(port, bind.Text, "6443")))
}

// Outline has join, so that the other nodes are checked with what is known of it.
func (l *lowered) Outline() value.Fields { return value.Fields{target.Join: l.join()} }
