package node

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Scripts is the domain of scripts, by name.
const Scripts = "scripts"

var phases = []string{string(timeline.BeforeRuntime), string(timeline.BeforeKubelet), string(timeline.AfterKubelet)}

// maxScripts keeps the numbers in file names at three digits, so that they sort.
const maxScripts = 200

// Script is a script that has to be rendered.
type Script struct {
	Name, Content string
	Phase         timeline.Phase
	// Required is null for an after_kubelet script that does not say, since no failure there can keep the node out.
	Required value.Value
	// Number orders it after the scripts of an earlier rendering.
	Number int
	// IsPart marks a part of the existing data. Its failure keeps no node out, so an equal script block takes its place.
	IsPart bool
}

// Filename sorts in the order of running.
func (s Script) Filename() string { return fmt.Sprintf("%03d-%s", s.Number, s.Name) }

// Path is where a Linux node keeps the script.
func (s Script) Path() string { return path.Join(hostos.Home, string(s.Phase), s.Filename()) }

// ownScript is a script that an earlier rendering put into what is now the existing data.
type ownScript struct {
	Number int
	// Path is empty if the script is a part.
	Path string
}

var (
	scriptName   = regexp.MustCompile(`^[\w][\w.-]{0,99}$`)
	numberedName = regexp.MustCompile(`^(\d{3})-([\w.-]+)$`)
)

// ScriptOf reads an entry of the Scripts domain.
func ScriptOf(e *setting.Entry) Script {
	return Script{Name: e.Leaf(), Content: e.Value.Get("content").Text, Phase: timeline.Phase(e.Value.Get("phase").Text), Required: e.Value.Get("required")}
}

func scriptEntry(name string, content, phase, required value.Value, at *problem.Path, rank setting.Rank) setting.Entry {
	if phase.IsUnknown() {
		required = required.Or(value.UnknownValue)
	} else if phaseOf(phase) != timeline.AfterKubelet {
		required = required.Or(value.Boolean(true))
	}
	return setting.Entry{
		Key: setting.Key{Scripts, name}, Value: value.MapOf(value.Fields{"content": content, "phase": phase, "required": required}),
		At: at, Name: problem.At("script").Key(name), Rank: rank, Show: setting.Digest,
	}
}

// ReadScripts reads the script blocks. clean checks a script, and returns it as the node needs it.
func (n *Node) ReadScripts(clean func(content value.Cursor, phase timeline.Phase) string) {
	list := n.Config.Attr("script")
	if list.IsUnknown() {
		n.Set.AddUnknown(Scripts)
	}
	if len(list.Items) > maxScripts {
		n.Problems.Add(problem.InputTooLarge, list.At(), "There are more than %d scripts.", maxScripts)
		return
	}
	for i, block := range list.Numbered() {
		name, content, phase := block.Attr("name"), block.Attr("content"), block.Attr("phase")
		name.Value = name.Or(value.Str("script-" + strconv.Itoa(i+1)))
		phase.OneOf(problem.ValueUnusable, n.Problems, phases...)
		if len(content.Text) > blob.MaxSize {
			n.Problems.AddSyntax(content.Path, blob.TooLarge())
		} else if content.IsKnown() {
			n.checkIsScript(content)
			content.Text = strings.TrimSuffix(blob.Clean(content.Text), "\n") + "\n"
			content.Text = clean(content, phaseOf(phase.Value))
		}
		required := block.Attr("required")
		if required.IsTrue() && phaseOf(phase.Value) == timeline.AfterKubelet {
			n.Problems.Add(problem.ValueUnusable, required.At(), "An after_kubelet script runs once the node is joining, so its failure cannot keep it out. Remove required, or use an earlier phase.")
		}
		e := scriptEntry(name.Text, content.Value, phase.Or(value.Str(string(timeline.BeforeKubelet))), required.Value, block.At(), setting.Input)
		if block.Get("show").IsTrue() {
			e.Show = setting.Whole
		}
		switch {
		case name.IsUnknown():
			n.Set.AddUnknown(Scripts)
		case !scriptName.MatchString(name.Text):
			n.Problems.Add(problem.ValueUnusable, name.At(), "%s cannot be part of a file name. Use at most 100 letters, digits, '.', '_' and '-'.", name.Show())
		case n.Set.Has(setting.Input, e.Key):
			n.Problems.Add(problem.Conflict, name.At(), "Two scripts are named %s. Give each its own name.", name.Show())
		default:
			n.Set.Add(e)
		}
	}
}

func phaseOf(given value.Value) timeline.Phase {
	if given.IsUnknown() {
		return timeline.UnknownPhase
	}
	return timeline.Phase(given.Or(value.Str(string(timeline.BeforeKubelet))).Text)
}

