package userdata

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

// NewReader is for the test of the phases.
var NewReader = allTargets().newReader

// WithTarget is the type as it would be with one more target in the list.
func WithTarget(t target.Target) pipeline.Type {
	return newCatalog(append(slices.Clone(Targets()), t)).pipeline
}

// Type is the type itself.
func Type() pipeline.Type { return allTargets().pipeline }
