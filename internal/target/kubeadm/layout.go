package kubeadm

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// checkLayout judges a config that kubeadm gets as the existing data wrote it.
func (l *lowered) checkLayout() {
	if l.config == nil || l.rewritten != "" || l.config.Content == shell.Computed || l.Timeline.HasOptionalLines {
		return
	}
	mayBeRewritten := l.fixed == nil && l.Set.WaitsForApply()
	at, first := l.config.Lines()
	l.checkTemplateIsFilled()
	if line, why := layoutFault(l.config.Content); why != "" && !mayBeRewritten && l.configParses() {
		l.Problems.Add(problem.ExistingFormat, at.Line(first+line), "kubeadm exits on this config. %s", why)
	}
}

// layoutFault splits a config with kubeadm's own reader, which cuts the text at each line of --- and requires a kind in every
// piece (SplitConfigDocuments, util/marshal.go). line counts from zero.
func layoutFault(text string) (line int, why string) {
	seen := map[string]bool{}
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text))); ; {
		piece, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return 0, ""
		}
		if err != nil {
			return line, "Only a comment may follow the --- that ends this document."
		}
		if !shell.IsComputed(string(piece)) {
			var doc map[string]json.RawMessage
			if utilyaml.Unmarshal(piece, &doc) != nil {
				return line, "Its YAML parser refuses the document that starts here. Look for a tab."
			}
			kind := string(doc["kind"])
			if len(doc) == 0 {
				return line, "It takes the comments or blank lines before, between or after lines of --- for a document without a kind. Remove the --- that has no document on one side."
			}
			if seen[kind] && kind != "" {
				return line, "It takes one document of each kind, and this is a second " + problem.Clip(kind) + "."
			}
			seen[kind] = true
		}
		line += strings.Count(string(piece), "\n") + 1
	}
}

// configParses is false for a config whose fault has been reported as it was read.
func (b *builder) configParses() bool {
	_, fault := parseWithRepeats(b.config.Content)
	return fault == nil
}

// checkTemplateIsFilled reports braces that are still there when kubeadm reads the config, since nothing runs before it.
func (b *builder) checkTemplateIsFilled() {
	if b.call == nil || b.MayChangeMore() || len(b.Timeline.Blocks) > 0 {
		return
	}
	mayFill := func(c timeline.Command) bool { return c.Step > b.config.Step && c.Step < b.call.Step }
	docs, fault := parseWithRepeats(b.config.Content)
	if fault == nil && isTemplate(value.ListOf(docs...).JSON()) && !slices.ContainsFunc(b.Timeline.Commands(), mayFill) {
		b.Problems.Add(problem.ExistingFormat, b.config.Origin(), "kubeadm's config has {{ in a value, and nothing fills that in. If it is meant for cloud-init, start the cloud-config with the line ## template: jinja.")
	}
}
