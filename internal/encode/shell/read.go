package shell

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Span is a range of bytes in a script.
type Span struct{ Start, End int }

// Call is one simple command.
type Call struct {
	// Words starts at the program: sudo, exec and an interpreter in front of it are left out.
	Words []Word
	// Env has the variables that the script exports to this command.
	Env  map[string]string
	Line int
	// Statement is the whole top-level statement that holds the call.
	Statement Span
	// Conditional is true inside an if, case, loop or function, and after a test's && or any ||.
	Conditional bool
	// Quoted is true inside the text of a sh -c, where the words' spans mean nothing.
	Quoted bool
}

// Program is the base name of the command.
func (c Call) Program() string { return path.Base(c.Words[0].Text) }

// Args is the text of the words after the program.
func (c Call) Args() []string {
	args := make([]string, len(c.Words)-1)
	for i, w := range c.Words[1:] {
		args[i] = w.Text
	}
	return args
}

// Script is what can be known of a script without running it.
type Script struct {
	Calls   []Call
	Writes  []Write
	Changes []Change
}

// IsShell reports whether the interpreter line names sh or bash.
func IsShell(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return strings.HasPrefix(first, "#!") && slices.ContainsFunc(strings.Fields(first[2:]), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash"}, path.Base(word))
	})
}

// The parser and the walk recurse once for each of these, whether nested or chained.
const maxOperators = 20000

// Parse reads a bash script. firstLine is the number of the text's first line.
func Parse(text string, firstLine int) (Script, *problem.Syntax) {
	file, err := parse(text)
	if err != nil {
		err.Line += firstLine - 1
		return Script{}, err
	}
	r := reader{offset: firstLine - 1, vars: map[string]string{}, exported: map[string]bool{}, modes: map[string]string{}, piped: map[*syntax.Stmt]bool{}, budget: 4 * blob.MaxSize}
	for _, stmt := range file.Stmts {
		r.statement = span(stmt)
		r.walk(stmt, false)
	}
	for i, w := range r.Writes {
		r.Writes[i].Mode = r.modes[w.Path]
	}
	return r.Script, nil
}

func parse(text string) (*syntax.File, *problem.Syntax) {
	operators := 0
	for _, mark := range []string{"(", "{", "`", "|", "&&", "!", "[", "then", "do ", "do\n"} {
		operators += strings.Count(text, mark)
	}
	if operators > maxOperators {
		return nil, &problem.Syntax{Line: 1, Message: "The script has too many brackets and operators to be read", TooLarge: true}
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
	if err != nil {
		fault := &problem.Syntax{Line: 1, Message: "The script does not parse as bash"}
		if at, ok := errors.AsType[syntax.ParseError](err); ok {
			fault.Line = int(at.Pos.Line())
			fault.Message += ": " + problem.Clip(at.Text)
		}
		return nil, fault
	}
	return file, nil
}

type reader struct {
	Script
	offset    int
	statement Span
	vars      map[string]string
	exported  map[string]bool
	modes     map[string]string
	dir       string
	// inQuotes is true inside a sh -c, which is on the line quotedAt.
	inQuotes bool
	quotedAt int
	// piped has the stages of the pipelines that have been read whole.
	piped map[*syntax.Stmt]bool
	// budget bounds the text that variables expand to.
	budget int
}

func span(n syntax.Node) Span {
	return Span{int(n.Pos().Offset()), int(n.End().Offset())}
}

func (r *reader) line(n syntax.Node) int {
	if r.inQuotes {
		return r.quotedAt
	}
	return int(n.Pos().Line()) + r.offset
}

func (r *reader) walk(root syntax.Node, conditional bool) {
	syntax.Walk(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.IfClause, *syntax.CaseClause, *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
			if !conditional {
				r.walk(n, true)
				return false
			}
		case *syntax.BinaryCmd:
			if !conditional && (n.Op == syntax.OrStmt || n.Op == syntax.AndStmt && isTest(n.X)) {
				r.walk(n.X, false)
				r.walk(n.Y, true)
				return false
			}
		case *syntax.WordIter:
			r.vars[n.Name.Value] = Computed
		case *syntax.DeclClause:
			for _, a := range n.Args {
				r.assign(a, conditional)
				if a.Name != nil && n.Variant.Value == "export" {
					r.exported[a.Name.Value] = true
				}
			}
		case *syntax.CallExpr:
			r.call(n, conditional)
		case *syntax.Stmt:
			if !r.piped[n] {
				r.fileWrite(n, conditional)
			}
		}
		return true
	})
}

