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
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: docgen DOCS, from the top of the checkout")
	}
	tables := []string{"<!-- codes -->\n", codes()}
	for _, t := range userdata.Targets() {
		tables = append(tables, "<!-- support "+t.Block.Name+" -->\n", support(t))
	}
	for pattern, pairs := range map[string][]string{
		"guides/*.md":           tables,
		"*/userdata.md":         kubeletEntries(targetImages()),
		"*/usernetes_bundle.md": kubeletEntries(usernetesImage),
	} {
		pages, _ := filepath.Glob(filepath.Join(os.Args[1], pattern))
		for _, page := range pages {
			if err := fill(page, strings.NewReplacer(pairs...)); err != nil {
				log.Fatal(err)
			}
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

func codes() string {
	table := header("Code", "Kind", "Meaning")
	for _, code := range problem.Codes {
		kind := "error"
		switch {
		case code.HasDoubts:
			kind = "warning, or an error to accept"
		case code.Warning:
			kind = "warning"
		case code.Fixed:
			kind = "error, always on"
		}
		table += row("`"+code.ID+"`", kind, code.Summary+". "+code.Doc)
	}
	return table
}
