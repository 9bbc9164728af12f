package userdata

import (
	"cmp"
	"strings"
)

// advice says, by target, what takes the place of an input. others is for every target without a row.
type advice map[string]string

const others = ""

var (
	instanceDisks = advice{
		"al2":          "Use al2.local_disks.",
		"al2023":       "Use al2023.local_storage.",
		"bottlerocket": "Use bootstrap-commands in bottlerocket.settings, with apiclient ephemeral-storage init and apiclient ephemeral-storage bind.",
		others:         "Set the disks up in a script block.",
	}
	outpost = advice{
		"al2":    "Use al2.enable_local_outpost and al2.cluster_id.",
		"al2023": "Use al2023.enable_outpost and al2023.cluster_id.",
		others:   "It cannot join a local cluster on Outposts: that takes al2023.",
	}
	pauseImage = advice{
		"bottlerocket": "The image brings its own pause image, so remove it.",
		"windows":      "The image brings its own pause image, so remove it.",
		"al2023":       "The image brings its own pause image. For another, use runtime.sandbox_image.",
		others:         "Use runtime.sandbox_image.",
	}
	podLimit = advice{others: "Use kubelet.max_pods."}
)

// replacements has every input of a target's own block. The longest matching prefix decides.
var replacements = map[string]advice{
	"al2.aws_api_retry_attempts":  {others: "Nothing needs it: the node takes the cluster's details from its user data, so remove it."},
	"al2.cluster_id":              outpost,
	"al2.enable_local_outpost":    outpost,
	"al2.local_disks":             instanceDisks,
	"al2.mount_bpf_fs":            {"windows": "Windows has no BPF file system, so remove it.", others: "systemd mounts the BPF file system by itself, so remove it."},
	"al2.pause_container_account": pauseImage,
	"al2.pause_container_version": pauseImage,
	"al2.use_max_pods":            podLimit,

	"al2023.base_runtime_spec": {
		"bottlerocket": "Use runtime.rlimit for limits, and oci-defaults in bottlerocket.settings for capabilities.",
		"windows":      "Windows containers have no such spec, so remove it.",
		others:         "Use runtime.rlimit for limits. For the rest, write a whole spec in a file block, and name it as a handler's base_runtime_spec in runtime.extra_config.",
	},
	"al2023.cluster_id":     outpost,
	"al2023.enable_outpost": outpost,
	"al2023.environment": {
		"bottlerocket": "Use the proxy block for a proxy. Its services take no other variables.",
		"windows":      "Use the proxy block for a proxy, and a script block for other variables.",
		others:         "Use the proxy block for a proxy, and a file block with a systemd drop-in for other variables.",
	},
	"al2023.feature_gates": {
		"bottlerocket": `In bottlerocket.settings, container-runtime.snapshotter = "soci" replaces FastImagePull, and kubernetes.hostname-override-source = "instance-id" replaces InstanceIdNodeName.`,
		others:         "Only nodeadm has these gates, so remove them. Install soci in a script block if you need it.",
	},
	"al2023.local_storage":       instanceDisks,
	"al2023.max_pods_expression": podLimit,
	"al2023.network": {
		"bottlerocket": "Use dns.name-servers and dns.search-list in bottlerocket.settings.",
		others:         "Set the host's DNS in a script block, or by DHCP.",
	},

	"bottlerocket.settings": {others: "Move its keys to the kubelet, runtime and proxy blocks, labels, taint and sysctls, and its commands to a script block."},
	"bottlerocket.version":  {others: "kubernetes_version alone decides here, so remove it."},

	"kubeadm": {others: "An EKS node joins by the cluster block and its IAM role. The node's own settings go in the kubelet and runtime blocks."},

	"windows.excluded_snat_cidrs":   {others: "On Linux that is a setting of the network plugin: AWS_VPC_K8S_CNI_EXCLUDE_SNAT_CIDRS for the VPC CNI."},
	"windows.kube_proxy_extra_args": {others: "On Linux kube-proxy runs as a pod, and takes its settings from its own ConfigMap."},
}

// replacement says what a target has for another target's input.
func replacement(input, target string) string {
	for {
		row, found := replacements[input]
		dot := strings.LastIndexByte(input, '.')
		if found || dot < 0 {
			return cmp.Or(row[target], row[others])
		}
		input = input[:dot]
	}
}