// isTest reports whether a command is there to decide. Any other before && is expected to succeed.
func isTest(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return isTest(cmd.Y) || cmd.Op != syntax.Pipe && isTest(cmd.X)
	case *syntax.CallExpr:
		return stmt.Negated || len(cmd.Args) > 0 && slices.Contains([]string{"[", "test", "grep", "command", "which"}, cmd.Args[0].Lit())
	}
	return false
}

func (r *reader) assign(a *syntax.Assign, conditional bool) {
	switch {
	case a.Name == nil || a.Naked:
	case conditional || a.Array != nil || a.Index != nil:
		r.vars[a.Name.Value] = Computed
	case a.Append:
		r.vars[a.Name.Value] = r.variable(a.Name.Value) + r.expand(a.Value)
	default:
		r.vars[a.Name.Value] = r.expand(a.Value)
	}
}

var wrappers = []string{"sudo", "exec", "command", "env", "nohup", "time", "timeout", "bash", "sh", "source", "."}

// wrapperArg is an option, a time limit or a variable.
var wrapperArg = regexp.MustCompile(`^(-|[\d.]+[smh]?$|\w+=\S*$)`)

func (r *reader) words(n *syntax.CallExpr) []Word {
	var words []Word
	for _, arg := range n.Args {
		words = append(words, r.fields(arg)...)
	}
	for len(words) > 1 && slices.Contains(wrappers, path.Base(words[0].Text)) {
		for words = words[1:]; len(words) > 1 && wrapperArg.MatchString(words[0].Text); {
			words = words[1:]
		}
	}
	if len(words) > 0 && strings.HasPrefix(words[0].Text, "./") {
		words[0].Text = path.Join(cmp.Or(r.dir, "."), words[0].Text)
	}
	return words
}

// quoted reads the text of a sh -c, one level deep.
func (r *reader) quoted(text string, conditional bool) {
	if r.inQuotes || !r.spend(len(text)) {
		return
	}
	file, err := parse(text)
	if err != nil {
		return
	}
	r.inQuotes = true
	r.walk(file, conditional)
	r.inQuotes = false
}

var shellOption = regexp.MustCompile(`^-[a-z]*c$`)

func (r *reader) call(n *syntax.CallExpr, conditional bool) {
	words := r.words(n)
	if len(words) == 0 {
		for _, a := range n.Assigns {
			r.assign(a, conditional)
		}
		return
	}
	if i := slices.IndexFunc(n.Args, func(w *syntax.Word) bool { return span(w) == words[0].Span }); i > 0 && shellOption.MatchString(n.Args[i-1].Lit()) {
		r.quotedAt = r.line(n)
		r.quoted(words[0].Text, conditional)
		return
	}
	c := Call{Words: words, Line: r.line(n), Statement: r.statement, Conditional: conditional, Quoted: r.inQuotes}
	// Copying the environment for every command would be quadratic, and only scripts read it.
	if strings.HasSuffix(words[0].Text, "bootstrap.sh") && r.spend(len(r.exported)*16) {
		c.Env = map[string]string{}
		for name := range r.exported {
			c.Env[name] = r.variable(name)
		}
		for _, a := range n.Assigns {
			c.Env[a.Name.Value] = r.expand(a.Value)
		}
	}
	switch args := c.Args(); {
	case c.Program() == "chmod" && len(args) == 2 && strings.Trim(args[0], "01234567") == "":
		r.modes[args[1]] = args[0]
	case c.Program() == "install" && len(args) == 4 && args[0] == "-m":
		r.modes[args[3]] = args[1]
	case c.Program() == "cd" && len(args) == 1:
		r.dir = args[0]
	case c.Program() == "read":
		for _, name := range args {
			r.vars[name] = Computed
		}
	}
	for _, name := range editedBy(c) {
		if isFile(name) {
			r.Changes = append(r.Changes, Change{Path: name, From: c})
		}
	}
	r.Calls = append(r.Calls, c)
}
