// Package al2 is the target for EKS's Amazon Linux 2 images, which /etc/eks/bootstrap.sh configures.
package al2

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of bootstrap.sh's other options.
const name = "al2"

const (
	lastMinor      = 32
	kubeletConfig  = "/etc/kubernetes/kubelet/kubelet-config.json"
	runtimeConfig  = "/etc/eks/containerd/containerd-config.toml"
	kubeletEdits   = node.Home + "/kubelet"
	kubeletDropIns = node.Home + "/kubelet.conf.d"
)

// Target describes AL2.
func Target() target.Target {
	support := target.EKS(target.Linux.With(target.Honoured, name))
	for mode, who := range map[node.Mode][2]string{node.EKS: {"EKS", "on the node group"}, node.Karpenter: {"Karpenter", "in the NodePool"}} {
		s := support[mode].
			With(target.Unsupported(who[0]+" writes the bootstrap.sh call, so nothing can be added to it. Remove this, or use an AMI id with bootstrapped_by = \"self\"."), slices.Concat(target.ClusterDetails, []string{name, "kubelet.flags"})...).
			With(target.Unsupported("Labels are a flag of the bootstrap.sh call, which "+who[0]+" writes. Set them "+who[1]+"."), "labels")
		for _, field := range []string{"max_pods", "cluster_dns", "eviction_hard", "kube_reserved", "cgroup_driver", "kube_reserved_cgroup", "system_reserved_cgroup", "reserved_system_cpus", "logging.verbosity"} {
			if s["kubelet."+field].Code != problem.Overwritten {
				s["kubelet."+field] = target.Overwritten(who[0] + "'s own bootstrap.sh call runs last, and overwrites this. Use an AMI id with bootstrapped_by = \"self\", or move to AL2023.")
			}
		}
		s["kubelet.cgroup_driver"] = s["kubelet.cgroup_driver"].Except(value.Str("systemd"))
		support[mode] = s
	}
	support[node.EKS]["taint"] = target.Displaced("If the node group has taints too, EKS's flag replaces these. If it has none, add \"may-be-displaced:taint\" to ignore_checks.")
	return target.Target{SizeLimit: target.EC2Limit, Support: support, New: func(n *node.Node) target.Builder {
		return &builder{Node: n, existing: &cloudinit.Document{}, runtime: &containerd.Settings{Node: n, Host: containerd.Host{Known: true, ReadsHosts: true, Major: 1}}}
	}, Block: schema.Block{Name: name, Doc: "The other options of bootstrap.sh.", Attrs: []schema.Attr{
		schema.Text("local_disks", "raid0", "What to do with the instance's own disks: `mount`, `raid0` or `raid10`."),
		schema.Boolean("use_max_pods", false, "`false` leaves the kubelet's own pod limit in place of the instance type's."),
		schema.Boolean("mount_bpf_fs", false, "Whether the BPF file system is mounted."),
		schema.Text("pause_container_account", "123456789012", "The AWS account that has the pause image."),
		schema.Text("pause_container_version", "3.10", "The pause image's tag."),
		schema.Integer("aws_api_retry_attempts", 7, "How often bootstrap.sh retries DescribeCluster."),
		schema.Boolean("enable_local_outpost", false, "Whether the node joins a local cluster on AWS Outposts."),
		schema.Text("cluster_id", "sample-id", "The id of that local cluster."),
	}}}
}

type builder struct {
	*node.Node
	existing *cloudinit.Document
	runtime  *containerd.Settings
	delivery kubelet.Delivery
	// call is the existing data's bootstrap.sh call, if it has one.
	call *call
	// rounds counts the kubelet files of earlier renderings.
	rounds int
}

func (b *builder) ReadInputs() {
	b.ReadLinux(cloudinit.AmazonTrust.Dir, node.Services...)
	b.runtime.ReadBlock()
	for input, c := range b.Config.Attr(name).Attrs() {
		b.Input(c.With(c.Convert(value.String)), setting.Plain, name, strings.ReplaceAll(input, "_", "-"))
	}
}

// ownsCall reports whether the provider can add to the bootstrap.sh call.
func (b *builder) ownsCall() bool { return b.Mode != node.EKS && b.Mode != node.Karpenter }

