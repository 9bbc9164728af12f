package al2023

import (
	"regexp"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
)

var (
	nodeConfigPattern = regexp.MustCompile(`node\.eks\.aws/|kind"?:\s*["']?NodeConfig`)
	hybridPattern     = regexp.MustCompile(`(?m)^ +hybrid:|"hybrid"\s*:`)
)

var nodeConfigFormat = &recognize.Format{
	Name: "a " + kind,
	Is:   nodeConfigPattern.MatchString,
	Part: &recognize.Part{Type: eks.NodeConfigType, Noun: kind, Reader: "nodeadm"},
}

var hybridFormat = &recognize.Format{
	Name:        "the NodeConfig of an EKS hybrid node",
	Is:          func(text string) bool { return nodeConfigPattern.MatchString(text) && hybridPattern.MatchString(text) },
	HasNoTarget: true,
}
