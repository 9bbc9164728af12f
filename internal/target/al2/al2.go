// Package al2 is the target for EKS's Amazon Linux 2 images, which /etc/eks/bootstrap.sh configures.
// Its facts are from templates/al2/runtime/bootstrap.sh in the history of awslabs/amazon-eks-ami.
package al2

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of bootstrap.sh's other options.
const name = "al2"

const (
	lastMinor       = 32
	kubeletConfig   = "/etc/kubernetes/kubelet/kubelet-config.json"
	runtimeConfig   = "/etc/eks/containerd/containerd-config.toml"
	kubeletEdits    = hostos.Home + "/kubelet"
	bootstrapScript = "/etc/eks/bootstrap.sh"
)

// setByBootstrap are the fields that bootstrap.sh writes over those of the config file.
var setByBootstrap = []*kubelet.Field{
	kubelet.MaxPods, kubelet.ClusterDNS, kubelet.EvictionHard, kubelet.KubeReserved, kubelet.CgroupDriver,
	kubelet.KubeReservedCgroup, kubelet.SystemReservedCgroup, kubelet.ReservedSystemCPUs, kubelet.LoggingVerbosity,
}

var amiTypes = target.AMITypes{
	{Name: "AL2_x86_64"},
	{Name: "AL2_ARM_64"},
	{Name: "AL2_x86_64_GPU", HasNVIDIA: true},
}

// Target describes AL2.
func Target() target.Target {
	support := eks.Support(target.Linux.With(target.Honoured, name))
	for mode, who := range map[node.Mode][2]string{node.EKS: {"EKS", "on the node group"}, node.Karpenter: {"Karpenter", "in the NodePool"}} {
		s := support[mode].
			With(target.Unsupported(who[0]+" writes the bootstrap.sh call, so nothing can be added to it. Remove this, or use an AMI id with bootstrapped_by = \"self\"."), slices.Concat(eks.ClusterDetails, []string{name, "kubelet.flags"})...).
			With(target.Unsupported("Labels are a flag of the bootstrap.sh call, which "+who[0]+" writes. Set them "+who[1]+"."), "labels")
		for _, field := range setByBootstrap {
			if input := field.Name.String(); s[input].Code != problem.Overwritten {
				s[input] = target.Overwritten(who[0] + "'s own bootstrap.sh call runs last, and overwrites this. Use an AMI id with bootstrapped_by = \"self\", or move to AL2023.")
			}
		}
		s["kubelet.cgroup_driver"] = s["kubelet.cgroup_driver"].Except(value.Str("systemd"))
		support[mode] = s
	}
	support[node.EKS]["taint"] = target.Doubted("If the node group has taints too, EKS's flag replaces these, and a lost taint lets any pod on. Put them on the node group.")
	return target.Target{
		Block:           block(),
		AMITypes:        amiTypes,
		Title:           "AL2",
		Subjects:        subjects,
		Starts:          func(c shell.Call) bool { return strings.HasSuffix(c.Words[0].Text, "bootstrap.sh") },
		Advice:          advice,
		Formats:         cloudinit.Formats,
		Wrote:           eks.WroteMIME,
		SizeLimit:       eks.EC2Limit,
		Support:         support,
		Outputs:         []schema.Attr{eks.Fragment},
		OS:              hostOS,
		Layout:          layout(),
		Widen:           widen,
		KubeletDefaults: kubeletDefaults,
		Routes:          routing,
		New:             newBuilder,
	}
}

func kubeletDefaults(version kubelet.Version) kubelet.Values {
	if version.Minor > lastMinor {
		return nil
	}
	return eks.AmazonBase.With(eks.AmazonCiphers, kubelet.Values{kubelet.LoggingVerbosity: value.Int(2), kubelet.SingleProcessOOMKill: value.Boolean(true)})
}

// Karpenter gives its values as flags (karpenter-provider-aws, pkg/providers/amifamily/bootstrap/eksbootstrap.go).
var routing = route.Ways{
	ModuleInputs: map[node.Mode]map[string]route.Output{
		node.EKS:    {route.PreBootstrap: route.Script},
		node.Module: {route.PreBootstrap: route.Script, route.ExtraArgs: route.AsFragment},
	},
	WholeMaps: []*kubelet.Field{kubelet.EvictionHard, kubelet.KubeReserved},
	Disks:     route.Disks{Input: name + ".local_disks", Key: setting.Key{name, "local-disks"}, RAID0: "raid0"},
}

var hostOS = eks.AmazonLinux(hostos.Kernel{Major: 5, Minor: 10})

