// Package al2023 is the target for EKS's Amazon Linux 2023 images, which nodeadm configures.
// Paths in its comments are in awslabs/amazon-eks-ami.
package al2023

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of the NodeConfig keys that no other package models, by their path under spec.
const name = "al2023"

var amiTypes = target.AMITypes{
	{Name: "AL2023_x86_64_STANDARD"},
	{Name: "AL2023_ARM_64_STANDARD"},
	{Name: "AL2023_x86_64_NEURON"},
	{Name: "AL2023_x86_64_NVIDIA", HasNVIDIA: true},
	{Name: "AL2023_ARM_64_NVIDIA", HasNVIDIA: true},
}

// Target describes AL2023.
func Target() target.Target {
	support := eks.Support(target.Linux.With(target.Honoured, name))
	support[node.EKS] = support[node.EKS].
		With(target.Displaced("EKS sets this too. Your value normally wins, but AWS does not promise that."), "kubelet.cluster_dns").
		With(target.Doubted("If the node group has taints too, only one of the two lists may reach the node, and a lost taint lets any pod on. Put them on the node group."), "taint").
		With(target.Overwritten("EKS sets maxPods, which beats the expression. Use kubelet.max_pods, or an AMI id with bootstrapped_by = \"self\"."), name+".max_pods_expression")
	karpenter := support[node.Karpenter].With(support[node.Karpenter]["kubelet.max_pods"], name+".max_pods_expression").
		With(target.Displaced("Karpenter replaces this with RAID0 if the EC2NodeClass has an instanceStorePolicy.").Except(value.Str("RAID0")), name+".local_storage.strategy")
	for _, input := range []string{"kubelet.max_pods", "kubelet.cluster_dns"} { // Karpenter's are in the config file, which a flag beats
		rule := karpenter[input]
		rule.AsFlag = &target.Rule{
			Code: problem.Flaw{Error: problem.Overwritten, Warning: problem.Displaced},
			Why:  "As a flag this beats Karpenter's own value, by which it still schedules. Put it in the EC2NodeClass's spec.kubelet.",
		}
		karpenter[input] = rule
	}
	support[node.Karpenter] = karpenter
	return target.Target{
		Block:           block(),
		AMITypes:        amiTypes,
		Title:           "AL2023",
		Subjects:        subjects,
		Advice:          advice,
		Formats:         append(slices.Clone(cloudinit.Formats), hybridFormat, nodeConfigFormat),
		Wrote:           eks.WroteMIME,
		SizeLimit:       eks.EC2Limit,
		Support:         support,
		OS:              eks.AmazonLinux(hostos.Kernel{Major: 6, Minor: 1}),
		Layout:          layout(),
		KubeletDefaults: kubeletDefaults,
		Widen:           widen,
		Routes:          routing,
		New:             newBuilder,
	}
}

// Karpenter adds a NodeConfig, which nodeadm merges key by key (karpenter-provider-aws, pkg/providers/amifamily/bootstrap/nodeadm.go).
var routing = route.Ways{
	ModuleInputs: map[node.Mode]map[string]route.Output{node.EKS: {route.PreNodeadm: route.Parts}, node.Module: {route.PreNodeadm: route.Parts}},
	ManyDNS:      true,
	Disks:        route.Disks{Input: name + ".local_storage.strategy", Key: key("instance.localStorage.strategy"), RAID0: "RAID0"},
}

func layout() hostos.Layout {
	i := eks.AmazonLayout()
	i.FlagsVariable = ""                     // nodeadm makes the whole command line
	i.Proxied = []string{hostos.AllServices} // and nodeadm itself (nodeadm/internal/system/environment.go)
	i.LimitsInSpec = true
	i.KubeletConfig = kubeletConfig
	i.Unread = append(i.Unread,
		hostos.Place{Path: "/etc/eks/bootstrap.sh", Instead: "That is AL2's. " + target.UseKubeletBlock},
		hostos.Place{Path: "/etc/eks/containerd/", Instead: "That is AL2's. " + target.UseRuntimeBlock},
		hostos.Place{Path: "/etc/kubernetes/kubelet/kubelet-config.json", Instead: "That is AL2's. " + target.UseKubeletBlock},
	)
	i.Generated = []hostos.Place{
		{Path: i.RuntimeConfig, Instead: target.UseRuntimeBlock},
		{Path: host.BaseSpec, Instead: "Use al2023.base_runtime_spec."},
		{Path: kubeletConfig, Instead: target.UseKubeletBlock},
		{Path: kubeletEnvironment, Instead: target.UseKubeletBlock},
		{Path: ownDropIn, Instead: target.UseKubeletBlock},
		{Path: pullHelpersConfig, Instead: "Write another file, and name it in kubelet.flags with --image-credential-provider-config."},
	}
	return i
}

// baseSpec is the OCI spec that nodeadm writes.
const baseSpec = "/etc/containerd/base-runtime-spec.json"

// host is from nodeadm/internal/containerd, and templates/al2023/runtime/bin/cache-pause-container.
var host = containerd.Host{
	Config:       eks.AmazonRuntime,
	Releases:     []containerd.Release{containerd.V17, containerd.V22},
	Major2From:   containerd2Images,
	NewestSchema: 3,
	BaseSpec:     baseSpec,
	GPUHandler:   "nvidia",
	LocalPause:   "localhost/kubernetes/pause",
	HasCgroupV2:  true,
}

func newBuilder(n *node.Node) target.Builder {
	return &builder{Node: n, existing: eks.NewUserData(n, true), runtime: &containerd.Settings{Node: n, Host: host.ForBuild(amiTypes.HasNVIDIA(n.Config.Value))}}
}

