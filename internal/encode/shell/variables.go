package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A variable's value is certain only if bash has no other way to go. In any doubt it becomes Computed.

// variable is the state of one name. The zero variable is not known, and not exported.
type variable struct {
	text    string
	isKnown bool
	export  export
	// isAssigned is true once the script may have given it a value.
	isAssigned bool
	// isSpecial marks one that is read-only, a reference, or changes what it is given, so that no assignment is certain.
	isSpecial bool
}

// export says whether the commands get a variable.
type export uint8

const (
	notExported export = iota
	maybeExported
	exported
)

// or is the state after one of two ways.
func (e export) or(other export) export {
	if e != other {
		return maybeExported
	}
	return e
}

// set is the way to every change of a variable.
func (r *reader) set(name string, v variable) {
	if _, isSaved := r.before[name]; r.before != nil && !isSaved {
		r.before[name] = r.vars[name]
	}
	r.vars[name] = v
}

func (r *reader) setText(name, text string) {
	v := r.vars[name]
	v.text = text
	v.isAssigned = true
	v.isKnown = !v.isSpecial
	v.export = max(v.export, r.exportsAll)
	r.set(name, v)
}

func (r *reader) forget(names ...string) {
	for _, name := range names {
		r.setText(name, Computed)
	}
}

// forgetAll follows code that cannot be read, and that runs in this shell.
func (r *reader) forgetAll() {
	if r.spend(len(r.vars) * 16) {
		for name, v := range r.vars {
			v.isKnown = false
			r.set(name, v)
		}
	}
}

// changedBy runs body, and returns the earlier state of each variable that it has set.
func (r *reader) changedBy(body func()) map[string]variable {
	outer := r.before
	r.before = map[string]variable{}
	body()
	changed := r.before
	r.before = outer
	for name, old := range changed {
		if _, isSaved := outer[name]; outer != nil && !isSaved && r.spend(16) {
			outer[name] = old
		}
	}
	return changed
}

// inSubshell runs body, and takes back what it has done to the shell.
func (r *reader) inSubshell(body func()) {
	outer := r.process
	changed := r.changedBy(body)
	maps.Copy(r.vars, changed)
	r.process = outer
}

// perhaps runs body, whose assignments are certain inside it and not afterwards.
func (r *reader) perhaps(body func()) {
	args, exportsAll := r.args, r.exportsAll
	for name, old := range r.changedBy(body) {
		if now := r.vars[name]; now != old {
			r.vars[name] = variable{isAssigned: true, export: old.export.or(now.export), isSpecial: old.isSpecial || now.isSpecial}
		}
	}
	r.exportsAll = r.exportsAll.or(exportsAll)
	if !slices.Equal(args, r.args) {
		r.args = nil
	}
}

// inChild runs body in a new shell, which starts with the variables that a command is given.
func (r *reader) inChild(env map[string]string, body func()) {
	outer, firstCall := r.process, len(r.Calls)
	r.process = process{vars: map[string]variable{}, functions: map[string]*function{}, dir: r.dir, sourced: r.sourced}
	for name, text := range env {
		r.vars[name] = variable{text: text, isKnown: true, export: exported}
	}
	body()
	r.indirectFunctions(firstCall)
	r.process = outer
}

// environment has the variables that a command gets, through the wrappers in front of it.
func (r *reader) environment(wrappers []Word) map[string]string {
	env := map[string]string{}
	if !r.spend(len(r.vars) * 16) {
		return env
	}
	for name, v := range r.vars {
		switch v.export {
		case exported:
			env[name] = r.variable(name)
		case maybeExported:
			env[name] = Computed
		}
	}
	words := texts(wrappers)
	for i, word := range words {
		if emptiesEnvironment(words, i) {
			clear(env)
		}
		if name, text, isAssignment := strings.Cut(word, "="); isAssignment && syntax.ValidName(name) {
			env[name] = text
		}
	}
	return env
}

func emptiesEnvironment(wrappers []string, i int) bool {
	switch wrappers[i] {
	case "sudo":
		return !slices.ContainsFunc(wrappers[i:], func(w string) bool { return w == "-E" || strings.HasPrefix(w, "--preserve-env") })
	case "-i":
		return i > 0 && wrappers[i-1] == "env"
	}
	return wrappers[i] == "systemd-run"
}

