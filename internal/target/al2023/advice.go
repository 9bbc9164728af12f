package al2023

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

var subjects = map[string]*target.Subject{
	"base_runtime_spec":   target.RuntimeSpec,
	"cluster_id":          target.Outposts,
	"enable_outpost":      target.Outposts,
	"environment":         target.ServiceVariables,
	"feature_gates":       target.NodeadmGates,
	"local_storage":       target.InstanceDisks,
	"max_pods_expression": target.PodLimit,
	"network":             target.HostDNS,
}

var advice = eks.Advice(target.Advice{
	target.InstanceDisks: "Use al2023.local_storage.",
	target.Outposts:      "Use al2023.enable_outpost and al2023.cluster_id.",
	target.PauseImage:    "The image brings its own pause image. For another, use runtime.sandbox_image.",
})