var (
	plainBase  = target.EKSBase(target.AmazonEviction...)
	cgroupBase = target.EKSBase(slices.Concat(target.AmazonEviction, target.ReservedCgroups)...)
	managed    = func() map[string]string {
		m := maps.Clone(target.EKSManaged)
		delete(m, "--config-dir")
		return m
	}()
)

func (b *builder) Check() {
	version := b.Config.Attr("kubernetes_version")
	if b.Kubelet.Version.Minor > lastMinor {
		b.Problems.Add(problem.VersionOld, version.At(), `There is no AL2 image for Kubernetes %s; the last is for 1.%d. Use target = "al2023" or "bottlerocket".`, b.Kubelet.Version, lastMinor)
	} else {
		b.Problems.Add(problem.TargetEnded, problem.At("target"), `AWS stopped publishing AL2 images for EKS on 2025-11-26, so these nodes get no more fixes. Move to "al2023" or "bottlerocket".`)
	}
	profile := kubelet.Profile{Base: cgroupBase, Managed: managed, FlagsFirst: b.ownsCall(), NoFlags: !b.ownsCall(), ReservesByInstance: true, CgroupV1: true}
	if b.Set.Value(kubelet.Fields, "reservedSystemCPUs").MayBeSet() { // bootstrap.sh sees the flag, and leaves the cgroups out
		profile.Base = plainBase
	}
	b.Node.Check(profile, target.EKSListeners...)
	b.delivery = b.Kubelet.Deliver()
	b.runtime.Check()
	b.CheckEKSCluster("name")
	b.CheckMetadataBypass()
	b.runtime.CheckImports("/etc/containerd/config.d/")
	b.runtime.CheckGenerated(slices.Concat(b.Changes(containerd.ConfigFile), node.From(b.Changes(runtimeConfig), node.ScriptBlock)))
	b.CheckGenerated(nil, b.Changes(kubeletConfig, runtimeConfig, "/etc/eks/bootstrap.sh"))
	if !b.delivery.Config.IsEmpty() {
		b.CheckGenerated(b.FirstPending(kubelet.Fields, kubelet.Taints), node.From(b.Changes(kubeletConfig), node.ScriptBlock))
	}
	var asFlags *problem.Path
	if flags, _ := b.flags(); len(flags) > 0 {
		asFlags = b.FirstPending(kubelet.Flags, kubelet.Labels, kubelet.Taints, kubelet.Fields)
	}
	b.CheckKubeletUnit("KUBELET_EXTRA_ARGS", asFlags)
	b.checkOptions()
	b.checkCalls()
	if b.Unchanged() && !b.existing.NeedsMIME(b.Mode) {
		b.existing.CheckUnrepaired()
	}
}

func (b *builder) checkOptions() {
	has := func(key ...string) bool { return b.Set.Value(key...).MayBeSet() }
	if e := b.Set.Get(name, "local-disks"); e != nil && e.Value.Text != "" {
		value.Cursor{Value: e.Value, Path: e.At}.OneOf(problem.ValueInvalid, b.Problems, "mount", "raid0", "raid10")
	}
	if e := b.Set.Get(name, "container-runtime"); e != nil && e.Value.IsKnown() && e.Value.Text != "containerd" {
		e.Report(b.Problems, problem.ExistingBootstrap, "bootstrap.sh exits on any runtime but containerd. Remove the option.")
	}
	if e := b.Set.Get(name, "enable-local-outpost"); e != nil && e.Value.Text == "true" && !has(name, "cluster-id") {
		e.Report(b.Problems, problem.ValueMissing, "A node on an Outpost needs al2.cluster_id.")
	}
	if e := b.Set.Get(node.Cluster, "endpoint"); e != nil && has(node.Cluster, node.CA) && !has(node.Cluster, "service_cidr") && !has(kubelet.Fields, "clusterDNS") {
		e.Report(b.Problems, problem.KubeletTrap, "Given the endpoint and the CA, bootstrap.sh does not look up the service range, and guesses the DNS address. Set cluster.service_cidr.")
	}
	if e := b.Set.Get(kubelet.Flags, "config-dir"); e != nil && e.Value.Text != kubeletDropIns && b.delivery.Config.Get("kubeReserved").MayBeSet() {
		e.Report(b.Problems, problem.Conflict, "A partial kube_reserved needs the provider's own --config-dir, to keep bootstrap.sh's other values. Give kube_reserved both cpu and memory.")
	}
}
