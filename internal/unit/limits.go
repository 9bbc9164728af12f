package unit

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// AddRlimit adds a limit for every container. The name may have RLIMIT_ before it.
func AddRlimit(n *node.Node, name string, soft, hard value.Value, at *problem.Path, rank setting.Rank) {
	name = RlimitName(name)
	n.Set.Add(setting.Entry{
		Key: setting.Key{Rlimits, name}, Value: value.MapOf(value.Fields{"soft": soft, "hard": hard}),
		At: at, Name: problem.At("runtime", "rlimit").Key(name), Rank: rank, Show: setting.Plain,
	})
}

// RlimitName turns RLIMIT_NOFILE into nofile.
func RlimitName(text string) string { return strings.TrimPrefix(strings.ToLower(text), "rlimit_") }
