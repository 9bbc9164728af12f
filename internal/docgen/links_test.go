package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

var (
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)|<a id="([^"]+)">`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func anchors(page string) (all []string) {
	for _, m := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, m[2]+strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return all
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	links := 0
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		pages, _ := filepath.Glob("../../" + pattern)
		for _, page := range pages {
			for _, m := range localLink.FindAllStringSubmatch(testkit.ReadFile(t, page), -1) {
				linked := page
				if m[1] != "" {
					linked = filepath.Join(filepath.Dir(page), m[1])
				}
				if have := anchors(testkit.ReadFile(t, linked)); m[2] != "" && !slices.Contains(have, m[2]) {
					t.Errorf("%s links to #%s, which %s lacks", page, m[2], linked)
				}
				links++
			}
		}
	}
	if links < 100 {
		t.Errorf("only %d links were found", links)
	}
}
