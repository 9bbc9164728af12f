package node

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// AtBoot is the input at_boot, and the domain of its commands, by the input that each gives.
const AtBoot = "at_boot"

// CommandsDir has a file for each command, named by its placeholder.
const CommandsDir = hostos.Home + "/" + AtBoot

// CommandEntry makes an entry of such a file, whose first line is a comment with the input's path.
func CommandEntry(content string, at *problem.Path, rank setting.Rank) setting.Entry {
	input, _, _ := strings.Cut(strings.TrimPrefix(content, "# "), "\n")
	return setting.Entry{
		Key: setting.Key{AtBoot, input}, Value: value.MapOf(value.Fields{"content": value.Str(content)}),
		At: at, Name: problem.At(AtBoot).Key(input), Rank: rank, Show: setting.Digest,
	}
}
