package kubeadm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/controlplane"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var (
	fileFlag = regexp.MustCompile(`(^|-)(file|config|kubeconfig)$`)
	// mounted are the folders that kubeadm may give a control plane's pods by itself (phases/controlplane/volumes.go).
	mounted = []string{"/etc/ssl/certs", "/etc/pki", "/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates", "/etc/kubernetes/scheduler.conf", "/etc/kubernetes/controller-manager.conf"}
)

// checkRepeats finds flags that say again what a field says, and win without moving what depends on it.
func (b *builder) checkRepeats() {
	arg := func(component, flag string) setting.Key {
		return append(key(clusterKind, component+".extraArgs"), flag)
	}
	service, pod := key(clusterKind, "networking.serviceSubnet"), key(clusterKind, "networking.podSubnet")
	for _, pair := range []struct {
		field, flag setting.Key
		code        *problem.Code
	}{
		{service, arg("apiServer", "service-cluster-ip-range"), problem.Overwritten}, {service, arg("controllerManager", "service-cluster-ip-range"), problem.Overwritten},
		{pod, arg("controllerManager", "cluster-cidr"), problem.Overwritten},
		{key(b.nodeKind(), "nodeRegistration.name"), setting.Key{kubelet.Flags, "hostname-override"}, problem.Overwritten},
		{key(initKind, "localAPIEndpoint.advertiseAddress"), arg("apiServer", "advertise-address"), problem.Displaced}, // right behind NAT
	} {
		field, flag := b.Set.Get(pair.field...), b.Set.Get(pair.flag...)
		if isKnown(field) && isKnown(flag) && !strings.EqualFold(field.Value.Text, flag.Value.Text) {
			field.Report(b.Problems, pair.code, "--%s in %s has another value, and beats this one. Remove the flag.", flag.Leaf(), flag.At)
		}
	}
	domain := b.Set.Value(key(clusterKind, "networking.dnsDomain")...).Or(value.Str("cluster.local"))
	e := b.Set.Get(kubelet.ClusterDomain.Key()...)
	if e == nil || b.role != roleInit || domain.IsUnknown() {
		return
	}
	if e.Value.Text != "" && e.Value.Text != domain.Text {
		lost := problem.Flaw{Error: problem.NodeBroken, Warning: problem.KubeletTrap}.With(b.Set.Get(key(clusterKind, "networking.dnsDomain")...).Origin())
		e.Report(b.Problems, lost, "The cluster's DNS serves %s, so this node's pods would not find services by name. Give networking.dnsDomain of the ClusterConfiguration the same value.", domain.Show())
	}
}

// checkMounts finds flags that name a file which the component's pod cannot see.
func (b *builder) checkMounts() {
	for _, component := range components[:3] {
		volumes := b.Set.Value(key(clusterKind, component.path+".extraVolumes")...)
		mayBePatched := b.Config.Get(name, "patches").HasUnknown() || slices.ContainsFunc(b.podPatches, func(p patch) bool { return p.target == component.pod })
		if volumes.HasUnknown() || b.pkiDir() == "" || mayBePatched {
			continue
		}
		for _, e := range b.Set.Under(key(clusterKind, component.path+".extraArgs")...) {
			folders := append(slices.Clone(mounted), path.Clean(b.pkiDir()))
			for _, volume := range volumes.Items {
				folders = append(folders, path.Clean(volume.Get("mountPath").Text))
			}
			sees := slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(e.Value.Text+"/", folder+"/") })
			readsFile := fileFlag.MatchString(e.Leaf()) && e.Leaf() != "log-file"
			if readsFile && path.IsAbs(e.Value.Text) && !sees {
				e.Report(b.Problems, problem.KubeadmRole, "The pod of %s cannot see this file, and would exit. Mount it with %s.extraVolumes in kubeadm.extra_config.", component.pod, component.path)
			}
		}
	}
}

func isKnown(e *setting.Entry) bool { return e != nil && e.Value.IsKnown() }

func (b *builder) checkArguments() {
	for _, c := range components {
		isOtherRelease := c.pod == "etcd" && b.Set.Value(key(clusterKind, "etcd.local.imageTag")...).MayBeSet()
		if b.role == roleInit && !isOtherRelease {
			controlplane.CheckArguments(b.Node, c.pod, key(clusterKind, c.path+".extraArgs"), func(text string) bool { return isTemplate(text) || shell.IsComputed(text) })
		}
	}
}
