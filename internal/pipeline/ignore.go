package pipeline

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// newProblems reads strict and ignore_checks.
func newProblems(config value.Cursor) *problem.List {
	problems := &problem.List{Strict: config.Get("strict").IsTrue()}
	list := config.Attr("ignore_checks")
	for _, code := range problem.Codes {
		if list.HasUnknown() && !code.Fixed { // any of them may turn out to be off
			problems.Ignore(code, problem.Pattern{})
		}
	}
	for item := range list.Each() {
		if item.IsUnknown() {
			continue
		}
		id, path, _ := strings.Cut(item.Text, ":")
		switch code := problem.Lookup(strings.TrimSpace(id)); {
		case code == nil:
			problems.Add(problem.ValueUnusable, item.At(), "There is no check %q.%s", problem.Clip(id), problem.Suggest(id, codeIDs))
		case code.Fixed:
			problems.Add(problem.ValueUnusable, item.At(), "The check %q cannot be switched off, because there would be nothing to render. %s", id, code.Doc)
		default:
			problems.Ignore(code, problem.NewPattern(path))
		}
	}
	return problems
}

func codeIDs(yield func(string) bool) {
	for _, code := range problem.Codes {
		if !yield(code.ID) {
			return
		}
	}
}
