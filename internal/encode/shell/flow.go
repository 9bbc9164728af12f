package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// flow is how control reaches a piece of syntax.
type flow struct {
	text *source
	site
	conditional bool
	// unsafe is true in a loop, and where bash ignores set -e.
	unsafe bool
	// mayFail is true before an ||.
	mayFail bool
	// followsCommand is true after an &&. What is written there is expected, and not certain.
	followsCommand bool
	// captured is true where output is not the log's, so that no lines can be added.
	captured bool
	// apart is true in a subshell.
	apart bool
	depth int
}

func (f flow) maybe() flow {
	f.conditional = true
	return f
}

func (f flow) tested() flow {
	f.unsafe = true
	return f
}

// at notes that lines can go before a statement.
func (r *reader) at(stmt *syntax.Stmt, f flow, joint string) flow {
	if f.text.foreign || f.captured || stmt.Pos().Line() == f.text.heredoc {
		return f
	}
	f.Closest = (Gap{Offset: span(stmt).Start, Step: r.host.Step, joint: joint})
	if !f.unsafe && joint == "" {
		f.Once = f.Closest
	}
	return f
}

func (r *reader) list(stmts []*syntax.Stmt, f flow) {
	for _, stmt := range stmts {
		f = r.at(stmt, f, "")
		r.statement(stmt, f)
	}
}

func (r *reader) statement(stmt *syntax.Stmt, f flow) {
	if stmt.Background {
		r.inSubshell(func() { r.foreground(stmt, f) })
	} else {
		r.foreground(stmt, f)
	}
}

func (r *reader) foreground(stmt *syntax.Stmt, f flow) {
	f.conditional = f.conditional || r.returned || r.broke
	f.unsafe = f.unsafe || stmt.Negated
	r.noteOutput(stmt)
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		if len(cmd.Assigns) > 0 || slices.ContainsFunc(cmd.Args, func(w *syntax.Word) bool { return w.Lit() == "" }) {
			r.substitutions(cmd, f)
		}
		r.call(cmd, f)
	case *syntax.DeclClause:
		r.substitutions(cmd, f)
		r.declare(cmd, f)
	case *syntax.BinaryCmd:
		r.binary(cmd, f)
	case *syntax.Block:
		r.list(cmd.Stmts, f)
	case *syntax.Subshell:
		r.subshell(cmd, f)
	case *syntax.IfClause:
		for ; cmd != nil; cmd, f = cmd.Else, f.maybe() {
			r.list(cmd.Cond, f.tested())
			r.list(cmd.Then, f.maybe())
		}
	case *syntax.CaseClause:
		r.substitutions(cmd.Word, f)
		for _, item := range cmd.Items {
			r.list(item.Stmts, f.maybe())
		}
	case *syntax.WhileClause:
		r.forgetSetIn(cmd, map[*function]bool{})
		r.loop(func() { r.list(slices.Concat(cmd.Cond, cmd.Do), f.maybe().tested()) })
	case *syntax.ForClause:
		r.loop(func() { r.forEach(cmd, f.tested()) })
	case *syntax.FuncDecl:
		r.define(cmd, f)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			r.statement(cmd.Stmt, f)
		}
	default:
		if cmd != nil { // a statement may be a redirection alone
			r.substitutions(cmd, f)
		}
	}
	for _, redirect := range stmt.Redirs {
		r.substitutions(redirect, f)
		if isHeredoc(redirect) {
			f.text.heredoc = redirect.Pos().Line()
		}
	}
}

func (r *reader) substitutions(root syntax.Node, f flow) {
	f.captured = true
	run := func(stmts ...*syntax.Stmt) {
		r.inSubshell(func() {
			for _, stmt := range stmts {
				r.statement(stmt, f)
			}
		})
	}
	walkShallow(root, r.host, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			run(n.Stmts...)
		case *syntax.Stmt:
			run(n)
		default:
			r.forgetNamed(assignedBy(n))
			return true
		}
		return false
	})
}

// walkShallow is syntax.Walk with a limit. A long sum is a deep tree, though the parser reads it in a loop.
func walkShallow(root syntax.Node, host *Host, visit func(syntax.Node) (goesOn bool)) {
	depth := 0
	syntax.Walk(root, func(n syntax.Node) bool {
		switch {
		case n == nil:
			depth--
		case depth == maxOperators:
			host.stopped = true
		case visit(n):
			depth++
			return true
		}
		return false
	})
}

func (r *reader) subshell(cmd *syntax.Subshell, f flow) {
	if len(cmd.Stmts) == 0 {
		return
	}
	f.apart = true
	r.inSubshell(func() {
		r.statement(cmd.Stmts[0], f) // lines that start with a bracket cannot follow this one
		r.list(cmd.Stmts[1:], f)
	})
}

func (r *reader) binary(cmd *syntax.BinaryCmd, f flow) {
	if !isChain(cmd) {
		r.inSubshell(func() { r.statement(cmd.X, f) })
		r.inSubshell(func() { r.statement(cmd.Y, f) })
		return
	}
	chain := []*syntax.BinaryCmd{cmd}
	for left, ok := cmd.X.Cmd.(*syntax.BinaryCmd); ok && isChain(left); left, ok = left.X.Cmd.(*syntax.BinaryCmd) {
		chain = append(chain, left)
	}
	last := chain[len(chain)-1].X
	first := f.tested()
	first.mayFail = chain[len(chain)-1].Op == syntax.OrStmt
	r.statement(last, first)
	// After an && the commands before it have all run. After an || it is not known which of them have.
	for end := len(chain); end > 0; {
		r.perhaps(func() {
			for isFirst := true; end > 0 && (isFirst || chain[end-1].Op == syntax.AndStmt); isFirst = false {
				end--
				link := chain[end]
				f.conditional = f.conditional || link.Op == syntax.OrStmt || isTest(last)
				next := r.at(link.Y, f, link.Op.String())
				next.unsafe = next.unsafe || end > 0
				next.followsCommand = true
				r.statement(link.Y, next)
				last = link.Y
			}
		})
	}
}

func isChain(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt }

// isTest reports whether a command is there to decide. Any other before && is expected to succeed.
func isTest(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return isTest(cmd.Y)
	case *syntax.CallExpr:
		runsTestProgram := len(cmd.Args) > 0 && slices.Contains([]string{"[", "test", "grep", "command", "which"}, cmd.Args[0].Lit())
		return stmt.Negated || runsTestProgram
	}
	return false
}

func (r *reader) loop(body func()) {
	broke := r.broke
	body()
	r.broke = broke
}

// forEach reads the body once for each item, if those are known.
func (r *reader) forEach(cmd *syntax.ForClause, f flow) {
	r.substitutions(cmd.Loop, f)
	iter, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		r.forgetSetIn(cmd, map[*function]bool{})
		r.list(cmd.Do, f.maybe())
		return
	}
	items := r.fields(iter.Items, f)
	open := slices.ContainsFunc(items, func(w Word) bool { return strings.ContainsAny(w.Text, "*?[{"+Computed) })
	if size := span(cmd); open || len(items) == 0 || cmd.Select || !r.host.repeat(len(items)*(size.End-size.Start), f) {
		items, f = []Word{{Text: Computed}}, f.maybe()
		r.forgetSetIn(cmd, map[*function]bool{})
	}
	for _, item := range items {
		r.setText(iter.Name.Value, item.Text)
		r.list(cmd.Do, f)
	}
	r.forget(iter.Name.Value)
}
