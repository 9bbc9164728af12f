package recognize_test

import (
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func containing(word string) func(string) bool {
	return func(text string) bool { return strings.Contains(text, word) }
}

func TestAFormatNamesEveryTargetThatTakesIt(t *testing.T) {
	loose := &recognize.Format{Name: "loose", Is: containing("a"), IsLoose: true}
	shared := &recognize.Format{Name: "shared", Is: containing("b")}
	var catalog recognize.Catalog
	catalog.Add("One", loose, shared)
	catalog.Add("Two", shared)
	catalog.Add("Three", shared)
	catalog.Add("", &recognize.Format{Name: "foreign", Is: containing("c"), HasNoTarget: true})
	catalog.Add("Four", &recognize.Format{Name: "special", Is: containing("d"), Needs: " with an input"})
	for text, want := range map[string]string{
		"a":   "loose, which is for One",
		"a b": "shared, which is for One, Two or Three",
		"c":   "foreign, for which the provider has no target",
		"d":   "special, which is for Four with an input",
	} {
		testkit.Equal(t, text, catalog.Describe(catalog.Find(text)), want)
	}
	if f := catalog.Find("z"); f != nil {
		t.Errorf("z is taken for %s", f.Name)
	}
}
