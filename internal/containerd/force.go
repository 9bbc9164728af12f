package containerd

import (
	"maps"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// InForce lists the keys of containerd's config, with the files that are laid over it and with the image's own.
func (s *Settings) InForce() (all []setting.InForce) {
	v := s.load()
	for _, e := range v.under(setting.Key{Domain}) {
		given := e.InForce()
		if e.Rank == setting.Baseline { // its name is that of the input which needs it
			given.Name = inputFor(e.Key)
		}
		all = append(all, given)
	}
	for _, slashed := range slices.Sorted(maps.Keys(v.base)) {
		if key := KeyOf(slashed); v.get(key) == nil {
			all = append(all, setting.InForce{Name: inputFor(key), Value: v.valueAt(key), DefaultOf: setting.ImageDefault})
		}
	}
	return all
}
