package unit

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// AddRlimit adds a limit for every container. The name may have RLIMIT_ before it.
func AddRlimit(n *node.Node, name string, soft, hard value.Value, at *problem.Path, rank setting.Rank) {
	n.Set.Add(RlimitEntry(name, soft, hard, at, rank))
}

// RlimitEntry is the entry that AddRlimit adds.
func RlimitEntry(name string, soft, hard value.Value, at *problem.Path, rank setting.Rank) setting.Entry {
	name = RlimitName(name)
	return setting.Entry{
		Key: setting.Key{Rlimits, name}, Value: value.MapOf(value.Fields{"soft": soft, "hard": hard}),
		At: at, Name: problem.At("runtime", "rlimit").Key(name), Rank: rank, Show: setting.Plain,
	}
}

// RlimitName turns RLIMIT_NOFILE into nofile.
func RlimitName(text string) string { return strings.TrimPrefix(strings.ToLower(text), "rlimit_") }

func addExistingLimits(n *node.Node, unit systemd.Unit, w timeline.Write) {
	for _, line := range unit.Lines(systemd.Service) {
		if name, isLimit := strings.CutPrefix(line.Key, "Limit"); isLimit {
			limits := strings.Split(strings.ReplaceAll(line.Value, "infinity", "-1"), ":")
			soft, hard := value.Str(limits[0]), value.Str(limits[len(limits)-1])
			AddRlimit(n, name, soft.Convert(value.Number), hard.Convert(value.Number), w.Origin(), setting.Existing)
		}
	}
}
