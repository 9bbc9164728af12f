package windows

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

var subjects = map[string]*target.Subject{
	"excluded_snat_cidrs":   {Usual: "On Linux that is a setting of the network plugin: AWS_VPC_K8S_CNI_EXCLUDE_SNAT_CIDRS for the VPC CNI."},
	"kube_proxy_extra_args": {Usual: "On Linux kube-proxy runs as a pod, and takes its settings from its own ConfigMap."},
}

var advice = eks.Advice(target.Advice{
	target.BPFMount:         "Windows has no BPF file system, so remove it.",
	target.PauseImage:       "The image brings its own pause image, so remove it.",
	target.RuntimeSpec:      "Windows containers have no such spec, so remove it.",
	target.ServiceVariables: "Use the proxy block for a proxy, and a script block for other variables.",
})
