package containerd

import (
	"maps"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// ownKeys are those on which a program that writes the whole config counts, each with what to use in its place.
var ownKeys = map[string]string{
	Root:       "Mount a disk there instead.",
	State:      "Remove it.",
	Socket:     "Remove it.",
	Imports:    "Put the keys in runtime.extra_config.",
	ConfigPath: "Use runtime.registry_mirror blocks.",
}

// CheckOwnKeys reports another value for one of those. title names the program.
func (s *Settings) CheckOwnKeys(title string) {
	for _, slashed := range slices.Sorted(maps.Keys(ownKeys)) {
		e, check := s.Set.Get(KeyOf(slashed)...), problem.Flaw{Error: problem.RuntimeCombination, Warning: problem.HostTrap}
		if e == nil || !e.Value.IsKnown() || e.Is(s.Host.Config[slashed]) {
			continue
		}
		for mirror := range s.Config.Attr("runtime", "registry_mirror").Each() {
			if slashed == ConfigPath && mirror.Get("registry").IsKnown() { // containerd would not find it
				check = check.With(mirror.At())
			}
		}
		e.Report(s.Problems, check, "%s sets this itself, and counts on its own value. %s", title, ownKeys[slashed])
	}
}
