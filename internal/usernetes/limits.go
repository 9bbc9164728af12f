package usernetes

import (
	"fmt"
	"math"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

// stockLimits has the hard limits of a user's session that are not infinite (Linux, include/asm-generic/resource.h; systemd,
// man/systemd-system.conf.xml). Those of processes and signals follow from the host's memory.
var stockLimits = map[string]int64{
	"nofile": 524288, "memlock": 8 << 20, "msgqueue": 819200, "nice": 0, "rtprio": 0, "nproc": math.MaxInt32, "sigpending": math.MaxInt32,
}

// checkLimits reports a limit that the host has to raise, since a rootless node cannot.
func (s *settings) checkLimits() {
	for _, e := range s.Set.Under(unit.Rlimits) {
		hard, isKnown := e.Value.Get("hard").Int64()
		if most, isFinite := stockLimits[e.Leaf()]; isKnown && isFinite && (hard < 0 || hard > most) {
			e.Report(s.Problems, problem.Doubt{Code: problem.HostTrap}, "A rootless node cannot raise a hard limit, and this is above what a stock host gives a user. Lower it, or raise it for user@.service on the hosts.")
		}
	}
}

// limitChecks stops a node that has a lower hard limit, which systemd would take in silence (systemd, src/basic/rlimit-util.c).
func (r *reader) limitChecks() (commands string) {
	const format = `most=$(prlimit --pid 1 --%[1]s --noheadings --raw --output HARD)
[ "$most" = unlimited ] || ((%[2]d >= 0 && %[2]d <= most)) || { echo "the host gives this node a hard %[1]s limit of $most, and runtime.rlimit asks for more" >&2 && exit 1; }
`
	for _, e := range r.Set.Under(unit.Rlimits) {
		hard, _ := e.Value.Get("hard").Int64()
		commands += fmt.Sprintf(format, shell.Quote(e.Leaf()), hard)
	}
	return commands
}
