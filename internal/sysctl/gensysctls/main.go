// Gensysctls writes the table of sysctls. `probe` tries each one inside a throwaway machine, and
// `join` makes one table of what several kernels have said there. tools/sysctls.sh runs both.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/sysctl"
)

// The words that start a probe's lines on the console.
const (
	rowMark = "sysctl"
	endMark = "probed"
)

func main() {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "probe":
		probe()
	case len(os.Args) > 2 && os.Args[1] == "join":
		join(os.Args[2:])
	default:
		log.Fatal("usage: gensysctls probe | join CONSOLE_LOG...")
	}
}

func join(logs []string) {
	rows := map[string]sysctl.Row{}
	var releases []string
	for i, name := range logs {
		console, err := os.ReadFile(name) //nolint:gosec // whoever runs it names the files
		if err != nil {
			log.Fatal(err)
		}
		for cells := range shape.Rows(string(console)) {
			switch cells[0] {
			case endMark:
				releases = append(releases, cells[1])
			case rowMark:
				key, row := sysctl.Pattern(cells[1]), sysctl.ParseRow(cells[2:])
				if other, has := rows[key]; has {
					row = widest(row, other)
				}
				rows[key] = row
			}
		}
		if len(releases) == i {
			log.Fatalf("the probe did not end:\n%s", console[max(len(console)-2000, 0):]) //nolint:gosec // the text is a console of our own
		}
	}
	fmt.Printf("# Written by make sysctls, from Linux %s.\n", strings.Join(releases, ", "))
	fmt.Println("# Columns: name; kind; for numbers, how many there are, and the least and the most that any of those kernels takes.")
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		fmt.Println(key + "\t" + rows[key].String())
	}
}

// widest takes every value that either row takes.
func widest(a, b sysctl.Row) sysctl.Row {
	switch {
	case a.Kind == sysctl.ReadOnly:
		return b
	case b.Kind == sysctl.ReadOnly:
		return a
	case a.Kind != b.Kind:
		return sysctl.Row{Kind: sysctl.Text}
	}
	return sysctl.Row{Kind: a.Kind, Count: min(a.Count, b.Count), Least: min(a.Least, b.Least), Most: max(a.Most, b.Most)}
}
