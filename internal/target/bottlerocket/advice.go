package bottlerocket

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

var subjects = map[string]*target.Subject{
	"settings": {Usual: "Move its keys to the kubelet, runtime and proxy blocks, labels, taint and sysctls, and its commands to a script block."},
	"version":  {Usual: "kubernetes_version alone decides here, so remove it."},
}

var advice = eks.Advice(target.Advice{
	target.HostDNS:          "Use dns.name-servers and dns.search-list in bottlerocket.settings.",
	target.InstanceDisks:    "Use bootstrap-commands in bottlerocket.settings, with apiclient ephemeral-storage init and apiclient ephemeral-storage bind.",
	target.NodeadmGates:     `In bottlerocket.settings, container-runtime.snapshotter = "soci" replaces FastImagePull, and kubernetes.hostname-override-source = "instance-id" replaces InstanceIdNodeName.`,
	target.PauseImage:       "The image brings its own pause image, so remove it.",
	target.RuntimeSpec:      "Use runtime.rlimit for limits, and oci-defaults in bottlerocket.settings for capabilities.",
	target.ServiceVariables: "Use the proxy block for a proxy. Its services take no other variables.",
})
