package kubeadm

import (
	"cmp"
	"net"
	"path"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const joinName = "join"

// joinInputs has the inputs that the output join sets, by their dotted names.
var joinInputs = map[string]schema.Type{
	"target": schema.String, "kubernetes_version": schema.String,
	"cluster.endpoint": schema.String, "cluster.certificate_authority": schema.String, "cluster.pod_cidr": schema.String, "cluster.service_cidr": schema.String,
	"ports.api_server": schema.Number, "ports.controller_manager": schema.Number, "ports.scheduler": schema.Number, "ports.etcd_metrics": schema.Number,
	"kubeadm.token": schema.String, "kubeadm.token_ttl": schema.String, "kubeadm." + packageRepository: schema.String,
	"kubelet.cluster_domain": schema.String, "runtime.sandbox_image": schema.String,
}

func joinOutput() schema.Attr {
	layer := schema.Object(map[string]schema.Type{})
	for input, t := range joinInputs {
		block, attr, isNested := strings.Cut(input, ".")
		if !isNested {
			layer.Fields[input] = t
			continue
		}
		if layer.Fields[block].Fields == nil {
			layer.Fields[block] = schema.Object(map[string]schema.Type{})
		}
		layer.Fields[block].Fields[attr] = t
	}
	return schema.Result(joinName, layer, "On a `kubeadm` init node: a layer for the `settings` of every other node, with the version, the endpoint, the CA, the token, the ranges and the control plane's ports. It has no private key.").Secret()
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
	layer := value.MapOf(nil)
	for input := range joinInputs {
		layer.Put(inputs[input], strings.Split(input, ".")...)
	}
	return layer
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
	host, port, ok := SplitEndpoint(endpoint.Text)
	switch {
	case endpoint.IsUnknown() || (ok && port == "" && bind.IsUnknown()):
		return value.UnknownValue
	case !ok || (kubelet.IsIP(host) && !isOwnAddress(host)):
		return value.Value{}
	}
	return value.Str(net.JoinHostPort(host, cmp.Or(port, bind.Text, "6443")))
}

// Outline has join, so that the other nodes are checked with what is known of it.
func (l *lowered) Outline() value.Fields { return value.Fields{joinName: l.join()} }