func layout() hostos.Layout {
	i := eks.AmazonLayout()
	i.WritesFilesLate = true
	// The kubelet requires this unit, which asks ECR for a password (templates/al2/runtime/sandbox-image.service).
	i.Proxied = append(i.Proxied, "sandbox-image")
	i.Unread = append(i.Unread,
		hostos.Place{Path: "/etc/eks/nodeadm.d/", Instead: "AL2 has no nodeadm. Use typed settings."},
		hostos.Place{Path: "/etc/kubernetes/kubelet/config.json", Instead: target.UseKubeletBlock},
		hostos.Place{Path: "/etc/kubernetes/kubelet/config.json.d/", Instead: target.UseKubeletBlock},
		hostos.Place{Path: "/etc/containerd/base-runtime-spec.json", Instead: "Use runtime.rlimit."},
	)
	i.KubeletConfig = kubeletConfig
	i.KubeletUnitSource = "/etc/eks/containerd/kubelet-containerd.service" // templates/al2/runtime/bootstrap.sh
	i.Generated = []hostos.Place{
		{Path: i.RuntimeConfig, Instead: target.UseRuntimeBlock},
		{Path: hostOS.UnitDir + "/kubelet.service", Instead: "Use a drop-in of that unit."},
		{Path: hostOS.DropInDir(i.Kubelet) + "/10-kubelet-args.conf", Instead: target.UseKubeletBlock},
	}
	return i
}

// host is from templates/al2/runtime/containerd-config.toml.
var host = containerd.Host{
	Config:       eks.AmazonRuntime.With(containerd.Config{containerd.Imports: value.Strings("/etc/containerd/config.d/*.toml")}),
	Major:        1,
	Releases:     []containerd.Release{containerd.V17},
	GPUHandler:   "nvidia",
	PauseFromECR: true,
}

func newBuilder(n *node.Node) target.Builder {
	return &builder{Node: n, existing: eks.NewUserData(n, false), runtime: &containerd.Settings{Node: n, Host: host.ForBuild(amiTypes.HasNVIDIA(n.Config.Value))}}
}

func block() schema.Block {
	return schema.Block{Name: name, Doc: "The other options of bootstrap.sh.", Attrs: []schema.Attr{
		schema.Text("local_disks", "raid0", "What to do with the instance's own disks: `mount`, `raid0` or `raid10`."),
		schema.Boolean("use_max_pods", false, "`false` leaves the kubelet's own pod limit in place of the instance type's."),
		schema.Boolean("mount_bpf_fs", false, "Whether the BPF file system is mounted."),
		schema.Text("pause_container_account", "123456789012", "The AWS account that has the pause image."),
		schema.Text("pause_container_version", "3.10", "The pause image's tag."),
		schema.Integer("aws_api_retry_attempts", 7, "How often bootstrap.sh retries DescribeCluster."),
		schema.Boolean("enable_local_outpost", false, "Whether the node joins a local cluster on AWS Outposts."),
		schema.Text("cluster_id", "sample-id", "The id of the local cluster, with `enable_local_outpost`."),
	}}
}

type builder struct {
	*node.Node
	existing *eks.UserData
	runtime  *containerd.Settings
	// calls are the existing data's bootstrap.sh calls, and call the first. Under the module that stands for its own.
	calls []timeline.Call
	call  *call
	// unseen is where the data may make a call that does not show, if it has no other.
	unseen *problem.Path
	// fragment is the existing data, if it is the module's bootstrap_extra_args.
	fragment string
	// rounds counts the kubelet files of earlier renderings.
	rounds int
}

func (b *builder) ReadInputs() {
	linux.ReadInputs(b.Node)
	b.runtime.ReadBlock(b.runtimeTemplate())
	b.runtime.ImplyRunc()
	for input, c := range b.Config.Attr(name).Attrs() {
		b.Input(c.With(c.Convert(value.String)), setting.Plain, name, strings.ReplaceAll(input, "_", "-"))
	}
	proxy.Read(b.Node, proxy.Direct{})
}

// NeedsNothing picks the labels that come at boot. They cannot go in the call, which makes a unit file of them.
func (b *builder) NeedsNothing(e *setting.Entry) bool { return isBootLabel(e) }

func isBootLabel(e *setting.Entry) bool {
	return e.Key[0] == kubelet.Labels && e.Rank == setting.Input && e.Value.ComesAtBoot()
}

// ownsCall reports whether the provider can add to the bootstrap.sh call.
func (b *builder) ownsCall() bool { return b.Mode != node.EKS && b.Mode != node.Karpenter }
