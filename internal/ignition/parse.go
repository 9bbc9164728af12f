package ignition

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/util"
	"github.com/coreos/ignition/v2/config/v3_5"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/coreos/vcontext/report"
	"github.com/vincent-petithory/dataurl"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

const (
	maxDepth = 8
	// maxEntries bounds the files, links, folders and units, since Ignition's validator compares them in pairs.
	maxEntries = 2000
	// unusedKey starts the warning for a key that the spec lacks (config/validate/validate.go).
	unusedKey = "unused key "
	// brokenUnit starts the error for a unit that does not parse (config/shared/parse/unit.go).
	brokenUnit = "invalid unit content"
)

func (d *Document) refuse(code *problem.Code, at *problem.Path, format string, args ...any) {
	d.n.Problems.Add(code, at, format, args...)
	d.n.Set.AddUnreadable()
	d.isPartlyRead = true
}

// leaveUnread notes a config that the node acts on, and that only the node can read.
func (d *Document) leaveUnread(at *problem.Path, why string) {
	d.n.Problems.Add(problem.ExistingComputed, at, "%s, so conflicts and mistakes in it cannot be found.", why)
	d.n.Timeline.AddOpaque(at)
	d.isPartlyRead = true
}

// isJSON reports what else the text is.
func (d *Document) isJSON(text string, at *problem.Path) bool {
	var top map[string]json.RawMessage
	err := json.Unmarshal([]byte(text), &top)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	const instead = "Write it in Butane, and give what that makes of it, such as the rendered of a ct_config."
	switch format := d.n.Formats.Find(text); {
	case err == nil:
		return true
	case butanePattern.MatchString(text):
		d.refuse(problem.Unreadable, at, "This is Butane's source, which the node cannot read. Give what Butane makes of it, such as the rendered of a ct_config.")
	case format != nil && format != Format:
		d.refuse(problem.Unreadable, at, "This is %s, and %s takes only an Ignition config. %s", format.Name, d.n.Image.Immutable.Title, instead)
	case isSyntax && strings.HasPrefix(strings.TrimSpace(text), "{"):
		d.refuse(problem.Unreadable, at.Line(1+strings.Count(text[:syntax.Offset], "\n")), "This is not valid JSON: %s.", problem.FromParser(syntax.Error()))
	default:
		d.refuse(problem.Unreadable, at, "This is not an Ignition config. %s", instead)
	}
	return false
}

// hasKnownSpec reports a config that this release of Ignition's module cannot judge.
func (d *Document) hasKnownSpec(text string, at *problem.Path) bool {
	version, _, err := util.GetConfigVersion([]byte(text))
	switch {
	case err != nil:
		d.refuse(problem.Unreadable, at, `An Ignition config needs a version, as in {"ignition": {"version": "3.3.0"}}.`)
	case version.Major < 3:
		d.refuse(problem.Unreadable, at, "This is of Ignition's spec %d. Only Flatcar still translates that, and the result cannot be checked. Make it anew with Butane.", version.Major)
	case types.MaxVersion.LessThan(version):
		d.leaveUnread(at, "This is of a later spec than "+types.MaxVersion.String())
	default:
		return true
	}
	return false
}

func entriesIn(c types.Config) int {
	return len(c.Storage.Files) + len(c.Storage.Links) + len(c.Storage.Directories) + len(c.Storage.Disks) + len(c.Systemd.Units) + len(c.Ignition.Config.Merge)
}

// parse validates one config by itself, which Ignition does not do for a child until the node boots.
func (d *Document) parse(text string, at *problem.Path) (config types.Config) {
	if !d.isJSON(text, at) || !d.hasKnownSpec(text, at) {
		return config
	}
	_ = json.Unmarshal([]byte(text), &config) // the validator reports a wrong type
	if d.entries += entriesIn(config); d.entries > maxEntries {
		d.refuse(problem.InputTooLarge, at, "There are more than %d files, links, folders, disks, units and children.", maxEntries)
		return types.Config{}
	}
	config, findings, err := v3_5.ParseCompatibleVersion([]byte(text))
	slices.SortStableFunc(findings.Entries, func(a, b report.Entry) int { return strings.Compare(a.Context.String(), b.Context.String()) })
	for _, finding := range findings.Entries {
		d.report(finding, at)
	}
	if err != nil && len(findings.Entries) == 0 {
		d.n.Problems.Add(problem.Unreadable, at, "Ignition refuses this: %s.", err)
	}
	if err != nil {
		d.n.Set.AddUnreadable()
	}
	return config
}

func (d *Document) report(finding report.Entry, at *problem.Path) {
	for _, step := range finding.Context.Path {
		if index, isIndex := step.(int); isIndex {
			at = at.Index(index)
		} else {
			at = at.Attr(problem.Clip(fmt.Sprint(step)))
		}
	}
	message := finding.Message
	if strings.HasPrefix(message, brokenUnit) { // the rest may quote a secret
		message = brokenUnit
	}
	switch key, isUnused := strings.CutPrefix(finding.Message, unusedKey); {
	case isUnused:
		d.n.Problems.Add(problem.KeyUnknown, at, "This version of Ignition's spec has no key %q here, and the node would leave it out.", problem.Clip(key))
	case finding.Kind.IsFatal():
		d.n.Problems.Add(problem.ExistingFormat, at, "Ignition would stop the boot: %s.", message)
	default:
		d.n.Problems.Add(problem.ExistingFlaw, at, "Ignition warns of this: %s.", message)
	}
}

// resolve follows RenderConfig in internal/exec/config_fetcher.go.
func (d *Document) resolve(text string, at *problem.Path, depth int) types.Config {
	if depth > maxDepth {
		d.refuse(problem.InputTooLarge, at, "Configs are nested more than %d deep.", maxDepth)
		return types.Config{}
	}
	config, references := d.parse(text, at), at.Attr("ignition").Attr("config")
	child := func(source types.Resource, at *problem.Path) types.Config {
		content, isInline := d.contentOf(source, at)
		if !isInline {
			d.leaveUnread(at, "This config is fetched at boot")
			return types.Config{}
		}
		return d.resolve(content, at, depth+1)
	}
	if replace := config.Ignition.Config.Replace; replace.Source != nil {
		return child(replace, references.Attr("replace"))
	}
	for i, source := range config.Ignition.Config.Merge {
		config = v3_5.Merge(config, child(source, references.Attr("merge").Index(i)))
	}
	return config
}

// contentOf unpacks what a config has inline (internal/resource/url.go).
func (d *Document) contentOf(r types.Resource, at *problem.Path) (content string, isInline bool) {
	source := valueOf(r.Source)
	if source == "" {
		return "", true
	}
	inline, err := dataurl.DecodeString(source)
	if err != nil { // the validator has refused a broken one, so this has another scheme
		return shell.Computed, false
	}
	content = string(inline.Data)
	if valueOf(r.Compression) == "gzip" {
		var fault *problem.Syntax
		if content, fault = blob.Gunzip(content, blob.MaxSize-d.decoded); fault != nil {
			d.n.Problems.AddSyntax(at, fault)
			return content, true
		}
		d.decoded += len(content)
	}
	if hash := strings.ToLower(valueOf(r.Verification.Hash)); hash != "" && hash != digestOf(content) && hash != fmt.Sprintf("sha256-%x", sha256.Sum256([]byte(content))) {
		d.n.Problems.Add(problem.ExistingFormat, at, "The content has another hash than verification.hash, so Ignition would stop the boot.")
	}
	return content, true
}

func digestOf(content string) string { return fmt.Sprintf("sha512-%x", sha512.Sum512([]byte(content))) }
