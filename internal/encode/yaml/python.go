package yaml

import (
	"regexp"
	"slices"
	"strings"
	"time"

	goyaml "go.yaml.in/yaml/v3"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// This file has what PyYAML's SafeLoader, which cloud-init uses, refuses beyond what the Go library does.
// Paths are in yaml/pyyaml.

// safeTags have a constructor (lib/yaml/constructor.py). cloud-init adds the last.
var (
	collectionTags = strings.Fields("!!omap !!pairs !!set !!seq !!map")
	safeTags       = append(strings.Fields("!!null !!bool !!int !!float !!binary !!timestamp !!str !!merge !!python/unicode"), collectionTags...)
)

// date is a plain scalar that is taken for one (lib/yaml/resolver.py).
var date = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

func pythonFault(text string, firstLine int, docs []*goyaml.Node) *problem.Syntax {
	refuse := func(line int, why string) *problem.Syntax {
		return &problem.Syntax{Line: firstLine + line - 1, Message: why}
	}
	if len(docs) > 1 {
		return refuse(docs[1].Line, "A second YAML document starts at this ---, even if it is empty. Remove the line, or give each document its own part")
	}
	if line := strayTab(text); line > 0 {
		return refuse(line, "This line has a tab outside quotes, where cloud-init's YAML takes only spaces")
	}
	anchors := map[string]bool{}
	for n := range everyNode(docs) {
		isPlain := n.Kind == goyaml.ScalarNode && n.Style == 0
		switch {
		case n.Style&goyaml.TaggedStyle != 0 && !slices.Contains(safeTags, n.Tag):
			return refuse(n.Line, "A value that starts with ! is a YAML tag, and cloud-init does not know this one. Put the value in quotes")
		case n.Style&goyaml.TaggedStyle != 0 && n.Kind != goyaml.ScalarNode && !slices.Contains(collectionTags, n.Tag):
			return refuse(n.Line, "This tag is for a single value, and stands before a list or a map")
		case n.Anchor != "" && anchors[n.Anchor]:
			return refuse(n.Line, "Two YAML anchors have the same name, which cloud-init refuses")
		case isPlain && n.Value == "=":
			return refuse(n.Line, "cloud-init's YAML refuses a bare =. Put it in quotes")
		case isPlain && date.MatchString(n.Value) && !isDate(n.Value):
			return refuse(n.Line, "cloud-init takes this for a date, and there is no such day. Put it in quotes")
		}
		anchors[n.Anchor] = true
	}
	return nil
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// strayTab is the first line with a tab outside quotes, block scalars and comments, or zero (scan_to_next_token,
// lib/yaml/scanner.py). A letter in each tab's place shows where they are.
func strayTab(text string) int {
	if !strings.Contains(text, "\t") {
		return 0
	}
	const letter = "\ue000"
	docs, fault := decode(strings.NewReplacer("\\\t", `\t`, "\t", letter).Replace(text), 1)
	if fault != nil {
		return lineWithTab(text, fault.Line)
	}
	for n := range everyNode(docs) {
		if n.Kind == goyaml.ScalarNode && n.Style&^goyaml.TaggedStyle == 0 && strings.Contains(n.Value, letter) {
			return lineWithTab(text, n.Line)
		}
	}
	return 0
}

// lineWithTab is the line nearest to another that has a tab.
func lineWithTab(text string, near int) (found int) {
	distance := func(line int) int { return max(line-near, near-line) }
	for i, line := range strings.Split(text, "\n") {
		if strings.Contains(line, "\t") && (found == 0 || distance(i+1) < distance(found)) {
			found = i + 1
		}
	}
	return found
}

func everyNode(roots []*goyaml.Node) func(yield func(*goyaml.Node) bool) {
	var visit func(nodes []*goyaml.Node, yield func(*goyaml.Node) bool) bool
	visit = func(nodes []*goyaml.Node, yield func(*goyaml.Node) bool) bool {
		return !slices.ContainsFunc(nodes, func(n *goyaml.Node) bool { return !yield(n) || !visit(n.Content, yield) })
	}
	return func(yield func(*goyaml.Node) bool) { visit(roots, yield) }
}
