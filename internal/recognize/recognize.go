// Package recognize names user data that is meant for another target. Each target declares the formats that it
// takes, so a message can say whose the data is without any reader knowing of the others.
package recognize

import (
	"slices"
	"strings"
)

// Format is one kind of user data.
type Format struct {
	// Name follows "This is".
	Name string
	Is   func(text string) bool
	// IsLoose marks a test that text of another format may pass too. Such formats are tried last.
	IsLoose bool
	// HasNoTarget marks a format that resembles a target's, and that no target takes.
	HasNoTarget bool
	// Needs ends the sentence that names its targets, if they take it only with some input.
	Needs string
	// Part is set if the format can be a part of MIME, which a program other than cloud-init reads as YAML.
	Part *Part
}

// Part is a format as a part of MIME.
type Part struct {
	// Type is the content type, Noun what one document is called, and Reader the program that reads it.
	Type, Noun, Reader string
}

// Catalog has the formats of every target, in the order in which they are tried.
type Catalog struct {
	formats []*Format
	titles  map[*Format][]string
}

// Add adds the formats of the target with a title. Targets may share one.
func (c *Catalog) Add(title string, formats ...*Format) {
	if c.titles == nil {
		c.titles = map[*Format][]string{}
	}
	for _, f := range formats {
		if c.titles[f] == nil {
			c.formats = append(c.formats, f)
		}
		c.titles[f] = append(c.titles[f], title)
	}
}

// Find returns the format of a whole document, or nil.
func (c *Catalog) Find(text string) *Format {
	for _, loose := range []bool{false, true} {
		for _, f := range c.formats {
			if f.IsLoose == loose && f.Is(text) {
				return f
			}
		}
	}
	return nil
}

// Describe names a format, and the targets that take it.
func (c *Catalog) Describe(f *Format) string {
	if f.HasNoTarget {
		return f.Name + ", for which the provider has no target"
	}
	return f.Name + ", which is for " + Or(c.titles[f]) + f.Needs
}

// Parts lists the formats that can be parts.
func (c *Catalog) Parts() []*Format {
	return slices.DeleteFunc(slices.Clone(c.formats), func(f *Format) bool { return f.Part == nil })
}

// Or joins names as a sentence offers them: "a, b or c".
func Or(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
