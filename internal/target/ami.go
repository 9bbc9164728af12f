package target

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// AMITypeInput is the input that takes EKS's name for a kind of image.
const AMITypeInput = "ami_type"

// AMIType is one build of a target's image, by its name in EKS's API (aws-sdk-go-v2, service/eks/types/enums.go).
type AMIType struct {
	Name string
	// HasNVIDIA is true if the build comes with NVIDIA's driver and container toolkit.
	HasNVIDIA bool
}

// AMITypes are the builds of one target.
type AMITypes []AMIType

// Find returns the build with a name.
func (types AMITypes) Find(name string) (build AMIType, found bool) {
	i := slices.IndexFunc(types, func(t AMIType) bool { return t.Name == name })
	if i < 0 {
		return AMIType{}, false
	}
	return types[i], true
}

// HasNVIDIA is true or false for the build that a configuration states, and null if it states none.
func (types AMITypes) HasNVIDIA(config value.Value) value.Value {
	build, found := types.Find(config.Get(AMITypeInput).Text)
	if !found {
		return value.Value{}
	}
	return value.Boolean(build.HasNVIDIA)
}

// Distinct names one build for each way in which the rules tell the builds apart.
func (types AMITypes) Distinct() []string {
	var names []string
	seen := map[bool]bool{}
	for _, t := range types {
		if !seen[t.HasNVIDIA] {
			names = append(names, t.Name)
		}
		seen[t.HasNVIDIA] = true
	}
	return names
}
