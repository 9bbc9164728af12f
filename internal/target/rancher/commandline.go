package rancher

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

// commandLines reads each command line that the program may get: from an installer's call, a direct one, or a unit.
func (b *builder) commandLines() (lines []layerItems) {
	for _, c := range b.callsWithArgs() {
		lines = append(lines, b.readArgs(c.command, c.args, c.At()))
	}
	for _, c := range b.unitFiles() {
		line, uses, hasCommand := unit.Of(c).Command()
		words, _ := systemd.Split(line)
		if start := slices.IndexFunc(words, func(word string) bool { return knownCommand(word) != noCommand }); hasCommand && start >= 0 {
			lines = append(lines, b.readArgs(words[start], words[start+1:], c.At))
		}
		if len(uses) > 0 || c.Command != nil {
			b.cannotRead(c.At, "Part of the command line in "+c.Path)
		}
	}
	for _, line := range lines {
		for key, items := range line {
			b.onCommandLine[key] = append(b.onCommandLine[key], items...)
		}
	}
	return lines
}

// readArgs follows Go's flag package, which stops at the first word that is no flag.
func (b *builder) readArgs(command string, args []string, at *problem.Path) layerItems {
	caller := *b
	caller.command = command
	items := layerItems{}
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		name, text, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if shell.IsComputed(name) {
			b.cannotRead(at, "Part of "+b.title+"'s command line")
			continue
		}
		if !strings.HasPrefix(word, "-") || name == "" {
			b.reportStrayWord(args, at)
			break
		}
		key, isKnown := caller.knownKey(name, at, true)
		nextIsValue := len(args) > 0 && (isKnown || !strings.HasPrefix(args[0], "-"))
		switch {
		case hasValue:
			items[key] = append(items[key], item{text: text, at: at, isFlag: true})
		case allKeys()[key].kind == "bool":
			items[key] = append(items[key], item{text: "true", at: at, isFlag: true})
		case nextIsValue:
			items[key], args = append(items[key], item{text: args[0], at: at, isFlag: true}), args[1:]
		case isKnown:
			b.Problems.Add(problem.ExistingBootstrap, at, "%s exits, because --%s has no value.", b.title, key)
		}
		if !isKnown {
			delete(items, key)
		}
	}
	return items
}

// The word itself is not shown, since it may be part of a secret.
func (b *builder) reportStrayWord(rest []string, at *problem.Path) {
	if i := slices.IndexFunc(rest, func(word string) bool { return strings.HasPrefix(word, "--") }); i >= 0 {
		flag, _, _ := strings.Cut(rest[i], "=")
		b.Problems.Add(problem.Lost, at, "%s stops reading its arguments at a word that is no flag, so %s and all after it are lost. A boolean takes no value after a space, and the command must come once.", b.title, problem.Clip(flag))
	}
}

// sharedItems has what the node gets from whichever of some command lines it runs. A single value on which they differ is
// worked out at boot, and such an item of a list is left out.
func sharedItems(lines []layerItems) layerItems {
	shared := layerItems{}
	for _, line := range lines {
		for key, items := range line {
			isOnSome := func(it item) bool {
				return slices.ContainsFunc(lines, func(other layerItems) bool {
					return !slices.ContainsFunc(other[key], func(theirs item) bool { return theirs.text == it.text })
				})
			}
			kept := slices.DeleteFunc(slices.Clone(items), isOnSome)
			if len(kept) < len(items) && !allKeys()[key].hasItems() {
				kept = []item{{text: shell.Computed, at: items[0].at, isFlag: true}}
			}
			if len(kept) > 0 {
				shared[key] = kept
			}
		}
	}
	return shared
}
