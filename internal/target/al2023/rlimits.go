package al2023

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// No number that survives nodeadm's rounding is the kernel's RLIM_INFINITY. So the NodeConfig has one that
// does survive, and a drop-in of containerd's unit puts the real one in its place, after nodeadm has written the spec.
const (
	unlimitedMark   = "9223372036854776000"
	unlimited       = "18446744073709551615"
	unlimitedFile   = "/etc/systemd/system/containerd.service.d/zz-nodeconfig-unlimited.conf"
	unlimitedDropIn = "[Service]\nExecStartPre=/usr/bin/sed -i -E '/\"(soft|hard)\":/s/" + unlimitedMark + "/" + unlimited + "/' " + baseSpec + "\n"
)

// noLimit is how the merge spells an unlimited value.
var noLimit = value.Int(-1)

func (b *builder) readRlimits(list value.Cursor, rank setting.Rank) {
	if rank == setting.Existing {
		b.Set.Replace(setting.Key{unit.Rlimits}, list.At())
		b.existingRlimits = list
	}
	b.ownRlimits = true
	for _, item := range b.Blocks(list, "type", unit.Rlimits) {
		soft, hard := item.Get("soft"), item.Get("hard")
		if kind := item.Attr("type"); rank == setting.Existing && kind.IsKnown() && !strings.HasPrefix(kind.Text, "RLIMIT_") {
			b.Problems.Add(problem.ValueInvalid, kind.At(), "runc knows a limit only by a name such as RLIMIT_NOFILE, so no container could start.")
		}
		containerd.CheckRlimit(item.With(value.MapOf(value.Fields{"name": item.Get("type"), "soft": fromOCI(soft), "hard": fromOCI(hard)})), b.Problems)
		e := unit.RlimitEntry(item.Get("type").Text, fromOCI(soft), fromOCI(hard), item.At(), rank)
		e.Dormant = rank == setting.Existing && (b.missesUnlimited(soft) || b.missesUnlimited(hard))
		b.Set.Add(e)
	}
}

// meansUnlimited is true for the numbers that people write for no limit: the largest signed one, and all above it.
func meansUnlimited(limit value.Value) bool {
	n, err := strconv.ParseUint(limit.Text, 10, 64)
	return limit.Kind == value.Number && err == nil && n >= math.MaxInt64
}

func fromOCI(limit value.Value) value.Value {
	if meansUnlimited(limit) {
		return noLimit
	}
	return limit.Or(value.Int(0))
}

// missesUnlimited reports whether a number of the existing data stands for no limit, and the node does not get that.
func (b *builder) missesUnlimited(limit value.Value) bool {
	isReplaced := written(limit).Text == unlimitedMark && b.hasUnlimitedDropIn()
	return value.Equal(fromOCI(limit), noLimit) && !isReplaced
}

// hasUnlimitedDropIn reports whether the existing data or a file block has the provider's drop-in.
func (b *builder) hasUnlimitedDropIn() bool {
	return len(b.Timeline.Changes(unlimitedFile)) > 0
}

func isUnlimitedDropIn(e *setting.Entry) bool {
	return e.Key[0] == node.Files && e.Leaf() == unlimitedFile
}

// A list of limits replaces the image's, so its one limit is repeated (nodeadm/internal/containerd/base-runtime-spec.json).
func (b *builder) rlimits() value.Value {
	number := func(limit value.Value) value.Value {
		if value.Equal(limit, noLimit) {
			return value.Value{Kind: value.Number, Text: unlimitedMark}
		}
		return limit
	}
	limit := func(name string, soft, hard value.Value) value.Value {
		return value.MapOf(value.Fields{"type": value.Str("RLIMIT_" + strings.ToUpper(name)), "soft": number(soft), "hard": number(hard)})
	}
	list := value.ListOf()
	if b.Set.Get(unit.Rlimits, "nofile") == nil && !b.ownRlimits {
		list.Items = append(list.Items, limit("nofile", value.Int(65536), value.Int(1048576)))
	}
	for _, e := range b.Set.Under(unit.Rlimits) {
		list.Items = append(list.Items, limit(e.Leaf(), e.Value.Get("soft"), e.Value.Get("hard")))
	}
	return list
}

func (b *builder) rendersRlimits() bool { return len(b.Set.Pending(unit.Rlimits)) > 0 }

// addUnlimitedDropIn adds the drop-in, if the rendered list of limits needs it.
func (l *lowered) addUnlimitedDropIn() {
	isUnlimited := func(e *setting.Entry) bool {
		return value.Equal(e.Value.Get("soft"), noLimit) || value.Equal(e.Value.Get("hard"), noLimit)
	}
	if l.rendersRlimits() && slices.ContainsFunc(l.Set.Under(unit.Rlimits), isUnlimited) && !l.hasUnlimitedDropIn() {
		l.work.AddFile(unlimitedFile, unlimitedDropIn, hostos.Public)
		l.work.AddStep("systemctl daemon-reload\n")
	}
}

// widen has the drop-in among the most that unknown values can bring, since any limit may turn out to be none.
func widen(config, least, most value.Value) (value.Value, value.Value) {
	if config.Get("runtime", "rlimit").HasUnknown() || config.Get(name, "base_runtime_spec").HasUnknown() {
		limit := value.MapOf(value.Fields{"name": value.Str("memlock"), "soft": noLimit, "hard": noLimit})
		most = most.Replace(value.ListOf(limit), "runtime", "rlimit")
	}
	return least, most
}

// checkRlimits judges the list that nodeadm gets: the rendered one, or else the existing data's.
func (b *builder) checkRlimits() {
	if b.Set.WaitsForApply(unit.Rlimits) {
		return
	}
	for _, e := range b.Set.Under(unit.Rlimits) {
		if number, found := firstRounded(e.Value); found {
			e.Report(b.Problems, problem.Lost, rounds+". Use a number below 2^53, or -1 in runtime.rlimit for no limit.", number.Text, written(number).Text)
		}
	}
	if b.rendersRlimits() || b.FileMayWrite(unlimitedFile) {
		return
	}
	for item := range b.existingRlimits.Each() {
		if limit := item.Attr("hard"); b.missesUnlimited(limit.Value) {
			b.reportNotUnlimited(limit)
		} else if limit := item.Attr("soft"); b.missesUnlimited(limit.Value) {
			b.reportNotUnlimited(limit)
		}
	}
}

func (b *builder) reportNotUnlimited(limit value.Cursor) {
	const fix = " Give this limit as -1 in a runtime.rlimit block, which the provider makes unlimited on the node."
	onNode := written(limit.Value).Text
	switch _, err := strconv.ParseUint(onNode, 10, 64); {
	case value.Equal(limit.Value, noLimit):
		b.Problems.Add(problem.RuntimeCombination, limit.At(), "An OCI spec has no negative limits, so the CRI plugin would fail to load."+fix)
	case err != nil:
		b.Problems.Add(problem.RuntimeCombination, limit.At(), rounds+", with which the CRI plugin would fail to load."+fix, limit.Text, onNode)
	default:
		b.Problems.Add(problem.BreaksPods, limit.At(), "The node gets %s, which is a finite limit. With that for the stack or the file size, programs cannot start a thread or write a file."+fix, onNode)
	}
}