// InheritsEnvironment reports whether the command gets the variables that its script was started with.
func (c Call) InheritsEnvironment() bool {
	wrappers := texts(c.Wrappers)
	for i := range wrappers {
		if emptiesEnvironment(wrappers, i) {
			return false
		}
	}
	return true
}

// SearchesPath reports whether the script's PATH decides which program runs. sudo has its own, secure_path.
func (c Call) SearchesPath() bool {
	return !strings.Contains(c.Words[0].Text, "/") && !slices.Contains(texts(c.Wrappers), "sudo")
}

func (r *reader) assign(a *syntax.Assign, f flow) {
	if a.Name == nil || a.Naked { // as in export NAME, which gives no value
		return
	}
	switch name := a.Name.Value; {
	case f.conditional || a.Array != nil || a.Index != nil:
		r.forget(name)
	case a.Append:
		r.setText(name, r.variable(name)+r.expand(a.Value))
	default:
		r.setText(name, r.expand(a.Value))
	}
}

// withAssignments runs body with the variables that stand in front of a command.
func (r *reader) withAssignments(assigns []*syntax.Assign, body func()) {
	outer := map[string]variable{}
	for _, a := range assigns {
		if _, isSaved := outer[a.Name.Value]; !isSaved {
			outer[a.Name.Value] = r.vars[a.Name.Value]
		}
		r.assign(a, flow{})
		r.export(a.Name.Value, exported, false)
	}
	body()
	for name, v := range outer {
		r.set(name, v)
	}
}

func (r *reader) export(name string, to export, isConditional bool) {
	v := r.vars[name]
	if isConditional {
		to = to.or(v.export)
	}
	v.export = to
	r.set(name, v)
}

// declare reads export, local, readonly, declare and typeset.
func (r *reader) declare(cmd *syntax.DeclClause, f flow) {
	command, options := cmd.Variant.Value, ""
	for _, a := range cmd.Args {
		if a.Name != nil {
			r.declareName(command, options, a, f)
			continue
		}
		text := r.expand(a.Value)
		name, _, hasValue := strings.Cut(text, "=")
		switch {
		case strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+"):
			options += text
		case syntax.ValidName(name):
			literal := &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: strings.TrimPrefix(text, name+"=")}}}
			r.declareName(command, options, &syntax.Assign{Name: &syntax.Lit{Value: name}, Value: literal, Naked: !hasValue}, f)
		default: // as in export $(cat file)
			r.forgetAll()
			r.sourced = Computed
		}
	}
}

func (r *reader) declareName(command, options string, a *syntax.Assign, f flow) {
	name := a.Name.Value
	isLocal := r.locals != nil && command != "export" && command != "readonly" && !strings.Contains(options, "g")
	if command == "local" && r.locals == nil { // bash refuses that outside a function
		return
	}
	if _, isSaved := r.locals[name]; isLocal && !isSaved {
		r.locals[name] = r.vars[name]
		if f.conditional { // later assignments may reach the outer one
			outer := r.vars[name]
			outer.isKnown = false
			r.locals[name] = outer
		}
		if a.Naked {
			r.forget(name)
		}
	}
	r.assign(a, f)
	isReference := command != "export" && strings.Contains(options, "n")
	if isReference {
		r.makeSpecial(r.expand(a.Value))
	}
	switch {
	case isReference || strings.ContainsAny(options, "ilucaA"):
		r.makeSpecial(name)
	case command == "readonly" || strings.Contains(options, "r"):
		v := r.vars[name]
		v.isSpecial = true
		r.set(name, v)
	}
	unexports := strings.Contains(options, "+x") || (command == "export" && strings.Contains(options, "n"))
	if unexports {
		r.export(name, notExported, f.conditional)
	} else if command == "export" || strings.Contains(options, "x") {
		r.export(name, exported, f.conditional)
	}
}

func (r *reader) makeSpecial(name string) {
	r.set(name, variable{export: r.vars[name].export, isSpecial: true})
}