// checkIsScript reports content that has no form of a script. A lone path may still name a program on the node,
// if it is an absolute one, or if a file of that name is written.
func (n *Node) checkIsScript(c value.Cursor) {
	const notAScript = "This is not a script. If it is a file's path, or base64, give its content, with file() or templatefile(). To run a program of the node, put a #! line or a comment before it."
	if blob.IsDocument(c.Text) || n.Set.WaitsForApply(Files) {
		return
	}
	text := strings.TrimSpace(c.Text)
	isAbsolute := path.IsAbs(text) && path.Clean(text) == text
	isWritten := slices.ContainsFunc(n.Timeline.AllChanges(), func(file timeline.Change) bool {
		return strings.HasSuffix(file.Path, "/"+strings.TrimLeft(path.Clean(text), "/"))
	})
	if isAbsolute && isWritten {
		return
	}
	check := problem.ScriptInvalid
	if isAbsolute || isWritten {
		check = problem.ScriptSyntax
	}
	n.Problems.Add(check, c.At(), notAScript)
}

const defaultInterpreter = "#!/bin/bash\n"

// ParseShell gives a Linux script its interpreter line, and reports it if it is shell that does not parse.
// script is nil for another language.
func (n *Node) ParseShell(c value.Cursor) (text string, script *shell.Script) {
	text, line := c.Text, 1
	switch trimmed := strings.TrimLeft(text, " \t\n"); {
	case strings.HasPrefix(trimmed, "#!"):
		text = trimmed
	case strings.HasPrefix(trimmed, "#cloud-config") || strings.HasPrefix(trimmed, "<powershell>"):
		n.Problems.Add(problem.ValueInvalid, c.At(), "This is a whole user data document, and would be run as a bash script. Give it as existing_user_data.")
	default:
		text, line = defaultInterpreter+text, 0
	}
	if !shell.IsShell(text) {
		return text, nil
	}
	parsed, err := n.Timeline.ParseAlone(text, line)
	switch {
	case parsed.Partial || (err != nil && err.TooLarge):
		n.Timeline.ReportPartial(c.Path)
	case err != nil:
		n.Problems.Add(problem.ScriptInvalid, c.Path.Line(err.Line), "%s.", err.Message)
	}
	return text, &parsed
}

// ReadHostScript is ParseShell for a script that runs on the host itself, and adds what it does there to the timeline.
func (n *Node) ReadHostScript(c value.Cursor, phase timeline.Phase) string {
	text, script := n.ParseShell(c)
	if script == nil {
		n.Timeline.AddForeignBlock(text, phase)
		return text
	}
	asGiven := text[max(len(text)-len(c.Text), 0):] // less an added first line
	n.Timeline.AddScriptBlock(timeline.Script{Script: *script, At: c.Path, Text: asGiven, Line: 1, Phase: phase})
	return text
}

// AddExistingScript adds a named script of the existing data. own is true if the provider named it.
func (n *Node) AddExistingScript(s Script, own bool, at *problem.Path) {
	name := s.Name
	if m := numberedName.FindStringSubmatch(name); own && m != nil {
		number, _ := strconv.Atoi(m[1])
		if n.ownScripts == nil {
			n.ownScripts = map[string]ownScript{}
		}
		name = m[2]
		s.Name = name
		s = n.unguarded(s)
		_, again := n.ownScripts[name]
		n.ownScripts[name] = ownScript{Number: number}
		if again { // an override, which is no mistake
			n.Set.Forget(setting.Existing, setting.Key{Scripts, name})
		}
	}
	e := scriptEntry(name, value.Str(s.Content), value.Str(string(s.Phase)), s.Required, at, setting.Existing)
	e.Dormant = s.IsPart
	n.Set.Add(e)
}

func (n *Node) readOwnScript(w timeline.Write) {
	phase, file, _ := strings.Cut(strings.TrimPrefix(w.Path, hostos.Home+"/"), "/")
	m := numberedName.FindStringSubmatch(file)
	if m != nil && slices.Contains(phases, phase) {
		n.AddExistingScript(Script{Name: file, Content: w.Content, Phase: timeline.Phase(phase)}, true, w.Origin())
		n.ownScripts[m[2]] = ownScript{n.ownScripts[m[2]].Number, w.Path}
	}
}

// PendingScripts lists the scripts to render in the order written, and the files of those that they replace.
func (n *Node) PendingScripts() (scripts []Script, stale []string) {
	last := 0
	for _, own := range n.ownScripts {
		last = max(last, own.Number)
	}
	pending := n.Set.Pending(Scripts)
	slices.SortFunc(pending, func(a, b *setting.Entry) int { return a.Order() - b.Order() })
	for _, e := range pending {
		s := ScriptOf(e)
		old, replaces := n.ownScripts[s.Name]
		s.Number = old.Number
		if !replaces {
			last++
			s.Number = last
		}
		if old.Path != "" && old.Path != s.Path() {
			stale = append(stale, old.Path)
		}
		scripts = append(scripts, s)
	}
	return scripts, stale
}
