// Command docgen fills in the generated pages from the same data that drives the checks.
package main

import (
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/usernetes"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: docgen DOCS, from the top of the checkout")
	}
	replacer := strings.NewReplacer(
		"<!-- codes -->\n", codes(),
		"<!-- support -->\n", support(),
		"<!-- reference userdata -->\n", reference{facts: kubeletFacts()}.page(userdata.Schema()),
		"<!-- reference usernetes_bundle -->\n", reference{shared: userdata.Schema(), sharedPage: "userdata.md"}.page(usernetes.Schema()),
	)
	pages, _ := filepath.Glob(filepath.Join(os.Args[1], "*", "*.md"))
	for _, page := range pages {
		if err := fill(page, replacer); err != nil {
			log.Fatal(err)
		}
	}
}

func fill(page string, replacer *strings.Replacer) error {
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	return os.WriteFile(page, []byte(replacer.Replace(string(text))), 0o644)
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func header(cells ...string) string {
	return row(cells...) + row(slices.Repeat([]string{"---"}, len(cells))...)
}

// codes lists the check codes under their severities.
func codes() (text string) {
	const errors, always, doubts, warnings = "Errors", "Errors that are always on", "Warnings, or errors that you can accept", "Warnings"
	lists := map[string]string{}
	for _, code := range problem.Codes {
		kind := errors
		switch {
		case code.HasDoubts:
			kind = doubts
		case code.Warning:
			kind = warnings
		case code.Fixed:
			kind = always
		}
		lists[kind] += "- `" + code.ID + "`: " + code.Doc + "\n"
	}
	for _, kind := range []string{errors, always, doubts, warnings} {
		text += "\n### " + kind + "\n\n" + lists[kind]
	}
	return text[1:]
}
