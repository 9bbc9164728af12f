package al2

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

var subjects = map[string]*target.Subject{
	"aws_api_retry_attempts":  {Usual: "Nothing needs it: the node takes the cluster's details from its user data, so remove it."},
	"cluster_id":              target.Outposts,
	"enable_local_outpost":    target.Outposts,
	"local_disks":             target.InstanceDisks,
	"mount_bpf_fs":            target.BPFMount,
	"pause_container_account": target.PauseImage,
	"pause_container_version": target.PauseImage,
	"use_max_pods":            target.PodLimit,
}

var advice = eks.Advice(target.Advice{
	target.InstanceDisks: "Use al2.local_disks.",
	target.Outposts:      "Use al2.enable_local_outpost and al2.cluster_id.",
})
