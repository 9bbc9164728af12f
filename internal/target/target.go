// Package target says what a target is: a table of what it honours, and a builder.
package target

import (
	"maps"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/atboot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// Target is one operating system or installer.
type Target struct {
	// Block holds what only this target has. Its name is the target's.
	Block schema.Block
	// Subjects says what each input of Block is for, by its first name. The key "" is for all that have no row.
	Subjects map[string]*Subject
	// Advice says what this target has for a subject, where that is more than the subject's own advice.
	Advice Advice
	// AtBoot lists the inputs of Block whose values a command may give on the node.
	AtBoot []atboot.Input
	// AMITypes are its images in EKS's API. It has none if EKS does not run it.
	AMITypes AMITypes
	// Title is what messages call it.
	Title string
	// Formats are the kinds of existing data that it takes. Other targets refuse them by its title.
	Formats []*recognize.Format
	// Wrote, if set, says whether user data is the provider's own output for this target.
	Wrote func(text string) Authorship
	// SizeLimit is the default of size_limit.
	SizeLimit int64
	// Support has a table for each mode that the target can be used in.
	Support map[node.Mode]Support
	// Outputs are the outputs that it has beside those of every target.
	Outputs []schema.Attr
	// JoinInputs are the dotted names of the inputs that its output join sets.
	JoinInputs []string
	// SetUpAt, if set, finds where a timeline sets up a node of this target, or gives nil. Every other target refuses that.
	SetUpAt func(*timeline.Timeline) *problem.Path
	// Starts, if set, picks the commands whose variables a rule needs, such as those that start the node.
	Starts func(shell.Call) bool
	// OS is the host's operating system. Layout is empty for a target that takes no units.
	OS     hostos.OS
	Layout hostos.Layout
	// Selectors are the inputs of Block that pick which of its rules apply.
	Selectors []pipeline.Selector
	// Widen, if not nil, moves apart the least and the most that a configuration with unknown values
	// can be, where a further value may also take a part away.
	Widen func(config, least, most value.Value) (value.Value, value.Value)
	// KubeletDefaults is all that the image sets over upstream's defaults, for the reference. It is nil for a version that has no image.
	KubeletDefaults func(kubelet.Version) kubelet.Values
	// Routes is how the parties of the other modes carry settings on this target.
	Routes route.Ways
	// New starts a builder for one node.
	New func(*node.Node) Builder
}

// Authorship is how sure it is that the provider wrote some user data.
type Authorship int

// MaybeOurs is for a format that has no mark, where the data is spelt just as the provider would spell it.
const (
	NotOurs Authorship = iota
	MaybeOurs
	Ours
)

// Builder reads one node's settings. Its methods are called in this order, and any input may be unknown.
type Builder interface {
	// ReadExisting adds the settings of existing user data to the merge. It is skipped if there is none.
	ReadExisting(text string, at *problem.Path)
	// ReadInputs adds the inputs that each target takes in its own way.
	ReadInputs()
	// NeedsNothing is asked during the merge. It picks the inputs for which there is nothing to render.
	NeedsNothing(*setting.Entry) bool
	// Lower works out how the target carries the merged settings, which may be wrong.
	Lower() Lowered
	// Found may be asked once the existing data has been read.
	Found() Found
}

// Found is what decode needs to know of the existing data, beside its entries.
type Found struct {
	// IsOwn is true if the data can only be for this target. HasOwnFile tells the target only if nothing else does.
	IsOwn, HasOwnFile bool
	// Converted is the call whose arguments are all entries, or nil.
	Converted *timeline.Call
	// Rest is what the data does that makes no entry, and is not in the timeline.
	Rest []timeline.Remark
	// Implied picks the entries that say no more than others do. It may be nil.
	Implied func(*setting.Entry) bool
}

// Lowered is a node in the target's own terms. No method changes it.
type Lowered interface {
	pipeline.Checker
	// Render is called when every value is known. It reports nothing, and must cope with a wrong value.
	Render() Document
	// KubeletOnNode is the kubelet's settings, with any files that the node lays over the merged ones.
	KubeletOnNode() *kubelet.Lowered
}

// WithContainerd is a Lowered whose containerd takes a config.
type WithContainerd interface {
	// ContainerdInForce lists that config's keys on the node, with the image's own.
	ContainerdInForce() []setting.InForce
}

// WithHostScript is a Lowered that can bring a running host to its configuration.
type WithHostScript interface {
	// HostScript is the value of that output.
	HostScript() string
}

// Outliner is a Lowered with outputs of its own that are partly certain while some inputs are unknown.
type Outliner interface{ Outline() value.Fields }

// RendersAll is the NeedsNothing of a target that renders every input.
type RendersAll struct{}

// NeedsNothing picks no input.
func (RendersAll) NeedsNothing(*setting.Entry) bool { return false }

// Document is a rendered node.
type Document struct {
	Text  string
	Parts []mime.Part
	// Reshaped says why the document differs from the existing data even with nothing to add. It is mostly empty.
	Reshaped string
	// Outputs has the values of the target's own outputs.
	Outputs value.Fields
}

// MIME makes a document of parts. With none it is empty, which every consumer takes as no user data.
func MIME(parts []mime.Part) Document {
	if len(parts) == 0 {
		return Document{}
	}
	return Document{Text: mime.Write(parts), Parts: parts}
}

// Rule is what becomes of a setting. The zero Rule honours it.
type Rule struct {
	Code problem.Check
	// Why says what happens, and where the setting belongs instead. Without a Code it is for the docs, and the target does the check.
	Why string
	// Fixed is a value that the node has anyway, so asking for it passes.
	Fixed value.Value
	// Keys, if set, limits the rule to these keys of a map, and Only to this value.
	Keys []string
	Only value.Value
	// AsFlag, if set, is the rule for a value that is given as a flag.
	AsFlag *Rule
}

// Honoured is for a setting that reaches the node.
var Honoured = Rule{}

// Unsupported is for a setting that the target has no way to carry.
func Unsupported(why string) Rule { return Rule{Code: problem.Unsupported, Why: why} }

// Overwritten is for a setting that someone later in the chain replaces.
func Overwritten(why string) Rule { return Rule{Code: problem.Overwritten, Why: why} }

// Displaced is for a setting that someone later in the chain may replace.
func Displaced(why string) Rule { return Rule{Code: problem.Displaced, Why: why} }

// Doubted is Displaced for a setting whose loss would do harm, so that the user has to say that nobody will replace it.
func Doubted(why string) Rule { return Rule{Code: problem.Doubt{Code: problem.Displaced}, Why: why} }

// Except lets one value pass.
func (r Rule) Except(fixed value.Value) Rule {
	r.Fixed = fixed
	return r
}

// For limits the rule to some keys of a map.
func (r Rule) For(keys ...string) Rule {
	r.Keys = keys
	return r
}

// Support maps dotted input names to rules. The longest matching prefix decides, and a name that
// has none is unsupported, so a new input cannot vanish in an old target.
type Support map[string]Rule

// Linux is what every target with cloud-init honours.
var Linux = Support{}.With(Honoured, "kubelet", "labels", "taint", "runtime", "proxy", "sysctls", kernel.Modules, "trusted_cas", "file", "script", node.AtBoot, "gzip")

// With returns a copy with one rule for several names.
func (s Support) With(r Rule, names ...string) Support {
	out := Support{}
	maps.Copy(out, s)
	for _, name := range names {
		out[name] = r
	}
	return out
}

// Lookup finds the rule for an input.
func (s Support) Lookup(name string) Rule {
	for {
		if r, ok := s[name]; ok {
			return r
		}
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 {
			return Unsupported("This target has no place for it. Remove it.")
		}
		name = name[:dot]
	}
}

// Envelope is a format that takes a host's work to it, together with the existing data.
type Envelope interface {
	// Read adds the files and commands of the existing data to the node's timeline.
	Read(text string, at *problem.Path)
	// CheckTakesMore reports those of the existing data's calls before which no work can be done.
	CheckTakesMore(calls []timeline.Call)
	// CheckPlan reports what is wrong with the existing data as it goes out, and what would keep a plan from the host. That may be nil.
	CheckPlan(plan *work.Plan)
	// Wrap returns the existing data with a plan added, or alone if that is nil.
	Wrap(plan *work.Plan) Document
}

// Where the settings of a file belong.
const (
	UseKubeletBlock = "Use the kubelet block, labels and taint."
	UseRuntimeBlock = "Use the runtime block."
)

// Honours reports whether a setting reaches the node through the user data, in a mode.
func (t *Target) Honours(mode node.Mode, input string) bool {
	return t.Support[mode].Lookup(input).Code == nil
}
