// Package al2023 is the target for EKS's Amazon Linux 2023 images, which nodeadm configures.
package al2023

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of the NodeConfig keys that no other package models, by their path under spec.
const name = "al2023"

// Target describes AL2023.
func Target() target.Target {
	support := target.EKS(target.Linux.With(target.Honoured, name))
	support[node.EKS] = support[node.EKS].
		With(target.Displaced("EKS sets this too. Its part has been seen to come first, so this value should win, but AWS does not promise that."), "kubelet.max_pods", "kubelet.cluster_dns").
		With(target.Displaced("If the node group has taints too, only one of the two lists may reach the node. If it has none, add \"may-be-displaced:taint\" to ignore_checks."), "taint").
		With(target.Overwritten("EKS sets maxPods, which beats the expression. Use kubelet.max_pods, or an AMI id with bootstrapped_by = \"self\"."), name+".max_pods_expression")
	support[node.Karpenter] = support[node.Karpenter].With(support[node.Karpenter]["kubelet.max_pods"], name+".max_pods_expression")
	return target.Target{Block: block(), SizeLimit: target.EC2Limit, Support: support, New: func(n *node.Node) target.Builder {
		n.LimitsInSpec = true
		host := containerd.Host{Known: true, ReadsHosts: true, BaseSpec: "/etc/containerd/base-runtime-spec.json"}
		return &builder{Node: n, existing: &cloudinit.Document{}, runtime: &containerd.Settings{Node: n, Host: host}}
	}}
}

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
			schema.Passthrough("base_runtime_spec", value.MapOf(value.Fields{"hostname": value.Str("sample")}), "Part of the OCI spec that every container starts from: an object, or YAML or JSON text."),
			schema.Boolean("enable_outpost", false, "Whether the node joins a local cluster on AWS Outposts."),
			schema.Text("cluster_id", "sample-id", "The id of that local cluster."),
		},
		Blocks: []schema.Block{
			{Name: "local_storage", Doc: "What to do with the instance's own disks.", Attrs: []schema.Attr{
				schema.Text("strategy", "RAID0", "`RAID0`, `RAID10` or `Mount`.").Require(),
				schema.Text("mount_path", "/mnt/sample", "Where they are mounted."),
				schema.Texts("disabled_mounts", "PodLogs", "Folders that stay on the root disk: `Containerd`, `PodLogs`, `SOCI`."),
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
	existing *cloudinit.Document
	runtime  *containerd.Settings
	delivery kubelet.Delivery
	// lateAt is a NodeConfig file that nodeadm lays over the user data.
	lateAt     *problem.Path
	lateTaints bool
	// ownRlimits is true if a runtime spec has its own list, which replaces the image's.
	ownRlimits bool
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
	b.ReadLinux(cloudinit.AmazonTrust.Dir, "default")
	b.runtime.ReadBlock()
	block := b.Config.Attr(name)
	if block.IsNull() {
		return
	}
	for _, t := range typed {
		b.Input(block.Attr(strings.Split(t[0], ".")...), setting.Plain, key(t[1])...)
	}
	for gate, c := range block.Attr("feature_gates").Pairs() {
		b.Input(c, setting.Plain, name, "featureGates", gate)
	}
	for service, variables := range block.Attr("environment").Pairs() {
		for variable, c := range variables.Pairs() {
			b.AddVariable(service, variable, c, setting.Input)
		}
	}
	for _, doc := range kubelet.Documents(block.Attr("base_runtime_spec"), b.Problems) {
		b.readRuntimeSpec(doc.Cursor, setting.Input, !doc.FromText)
	}
}

var (
	oldBase = target.EKSBase(slices.Concat(target.AmazonEviction, target.ReservedCgroups, []string{"logging.verbosity", "2"})...)
	newBase = target.EKSBase(slices.Concat(target.AmazonEviction, target.ReservedCgroups,
		[]string{"logging.verbosity", "2", "shutdownGracePeriod", "2m30s", "shutdownGracePeriodCriticalPods", "30s"})...)
)

func (b *builder) profile() kubelet.Profile {
	p := kubelet.Profile{Base: oldBase, Managed: target.EKSManaged, DropIn: true, ReservesByInstance: b.Set.Value(key("kubelet.maxPodsExpression")...).IsNull()}
	switch minor := b.Kubelet.Version.Minor; {
	case minor >= 34:
		p.Base = newBase
	case minor == 0:
		p.Base = oldBase.Clone()
		p.Base.Put(value.UnknownValue, "shutdownGracePeriod")
		p.Base.Put(value.UnknownValue, "shutdownGracePeriodCriticalPods")
	}
	return p
}

func (b *builder) Check() {
	b.Node.Check(b.profile(), target.EKSListeners...)
	b.delivery = b.Kubelet.Deliver()
	b.runtime.Check()
	b.CheckEKSCluster("name", "endpoint", node.CA, "service_cidr")
	b.CheckMetadataBypass()
	b.checkGenerated()
	b.checkTemplate()
	b.checkNodeConfig()
	b.checkCalls()
	if b.Unchanged() && !b.existing.NeedsMIME(b.Mode) {
		b.existing.CheckUnrepaired()
	}
	overridden := slices.ContainsFunc(b.Set.Pending(), func(e *setting.Entry) bool { return e.Key[0] != node.Files && b.Set.Has(setting.Existing, e.Key) })
	if b.lateAt != nil && (overridden || b.lateTaints && len(b.delivery.Taints) > 0) {
		b.Problems.Add(problem.Overwritten, b.lateAt, "nodeadm lays this file over the user data, so an override or a new taint might not hold. Make the NodeConfig a part of its own.")
	}
}

func (b *builder) checkCalls() {
	existing, input := b.existing.Calls(b.Node, func(c shell.Call) bool {
		return !c.Conditional && (cloudinit.IsEKSBootstrap(c) || c.Program() == "nodeadm" && slices.Contains(c.Args(), "init"))
	})
	for _, call := range slices.Concat(existing, input) {
		if call.Program() == "nodeadm" {
			b.Problems.Add(problem.ExistingBootstrap, call.At(), "AL2023 runs nodeadm itself, and a second run from user data is not supported. Give its settings as a NodeConfig part or as typed settings.")
		} else {
			b.Problems.Add(problem.ExistingBootstrap, call.At(), "On AL2023, /etc/eks/bootstrap.sh only prints an error, and its arguments are lost. Remove the call, and move them to the cluster and kubelet blocks.")
		}
	}
	existing, input = b.existing.Calls(b.Node, func(c shell.Call) bool {
		args := c.Args()
		return c.Program() == "systemctl" && slices.ContainsFunc(args, func(a string) bool { return strings.TrimSuffix(a, ".service") == "kubelet" }) &&
			slices.ContainsFunc(args, func(a string) bool { return a == "start" || a == "restart" || a == "is-active" })
	})
	for _, call := range slices.Concat(existing, input) {
		steps := call.At().Steps()
		if steps[0].Name == "script" && b.Config.Get("script").Items[steps[1].Pos].Get("phase").Or(value.Str(node.BeforeKubelet)).Text != node.BeforeKubelet {
			continue
		}
		if call.Script.Part != nil || steps[0].Name == "script" {
			b.Problems.Add(problem.ScriptBlocks, call.At(), `On AL2023 the kubelet starts only when every script has ended, so this script finds none, and waiting for it keeps the node from joining. Use a script block with phase = "after_kubelet".`)
		}
	}
}
