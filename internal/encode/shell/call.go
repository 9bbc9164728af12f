package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Call is one simple command.
type Call struct {
	// Words starts at the program: sudo, exec and an interpreter in front of it are left out.
	Words []Word
	// Wrappers are the words that are left out, with their options.
	Wrappers []Word
	// Env has the variables that the script exports to this command.
	Env map[string]string
	// Input is its heredoc, if its output goes to a file.
	Input string
	// Sourced is a file that may have exported others.
	Sourced string
	Place
	site
	// Step orders it among the commands of its Host.
	Step int
	// Conditional is true inside an if, case or open loop, and after a test's && or any ||.
	Conditional bool
	// MayFail is true before an ||, which says what to do if the command fails.
	MayFail bool
	// Foreign is true if the words cannot be edited: they are in another file or a sh -c, or serve other commands too.
	Foreign bool
	// Followed is true for a function or a script whose own commands come next.
	Followed bool
	// Apart is true in a subshell, which an exit ends alone.
	Apart bool

	dir string
}

// Program is the base name of the command.
func (c Call) Program() string { return path.Base(c.Words[0].Text) }

// Args is the text of the words after the program.
func (c Call) Args() []string { return texts(c.Words[1:]) }

// Path is the file that an argument names.
func (c Call) Path(name string) string {
	switch {
	case name == "" || strings.HasPrefix(name, Computed):
		return name
	case strings.HasPrefix(name, "~/"):
		return path.Join("/root", name[1:])
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(c.dir, name)
}

var (
	wrapperNames = strings.Fields("sudo exec command env nohup nice ionice stdbuf setsid time timeout systemd-run flock cloud-init-per bash sh source .")
	// wrapperArg is an option, a count, a time limit or a variable.
	wrapperArg  = regexp.MustCompile(`^(-|[\d.]+[smh]?$|\w+=\S*$)`)
	shellOption = regexp.MustCompile(`^-[a-z]*c$`)
	// operands counts a wrapper's own arguments after its options.
	operands = map[string]int{"flock": 1, "cloud-init-per": 2}
)

// isWrapper reports whether a program runs its arguments as a command. A retry helper from the image counts by its
// name alone, since a bootstrap call behind it would otherwise go unseen, and a second one be added without a word.
func isWrapper(name string) bool {
	return slices.Contains(wrapperNames, name) || strings.Contains(name, "retry")
}

// unwrap splits a command into the words that only run another, and that other.
func (r *reader) unwrap(words []Word) (wrappers, command []Word) {
	command = words
	for len(command) > 1 && r.functions[command[0].Text] == nil {
		name := path.Base(command[0].Text)
		onlyLooksUp := name == "command" && strings.EqualFold(command[1].Text, "-v")
		if !isWrapper(name) || onlyLooksUp {
			break
		}
		if _, _, written := r.find(command[0].Text); written {
			break
		}
		for command = command[1:]; len(command) > 1 && wrapperArg.MatchString(command[0].Text); command = command[1:] {
			if name == "sudo" && command[0].Text == "-u" && len(command) > 2 {
				command = command[1:]
			}
		}
		command = command[min(operands[name], len(command)-1):]
	}
	return words[:len(words)-len(command)], command
}

func (r *reader) call(n *syntax.CallExpr, f flow) {
	wrappers, words := r.unwrap(r.fields(n.Args, f))
	if len(words) == 0 {
		for _, a := range n.Assigns {
			r.assign(a, f)
		}
		return
	}
	r.withAssignments(n.Assigns, func() { r.command(n, wrappers, words, f) })
}

func (r *reader) command(n *syntax.CallExpr, wrappers, words []Word, f flow) {
	r.host.Step++
	c := Call{Words: words, Wrappers: wrappers, Place: f.text.place(n), site: f.site, Step: r.host.Step, Conditional: f.conditional, MayFail: f.mayFail, Apart: f.apart || f.captured, Sourced: r.sourced, dir: r.dir}
	if strings.HasPrefix(words[0].Text, "./") {
		words[0].Text = c.Path(words[0].Text)
	}
	r.locate(&c)
	// Copying the environment for every command would be quadratic, and only what starts the node needs it.
	startsNode := r.host.Starts != nil && r.host.Starts(c)
	if startsNode {
		c.Env = r.environment(wrappers)
	}
	if stmt := r.outputs[n]; stmt != nil && slices.ContainsFunc(stmt.Redirs, isHeredoc) {
		c.Input = r.heredoc(stmt.Redirs[slices.IndexFunc(stmt.Redirs, isHeredoc)])
	}
	r.noteFiles(n, c, f)
	via := ""
	if len(wrappers) > 0 {
		via = wrappers[len(wrappers)-1].Text
	}
	if shellOption.MatchString(via) {
		r.Calls = append(r.Calls, Call{Words: wrappers, Place: c.Place, Step: c.Step, Conditional: c.Conditional})
		r.inChild(r.environment(wrappers), func() { r.runText(words[0].Text, quotedAt(c.Place), nil, f) })
		return
	}
	place := len(r.Calls)
	r.Calls = append(r.Calls, c)
	r.follow(c, wrappers, via, f)
	r.Calls[place].Followed = len(r.Calls) > place+1
}

// follow reads what a command runs: a function, the text of an eval, or a file. via is the wrapper before it.
func (r *reader) follow(c Call, wrappers []Word, via string, f flow) {
	program := c.Words[0].Text
	if function := r.functions[program]; function != nil && via == "" {
		r.runFunction(function, c, f)
		return
	}
	if program == "eval" {
		f.site = c.site
		text := strings.Join(c.Args(), " ")
		if !r.runText(text, quotedAt(c.Place), nil, f) || IsComputed(text) {
			r.forgetAll()
		}
		return
	}
	if IsComputed(program) && via == "" {
		r.forgetSetByFunction(program, map[*function]bool{})
	}
	if r.builtin(c) {
		return
	}
	if isSourced := via == "source" || via == "."; isSourced || len(r.host.files) > 0 {
		r.runFile(c, wrappers, isSourced, f)
	}
}

func quotedAt(p Place) *source { return &source{file: p.File, foreign: true, fixed: max(p.Line, 1)} }

// locate moves a command that a function only passes on, as a retry does, to where it was written.
func (r *reader) locate(c *Call) {
	passed := func(w Word) bool { return w.passed }
	c.Foreign = slices.ContainsFunc(c.Words, func(w Word) bool { return w.foreign })
	if r.caller == nil || !slices.ContainsFunc(c.Words, passed) {
		return
	}
	c.site = r.caller.site
	if passed(c.Words[0]) {
		c.Place = r.caller.Place
		c.Foreign = c.Foreign || !passed(c.Words[len(c.Words)-1])
	}
}

// builtin applies a command that changes what later ones mean, and reports whether it is one.
func (r *reader) builtin(c Call) bool {
	arg := func(i int) string {
		if i < len(c.Words) {
			return c.Words[i].Text
		}
		return ""
	}
	switch c.Program() {
	case "cd", "pushd", "popd":
		r.dir = c.Path(arg(1))
		if c.Conditional || len(c.Words) != 2 || arg(1) == "-" {
			r.dir = Computed
		}
	case "set":
		r.setOptions(c)
	case "unset":
		r.forgetNamed(c.Args()...)
		for _, name := range c.Args() {
			r.export(name, notExported, c.Conditional)
		}
	case "shift":
		n, err := strconv.Atoi(cmp.Or(arg(1), "1"))
		if err != nil || c.Conditional || n < 0 || n > len(r.args) {
			n, r.args = 0, nil
		}
		r.args = r.args[n:]
	case "return":
		r.returned = true
	case "break", "continue":
		r.broke = true
	default:
		names := namesSetBy(texts(c.Words))
		r.forgetNamed(names...)
		return names != nil
	}
	return true
}

// setOptions follows set -a, and the new arguments that set may give.
func (r *reader) setOptions(c Call) {
	args := c.Args()
	for i, arg := range args {
		isOptionName := i > 0 && strings.HasSuffix(args[i-1], "o")
		sign := arg
		if isOptionName {
			sign = args[i-1]
		}
		switch {
		case arg == "--" || (!isOptionName && !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+")):
			r.args = nil
			return
		case arg == "allexport" || (!isOptionName && strings.Contains(arg, "a")):
			earlier := r.exportsAll
			r.exportsAll = notExported
			if strings.HasPrefix(sign, "-") {
				r.exportsAll = exported
			}
			if c.Conditional {
				r.exportsAll = r.exportsAll.or(earlier)
			}
		}
	}
}
