package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Span is a range of bytes in a script.
type Span struct{ Start, End int }

// Place is a line of the script, or of a file that it runs.
type Place struct {
	File string
	Line int
}

// In is the text that Line counts in, for a script that is at a path.
func (p Place) In(script *problem.Path) *problem.Path {
	if p.File == "" {
		return script
	}
	return script.In(p.File)
}

// Origin is the place to report.
func (p Place) Origin(script *problem.Path) *problem.Path { return p.In(script).Line(p.Line) }

// Script is what can be known of a script without running it. Each list is in the order of running.
type Script struct {
	Calls   []Call
	Writes  []Write
	Changes []Change
	// Partial is true if a limit kept functions, loops, files or variables from being followed.
	Partial bool
}

// Replay goes through the three lists together.
func (s Script) Replay(write func(Write), change func(Change), call func(Call)) {
	for _, c := range s.Calls {
		for ; len(s.Writes) > 0 && s.Writes[0].Step == c.Step; s.Writes = s.Writes[1:] {
			write(s.Writes[0])
		}
		for ; len(s.Changes) > 0 && s.Changes[0].From.Step == c.Step; s.Changes = s.Changes[1:] {
			change(s.Changes[0])
		}
		call(c)
	}
}

// IsShell reports whether the interpreter line names sh or bash.
func IsShell(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return strings.HasPrefix(first, "#!") && slices.ContainsFunc(strings.Fields(first[2:]), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash"}, path.Base(word))
	})
}

const (
	// The parser and the walk recurse once for each operator, whether nested or chained.
	maxOperators = 20000
	// maxFrames bounds the parser's stack whatever nests, and is about 2,500 brackets of arithmetic.
	maxFrames = 50000
	// maxRepeated bounds the text that is read for functions, loops and files that a script runs, and maxDepth their nesting.
	maxRepeated = blob.MaxSize / 2
	maxDepth    = 16
)

// Host is what the scripts of one boot share. The zero value is ready.
type Host struct {
	// Opaque is a folder whose files are not followed.
	Opaque string
	// Starts, if set, picks the commands that start the node. Only those get their Env.
	Starts func(Call) bool
	// Step counts the commands so far.
	Step int

	files    map[string]*strings.Builder
	followed map[string]bool
	// mayDiffer has the files that a command has changed, or may have, since their content was known.
	mayDiffer map[string]bool
	repeated  int
	// stopped is true once a limit has kept something from being read.
	stopped bool
}

// Put records a file, for the scripts that run or source it.
func (h *Host) Put(name, content string, appends bool) {
	if h.Opaque != "" && strings.HasPrefix(name, h.Opaque+"/") {
		return
	}
	if h.files == nil {
		h.files, h.followed, h.mayDiffer = map[string]*strings.Builder{}, map[string]bool{}, map[string]bool{}
	}
	if !appends || h.files[name] == nil {
		h.files[name] = &strings.Builder{}
		h.mayDiffer[name] = appends
	}
	_, _ = h.files[name].WriteString(content)
}

func (h *Host) file(name string) (string, bool) {
	if content := h.files[name]; content != nil {
		return content.String(), true
	}
	return "", false
}

// Followed reports whether a file has been read as part of a script.
func (h *Host) Followed(name string) bool { return h.followed[name] }

func (h *Host) repeat(size int, f flow) bool {
	if h.repeated+size > maxRepeated || f.depth >= maxDepth {
		h.stopped = true
		return false
	}
	h.repeated += size
	return true
}

// Parse reads a bash script on its own. firstLine is the number of the text's first line.
func Parse(text string, firstLine int) (Script, *problem.Syntax) {
	return new(Host).Parse(text, firstLine)
}

// Parse reads the script that runs next.
func (h *Host) Parse(text string, firstLine int) (Script, *problem.Syntax) {
	file, err := parse(text)
	if err != nil {
		err.Line += firstLine - 1
		return Script{}, err
	}
	r := reader{host: h, modes: map[string]string{}, outputs: map[*syntax.CallExpr]*syntax.Stmt{}, piped: map[*syntax.Stmt]bool{}, budget: 4 * blob.MaxSize}
	r.process = process{vars: map[string]variable{}, functions: map[string]*function{}, dir: "/"}
	r.Calls = make([]Call, 0, len(file.Stmts))
	r.list(file.Stmts, flow{text: &source{offset: firstLine - 1}})
	r.indirectFunctions(0)
	r.Partial, h.stopped = h.stopped || r.budget < 0, false
	for i, w := range r.Writes {
		r.Writes[i].Mode = r.modes[w.Path]
	}
	return r.Script, nil
}

// process is the state of one shell.
type process struct {
	vars map[string]variable
	// before has the earlier state of the variables that are set in the code which changedBy is running.
	before map[string]variable
	// exportsAll is what set -a does to each variable that is given a value.
	exportsAll export
	functions  map[string]*function
	dir        string
	// sourced is the last file that it has sourced and whose content is not known.
	sourced string
	frame
}

type reader struct {
	Script
	process
	host  *Host
	modes map[string]string
	// outputs has, for the first command of a pipeline, the whole of it.
	outputs map[*syntax.CallExpr]*syntax.Stmt
	// piped has the stages of the pipelines that are being read.
	piped map[*syntax.Stmt]bool
	// budget bounds the text that variables expand to.
	budget int
}

// source is the text that the syntax being read comes from.
type source struct {
	file   string
	offset int
	// foreign is true if it is not the script's own. fixed is then the line of a sh -c or eval, or zero.
	foreign bool
	fixed   int
	// heredoc is the last line so far on which a heredoc opens. No line break can be added after that.
	heredoc uint
}

func (s *source) place(n syntax.Node) Place {
	if s.fixed != 0 {
		return Place{s.file, s.fixed}
	}
	return Place{s.file, int(n.Pos().Line()) + s.offset}
}

func span(n syntax.Node) Span {
	return Span{int(n.Pos().Offset()), int(n.End().Offset())}
}