// setters are the builtins that give a value to the variables which their arguments name.
var setters = strings.Fields("read unset mapfile readarray getopts")

// namesSetBy lists the variables that a builtin may set. Computed among them stands for any.
func namesSetBy(words []string) []string {
	switch {
	case len(words) > 2 && words[0] == "printf" && words[1] == "-v":
		return words[2:3]
	case slices.Contains(setters, words[0]):
		return append(slices.Clone(words[1:]), "REPLY", "OPTARG")
	}
	return nil
}

// assignedBy is the variable that an expansion or a sum gives a value, as ${name:=text} and ((name++)) do.
func assignedBy(n syntax.Node) (name string) {
	var target syntax.ArithmExpr
	switch n := n.(type) {
	case *syntax.ParamExp:
		if n.Exp != nil && n.Param != nil && (n.Exp.Op == syntax.AssignUnset || n.Exp.Op == syntax.AssignUnsetOrNull) {
			return n.Param.Value
		}
	case *syntax.BinaryArithm:
		isComparison := slices.Contains([]syntax.BinAritOperator{syntax.Eql, syntax.Neq, syntax.Leq, syntax.Geq}, n.Op)
		if strings.HasSuffix(n.Op.String(), "=") && !isComparison {
			target = n.X
		}
	case *syntax.UnaryArithm:
		if n.Op == syntax.Inc || n.Op == syntax.Dec {
			target = n.X
		}
	case *syntax.LetClause:
		for _, expr := range n.Exprs {
			if word, isWord := expr.(*syntax.Word); isWord && word.Lit() == "" { // in quotes
				return Computed
			}
		}
	}
	if word, isWord := target.(*syntax.Word); isWord {
		return word.Lit()
	}
	return ""
}

// forgetSetIn forgets what some code may set, where it is not known how often that runs.
func (r *reader) forgetSetIn(code syntax.Node, seen map[*function]bool) {
	if size := span(code); !r.spend(size.End - size.Start) {
		return
	}
	walkShallow(code, r.host, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign:
			if n.Name != nil {
				r.forget(n.Name.Value)
			} else { // an option of declare, or an assignment in quotes
				name, _, _ := strings.Cut(r.expand(n.Value), "=")
				r.forgetNamed(name)
			}
		case *syntax.WordIter:
			r.forget(n.Name.Value)
		case *syntax.CallExpr:
			r.forgetSetByCall(n, seen)
		default:
			r.forgetNamed(assignedBy(n))
		}
		return true
	})
}

func (r *reader) forgetSetByCall(n *syntax.CallExpr, seen map[*function]bool) {
	words := texts(r.fields(n.Args, flow{text: &source{}}))
	if len(words) == 0 {
		return
	}
	r.forgetSetByFunction(words[0], seen)
	if slices.Contains([]string{"eval", "source", "."}, words[0]) {
		r.forgetAll()
	}
	r.forgetNamed(namesSetBy(words)...)
}

// forgetSetByFunction is forgetSetIn for each definition that a command's name may stand for.
func (r *reader) forgetSetByFunction(program string, seen map[*function]bool) {
	names := []string{program}
	if IsComputed(program) && r.spend(len(r.functions)*16) {
		names = slices.Sorted(maps.Keys(r.functions))
	}
	for _, name := range names {
		for fn := r.functions[name]; fn != nil && !seen[fn]; fn = fn.earlier {
			seen[fn] = true
			r.forgetSetIn(fn.body, seen)
		}
	}
}

// forgetNamed is forget for words that may be no name, or any.
func (r *reader) forgetNamed(words ...string) {
	for _, word := range words {
		if IsComputed(word) {
			r.forgetAll()
		} else if syntax.ValidName(word) {
			r.forget(word)
		}
	}
}

// osRelease has the variables of /etc/os-release (systemd, man/os-release.xml).
var osRelease = strings.Fields(`NAME ID ID_LIKE PRETTY_NAME CPE_NAME VARIANT VARIANT_ID VERSION VERSION_ID VERSION_CODENAME BUILD_ID
	IMAGE_ID IMAGE_VERSION HOME_URL PLATFORM_ID UBUNTU_CODENAME LOGO ARCHITECTURE`)
