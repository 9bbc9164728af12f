// Package windows is the target for EKS's Windows images, which Start-EKSBootstrap.ps1 configures.
// That script has no public source, so its facts name no file.
package windows

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/powershell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of the bootstrap script's other parameters.
const name = "windows"

var linuxOnly = []*kubelet.Field{
	kubelet.AllowedUnsafeSysctls, kubelet.CgroupDriver, kubelet.CgroupRoot, kubelet.CgroupsPerQOS,
	kubelet.CPUCFSQuota, kubelet.CPUCFSQuotaPeriod, kubelet.CPUManagerPolicy, kubelet.CPUManagerPolicyOptions,
	kubelet.CPUManagerReconcilePeriod, kubelet.EnforceNodeAllocatable, kubelet.FailCgroupV1, kubelet.FailSwapOn,
	kubelet.HairpinMode, kubelet.IptablesDropBit, kubelet.IptablesMasqueradeBit, kubelet.KernelMemcgNotification,
	kubelet.KubeReservedCgroup, kubelet.KubeletCgroups, kubelet.MakeIPTablesUtilChains, kubelet.MaxOpenFiles,
	kubelet.MemoryManagerPolicy, kubelet.OOMScoreAdj, kubelet.PodPidsLimit, kubelet.ProtectKernelDefaults,
	kubelet.QOSReserved, kubelet.ReservedMemory, kubelet.ReservedSystemCPUs, kubelet.ResolvConf,
	kubelet.SeccompDefault, kubelet.SystemCgroups, kubelet.SystemReservedCgroup, kubelet.TopologyManagerPolicy,
	kubelet.TopologyManagerPolicyOptions, kubelet.TopologyManagerScope,
}

var profile = kubelet.Profile{
	ManagedFields: eks.ManagedFields,
	ManagedFlags:  eks.ManagedFlags,
	NoConfig:      true,
	Windows:       true,
	SignsInByIAM:  true,
	Base: kubelet.Values{
		kubelet.CgroupsPerQOS:          value.Boolean(false),
		kubelet.ClusterDNS:             kubelet.ByInstance,
		kubelet.EnforceNodeAllocatable: value.Strings(),
		kubelet.EvictionHard:           value.StringMap(map[string]string{"memory.available": "500Mi", "nodefs.available": "10%", "imagefs.available": "15%"}),
		kubelet.FeatureGates:           eks.OldestGates,
		kubelet.ProviderID:             kubelet.ByInstance,
		kubelet.ResolvConf:             value.Str(""),
		kubelet.ServerTLSBootstrap:     value.Boolean(true),
	},
}

// kubeletDefaults leaves open what the Linux images set, since this one's config file is not public.
func kubeletDefaults(kubelet.Version) kubelet.Values {
	own := kubelet.Values{}
	for f := range eks.AmazonBase.With(eks.AmazonCiphers) {
		own[f] = kubelet.ByInstance
	}
	return own.With(profile.Base)
}

// Karpenter gives its values as flags (karpenter-provider-aws, pkg/providers/amifamily/bootstrap/windows.go).
var routing = route.Ways{
	ModuleInputs: map[node.Mode]map[string]route.Output{
		node.EKS:    {route.PreBootstrap: route.Rendered},
		node.Module: {route.PreBootstrap: route.Rendered, route.ExtraArgs: route.AsFragment},
	},
	WholeMaps: []*kubelet.Field{kubelet.EvictionHard},
}

var amiTypes = target.AMITypes{
	{Name: "WINDOWS_CORE_2019_x86_64"},
	{Name: "WINDOWS_FULL_2019_x86_64"},
	{Name: "WINDOWS_CORE_2022_x86_64"},
	{Name: "WINDOWS_FULL_2022_x86_64"},
	{Name: "WINDOWS_CORE_2025_x86_64"},
	{Name: "WINDOWS_FULL_2025_x86_64"},
}