// specLayers has the lists of an OCI spec whose items have names (opencontainers/runtime-spec, config.md).
var specLayers = layer.Documents{Read: kubelet.ReadDocuments, Sets: map[string]layer.Set{
	"env":           {Name: func(item value.Value) string { name, _, _ := strings.Cut(item.Text, "="); return name }},
	"maskedPaths":   {},
	"mounts":        layer.By("destination"),
	"namespaces":    layer.By("type"),
	"readonlyPaths": {},
	"rlimits":       layer.By("type"),
}}

func block() schema.Block {
	return schema.Block{
		Name: name, Doc: "The rest of nodeadm's NodeConfig. An older AMI ignores the keys that it does not know.",
		Attrs: []schema.Attr{
			schema.Text("max_pods_expression", "max_pods - 1", "The pod limit in CEL, over `default_enis`, `ips_per_eni` and `max_pods`. Reserved memory follows it."),
			{Name: "feature_gates", Doc: "nodeadm's gates: `InstanceIdNodeName` and `FastImagePull`.", Type: schema.MapOf(schema.Bool), Sample: value.MapOf(value.Fields{"FastImagePull": value.Boolean(true)})},
			{
				Name: "environment", Doc: "Variables by service name, or `default` for every service and nodeadm itself.", Sensitive: true,
				Type: schema.MapOf(schema.MapOf(schema.String)), Sample: value.MapOf(value.Fields{"kubelet": value.StringMap(map[string]string{"SAMPLE": "sample"})}),
			},
			schema.Passthrough("base_runtime_spec", value.MapOf(value.Fields{"hostname": value.Str("sample")}), "Part of the OCI spec that every container starts from: an object, or YAML or JSON text.").InLayers(specLayers),
			schema.Boolean("enable_outpost", false, "Whether the node joins a local cluster on AWS Outposts."),
			schema.Text("cluster_id", "sample-id", "The id of the local cluster, with `enable_outpost`."),
		},
		Blocks: []schema.Block{
			{Name: "local_storage", Doc: "What to do with the instance's own disks.", Attrs: []schema.Attr{
				schema.Text("strategy", "RAID0", "`RAID0`, `RAID10` or `Mount`.").Require(),
				schema.Text("mount_path", "/mnt/sample", "Where the disks are mounted."),
				schema.Texts("disabled_mounts", "PodLogs", "Folders that stay on the root disk: `Containerd`, `PodLogs`, `SOCI`.").InLayers(layer.Set{}),
			}},
			{Name: "network", Doc: "The host's DNS.", Attrs: []schema.Attr{
				schema.Texts("nameservers", "192.0.2.53", "Name servers' addresses."),
				schema.Texts("domains", "example.com", "Search domains."),
			}},
		},
	}
}

type builder struct {
	*node.Node
	existing *eks.UserData
	runtime  *containerd.Settings
	// ownCalls are the existing data's nodeadm calls that take their NodeConfig from files alone.
	ownCalls []timeline.Call
	// lateAt is a NodeConfig file that nodeadm lays over the user data.
	lateAt     *problem.Path
	lateTaints bool
	// ownRlimits is true if a runtime spec has its own list, which replaces the image's.
	ownRlimits bool
	// existingRlimits is the last such list of the existing data, and lateRlimits says that it is in a file.
	existingRlimits value.Cursor
	lateRlimits     bool
	// partSpecs has the spec of each NodeConfig part, in order.
	partSpecs []value.Cursor
	// hasKubeletConfig is true if an existing NodeConfig has kubelet.config.
	hasKubeletConfig bool
	// isHybrid is true if one is for an EKS hybrid node.
	isHybrid bool
	// configs are the containerd configs of the existing NodeConfigs.
	configs []value.Cursor
}

// typed maps inputs to their keys under spec.
var typed = [][2]string{
	{"max_pods_expression", "kubelet.maxPodsExpression"}, {"enable_outpost", "cluster.enableOutpost"}, {"cluster_id", "cluster.id"},
	{"local_storage.strategy", "instance.localStorage.strategy"}, {"local_storage.mount_path", "instance.localStorage.mountPath"},
	{"local_storage.disabled_mounts", "instance.localStorage.disabledMounts"},
	{"network.nameservers", "instance.network.nameservers"}, {"network.domains", "instance.network.domains"},
}

func key(dotted string) []string { return strings.Split(name+"."+dotted, ".") }

func (b *builder) ReadInputs() {
	linux.ReadInputs(b.Node)
	b.readBlock(b.Config.Attr(name))
	b.runtime.SOCI = b.Set.Given(name, "featureGates", "FastImagePull").Or(value.Boolean(false))
	b.runtime.ReadBlock("")
	b.runtime.ImplyRunc()
	b.Kubelet.AllowSwap()
	proxy.Read(b.Node, proxy.Direct{})
}

func (b *builder) readBlock(block value.Cursor) {
	for _, t := range typed {
		b.Input(block.Attr(strings.Split(t[0], ".")...), setting.Plain, key(t[1])...)
	}
	for gate, c := range b.Pairs(block.Attr("feature_gates"), name, "featureGates") {
		b.Input(c, setting.Plain, name, "featureGates", gate)
	}
	for service, variables := range b.Pairs(block.Attr("environment"), unit.Environment) {
		for variable, c := range b.Pairs(variables, unit.Environment, service) {
			unit.AddVariable(b.Node, service, variable, c, setting.Input)
		}
	}
	for _, doc := range kubelet.Documents(block.Attr("base_runtime_spec"), b.Problems) {
		b.readRuntimeSpec(doc.Cursor, setting.Input, !doc.FromText)
	}
}
