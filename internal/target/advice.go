package target

import (
	"cmp"
	"strings"
)

// Subject is what an input of one target's own block is for. When another target is given that input, it says
// what it has for the same subject. So no target needs to know another's inputs.
type Subject struct {
	// Usual is the advice of a target that has none of its own. It may name only what every Linux target takes.
	Usual string
}

// Advice has a target's own sentences.
type Advice map[*Subject]string

// The subjects on which some target has advice of its own.
var (
	BPFMount         = &Subject{"systemd mounts the BPF file system by itself, so remove it."}
	HostDNS          = &Subject{"Set the host's DNS in a script block, or by DHCP."}
	InstanceDisks    = &Subject{"Set the disks up in a script block."}
	Joining          = &Subject{"This node joins by the cluster block and its target's own block. The node's own settings go in the kubelet and runtime blocks."}
	NodeadmGates     = &Subject{"Only nodeadm has these gates, so remove them. Install soci in a script block if you need it."}
	Outposts         = &Subject{"It cannot join a local cluster on Outposts: that takes al2023."}
	PauseImage       = &Subject{"Use runtime.sandbox_image."}
	PodLimit         = &Subject{"Use kubelet.max_pods."}
	RuntimeSpec      = &Subject{"Use runtime.rlimit for limits. For the rest, write a whole spec in a file block, and name it as a handler's base_runtime_spec in runtime.extra_config."}
	ServiceVariables = &Subject{"Use the proxy block for a proxy, and a file block with a systemd drop-in for other variables."}
)

// SubjectOf is the subject of an input of the target's own block, named without the block.
func (t *Target) SubjectOf(input string) *Subject {
	first, _, _ := strings.Cut(input, ".")
	return cmp.Or(t.Subjects[first], t.Subjects[""])
}

// AdviceOn says what the target has for a subject, which may be nil.
func (t *Target) AdviceOn(s *Subject) string {
	if s == nil {
		return ""
	}
	return cmp.Or(t.Advice[s], s.Usual)
}