// Target describes Windows.
func Target() target.Target {
	no := target.Unsupported
	own := target.Support{}.
		With(no("The Windows bootstrap takes kubelet settings only as flags, and this field has none. Remove it."), "kubelet").
		With(no("The Windows bootstrap takes no containerd settings. Change its config in a script block, or in the image."), "runtime").
		With(no("This applies only to Linux. Remove it."), "sysctls", kernel.Modules, "file.mode").
		With(no("The Windows bootstrap has no such setting. Do it in a script block."), "proxy", "trusted_cas", node.AtBoot).
		With(no("EC2's Windows agent does not read gzip. Remove it.").Except(value.Boolean(false)), "gzip").
		With(target.Honoured, "kubelet.flags", "runtime.containerd_version", "file", "script", name)
	var settings []string
	for _, f := range kubelet.Root.Leaves() {
		if slices.Contains(linuxOnly, f) {
			own[f.Name.String()] = no("This applies only to Linux. Remove it.").Except(profile.Base[f])
		} else if f.Flag != nil {
			own[f.Name.String()], settings = target.Honoured, append(settings, f.Name.String())
		}
	}
	own["script.phase"] = target.Rule{Code: problem.Unsupported, Only: value.Str(string(timeline.BeforeRuntime)), Why: "On Windows before_kubelet runs before containerd is configured. Use that phase."}
	support := eks.Support(own)
	late := no("The user data ends before containerd and the kubelet start here. Use before_kubelet, and register a scheduled task there for later work.").Except(value.Str(string(timeline.BeforeKubelet)))
	for mode, who := range map[node.Mode][2]string{node.EKS: {"EKS", "Labels and taints go on the node group; for the rest use an AMI id with bootstrapped_by = \"self\"."}, node.Karpenter: {"Karpenter", "Labels and taints go in the NodePool, and kubelet settings in the EC2NodeClass's spec.kubelet."}} {
		support[mode] = support[mode].With(late, "script.phase").With(no(who[0]+" writes the bootstrap call, so nothing can be added to it. "+who[1]),
			slices.Concat(settings, eks.ClusterDetails, []string{"kubelet.flags", "ports.kubelet", "labels", "taint", name})...)
	}
	support[node.Module] = support[node.Module].With(target.Honoured, "cluster.service_cidr").
		With(no("Use before_kubelet, or give a later script to the module's post_bootstrap_user_data.").Except(value.Str(string(timeline.BeforeKubelet))), "script.phase")
	return target.Target{
		AMITypes:        amiTypes,
		Title:           "Windows",
		Subjects:        subjects,
		Advice:          advice,
		Formats:         []*recognize.Format{powerShellFormat},
		Wrote:           wrote,
		SizeLimit:       eks.EC2Limit,
		Support:         support,
		Outputs:         []schema.Attr{eks.Fragment},
		OS:              hostos.OS{IsWindows: true},
		KubeletDefaults: kubeletDefaults,
		Routes:          routing,
		New:             func(n *node.Node) target.Builder { return &builder{Node: n} },
		Block: schema.Block{Name: name, Doc: "The other parameters of Start-EKSBootstrap.ps1.", Attrs: []schema.Attr{
			schema.Texts("kube_proxy_extra_args", "--v=4", "Flags for kube-proxy.").InLayers(layer.FlagList),
			schema.Texts("excluded_snat_cidrs", "10.17.0.0/16", "Ranges that pods reach from their own address.").InLayers(layer.Set{}),
		}},
	}
}

type builder struct {
	*node.Node
	target.RendersAll
	// head and tail are the existing text outside the script, tags included.
	head, script, tail string
	// end is where the script stops running: at its first exit outside braces.
	end  int
	call *call
	at   *problem.Path
	// exit is the command there, or nil.
	exit *problem.Path
	// fragment is the existing data, if it is the module's bootstrap_extra_args.
	fragment string
	// ownScripts are the commands that run the scripts of an earlier rendering.
	ownScripts []powershell.Command
	// others are the commands that make no entry.
	others []powershell.Command
}

func (b *builder) ReadInputs() {
	b.ReadFiles()
	b.ReadScripts(func(c value.Cursor, phase timeline.Phase) string {
		commands, err := powershell.Parse(c.Text, 1)
		if err != nil {
			b.Problems.Add(problem.ScriptInvalid, c.Path.Line(err.Line), "%s.", err.Message)
		}
		text := strings.TrimSpace(c.Text)
		namesOtherInterpreter := strings.HasPrefix(text, "#!") && !strings.Contains(text, "pwsh")
		hasTags := strings.HasPrefix(strings.ToLower(text), "<powershell>")
		if namesOtherInterpreter || hasTags {
			b.Problems.Add(problem.ValueInvalid, c.At(), "On Windows a script is plain PowerShell, without a #! line or <powershell> tags.")
		}
		for _, command := range commands {
			if phase == timeline.BeforeKubelet && strings.EqualFold(command.Words[0].Text(), "Restart-Computer") {
				b.Problems.Add(problem.Doubt{Code: problem.HostTrap}, c.Path.Line(command.Line), "Windows runs user data once, so after this restart nothing would start the kubelet. Do what needs the restart in the image.")
			}
			if isBootstrap(command) {
				b.Problems.Add(problem.ExistingBootstrap, c.Path.Line(command.Line), "The node must get one bootstrap call, and a script block may not make it. Give the script as existing_user_data.")
			}
		}
		return c.Text
	})
	block := b.Config.Attr(name)
	b.Input(block.Attr("excluded_snat_cidrs"), setting.Plain, name, excludedCIDRs)
	args := block.Attr("kube_proxy_extra_args")
	for item := range args.Each() {
		if item.IsKnown() && (!strings.HasPrefix(item.Text, "--") || strings.ContainsAny(item.Text, " \t\r\n\"")) {
			b.Problems.Add(problem.ValueInvalid, item.At(), "Write each flag as --name=value, without spaces or double quotes.")
		}
	}
	if args.HasUnknown() {
		b.Input(args.With(value.UnknownValue), setting.Masked, name, kubeProxyArgs)
	} else if len(args.Items) > 0 {
		b.Input(args.With(value.Str(strings.Join(args.Texts(), " "))), setting.Masked, name, kubeProxyArgs)
	}
}
