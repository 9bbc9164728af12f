package userdata

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func fromLayers(layers []value.Value) value.Value {
	return value.MapOf(value.Fields{layer.Input: value.ListOf(layers...)})
}

// Render is the function userdata.
func Render(layers ...value.Value) pipeline.Result { return Build(fromLayers(layers)) }

// Check is the function check. ok is unknown while apply may still find an error.
func Check(layers ...value.Value) value.Fields {
	result := Build(fromLayers(layers))
	ok := value.Boolean(!problem.HasError(result.Problems))
	if ok.IsTrue() && result.Partial {
		ok = value.UnknownValue
	}
	return value.Fields{"ok": ok, pipeline.Findings.Name: result.Findings()}
}

// IsReadBack reports whether a version of a launch template seems to hold the provider's own output. A first version
// is mostly written by someone else, so it takes a mark to tell that it is not.
func IsReadBack(userData string, version int64) bool {
	text, _, _ := blob.Unwrap(userData)
	return slices.ContainsFunc(Targets(), func(t target.Target) bool {
		if t.Wrote == nil {
			return false
		}
		author := t.Wrote(text)
		return author == target.Ours || (author == target.MaybeOurs && version > 1)
	})
}
