package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// frame is the state of one call of a function or a script.
type frame struct {
	// args is nil if the arguments are not known.
	args []Word
	// caller is the command that gave them.
	caller *Call
	// locals has the outer values of the local variables.
	locals map[string]variable
	// returned and broke are true once the rest of the function or loop may be skipped.
	returned, broke bool
}

type function struct {
	body *syntax.Stmt
	// defined is the flow at its definition.
	defined flow
	read    bool
	// isUncertain is true if the definition may not have been reached, and earlier is then the one that holds, if any.
	isUncertain bool
	earlier     *function
}

func (r *reader) define(cmd *syntax.FuncDecl, f flow) {
	if cmd.Name == nil {
		return
	}
	name := cmd.Name.Value
	fn := &function{body: cmd.Body, defined: f, isUncertain: f.conditional || r.before != nil}
	if fn.isUncertain {
		fn.earlier = r.functions[name]
	}
	r.functions[name] = fn
}

// enter reads the body of a function or a script, with the arguments of a command.
func (r *reader) enter(c *Call, f flow, hasLocals bool, body func(flow)) {
	outer := r.frame
	r.frame = frame{}
	if hasLocals {
		r.locals = map[string]variable{}
	}
	if c != nil {
		r.args, r.caller, f.site = c.Words[1:], c, c.site
	}
	f.depth++
	body(f)
	for name, v := range r.locals {
		r.set(name, v)
	}
	r.frame = outer
}

func (r *reader) runFunction(fn *function, c Call, f flow) {
	if size := span(fn.body); !r.host.repeat(size.End-size.Start, f) {
		r.forgetAll()
		return
	}
	fn.read, f.text = true, fn.defined.text
	run := func() { r.enter(&c, f, true, func(f flow) { r.statement(fn.body, f) }) }
	if !fn.isUncertain {
		run()
		return
	}
	r.perhaps(run)
	if fn.earlier != nil {
		r.forgetSetByFunction(c.Words[0].Text, map[*function]bool{})
	}
}

// Names yields what may be the base name of a file or a function in some text.
func Names(text string, yield func(string)) {
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("/\"'`;&|()=$"+Computed, r) }) {
		yield(name)
	}
}

// NoteNames adds the Names in a command's words to a set.
func (c Call) NoteNames(set map[string]bool) {
	for _, w := range c.Words {
		Names(w.Text, func(name string) { set[name] = true })
	}
}

// indirectFunctions reads the functions that only a trap, xargs or a computed command can have called.
func (r *reader) indirectFunctions(firstCall int) {
	unread := slices.DeleteFunc(slices.Sorted(maps.Keys(r.functions)), func(name string) bool { return r.functions[name].read })
	if len(unread) == 0 {
		return
	}
	named, anything := map[string]bool{}, false
	for _, c := range r.Calls[firstCall:] {
		anything = anything || c.Words[0].Text == Computed
		c.NoteNames(named)
	}
	for _, name := range unread {
		if fn := r.functions[name]; !fn.read && (anything || named[name]) {
			r.enter(nil, fn.defined.maybe().tested(), true, func(f flow) { r.statement(fn.body, f) })
		}
	}
}

// runText reads the text of a sh -c, an eval or a file, and reports whether it could.
func (r *reader) runText(text string, from *source, c *Call, f flow) bool {
	if !r.host.repeat(len(text), f) {
		return false
	}
	file, err := parse(text)
	if err != nil {
		r.host.stopped = r.host.stopped || err.TooLarge
		return false
	}
	f.text = from
	if c == nil { // an eval is in its caller's frame
		f.depth++
		r.list(file.Stmts, f)
	} else {
		r.enter(c, f, false, func(f flow) { r.list(file.Stmts, f) })
	}
	return true
}

// find looks for a program among the files that earlier steps have written.
func (r *reader) find(program string) (name, text string, known bool) {
	folders := []string{r.dir}
	if path.IsAbs(program) {
		folders = []string{"/"}
	} else if !strings.Contains(program, "/") {
		folders = append(folders, "/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin")
	}
	for _, folder := range folders {
		name = path.Join(folder, program)
		text, known = r.host.file(name)
		if known {
			break
		}
	}
	return name, text, known
}

// runFile reads a script that an earlier step has written.
func (r *reader) runFile(c Call, wrappers []Word, sourced bool, f flow) {
	name, text, known := r.find(c.Words[0].Text)
	known = known && text != Computed && (IsShell(text) || !strings.HasPrefix(text, "#!"))
	from := &source{file: name, foreign: true}
	switch {
	case sourced:
		known = known && r.runText(text, from, &c, f)
		if path.Base(name) == "os-release" && !known {
			r.forget(slices.DeleteFunc(slices.Clone(osRelease), func(name string) bool { return !r.vars[name].isKnown })...)
		} else if !known || r.host.mayDiffer[name] {
			r.sourced = name
			r.forgetAll()
		}
	case known:
		r.inChild(r.environment(wrappers), func() { known = r.runText(text, from, &c, f) })
	}
	if known {
		r.host.followed[name] = true
	}
}
