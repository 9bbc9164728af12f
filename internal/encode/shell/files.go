package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
)

// Write is a file that the script writes from a heredoc, echo or tee.
type Write struct {
	Path, Content string
	// Mode is empty unless install or chmod gives one in octal.
	Mode   string
	Append bool
	// Place is where the content starts.
	Place
	Step int
}

// Change is a command that changes a file in a way that Write cannot hold.
type Change struct {
	// Path may have computed pieces after its first two folders.
	Path string
	// From is the command that gives the new content.
	From Call
	// Overwrites is true if the file is sure to be written again, and Fresh if that is with containerd's defaults.
	Overwrites, Fresh bool
	// Filtered is true if other commands work on the content on its way.
	Filtered bool
}

func (r *reader) change(c Change) {
	known, _, computed := strings.Cut(c.Path, Computed)
	if path.IsAbs(known) && !strings.HasPrefix(known, "/dev/") && (!computed || strings.Count(known, "/") > 2) {
		c.Overwrites = c.Overwrites && !computed && !c.From.Conditional
		c.Fresh = c.Fresh && c.Overwrites
		r.Changes = append(r.Changes, c)
	}
	if r.host.files[c.Path] != nil {
		r.host.mayDiffer[c.Path] = true
	}
}

// isOutputOption reports whether an option of curl or wget has a file to write after it, as -o and -fsSLo do.
func isOutputOption(arg string) bool {
	endsInO := strings.HasPrefix(arg, "-") && strings.HasSuffix(strings.ToLower(arg), "o")
	return arg == "--output" || endsInO
}

// noteFiles records what a command does to files.
func (r *reader) noteFiles(n *syntax.CallExpr, c Call, f flow) {
	if stmt := r.outputs[n]; stmt != nil {
		delete(r.outputs, n)
		r.fileWrite(stmt, c, f)
	}
	has := func(args []string, prefixes ...string) bool {
		return slices.ContainsFunc(args, func(a string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(a, prefix) })
		})
	}
	switch program := c.Program(); program {
	case "chmod":
		if args := c.Args(); len(args) == 2 && strings.Trim(args[0], "01234567") == "" {
			r.modes[c.Path(args[1])] = args[0]
		}
	case "sed", "yq", "perl":
		if _, files, inPlace := c.Edit(); inPlace {
			for _, name := range files {
				r.change(Change{Path: c.Path(name), From: c})
				if strings.ContainsAny(name, "*?[") {
					r.changeWritten(c, func(file string) bool { isMatch, _ := path.Match(c.Path(name), file); return isMatch })
				}
			}
		}
	case "find":
		if args := c.Args(); slices.Contains(args, "sed") && slices.ContainsFunc(args, inPlaceOption.MatchString) {
			r.changeWritten(c, func(file string) bool { return strings.HasPrefix(file, strings.TrimSuffix(c.Path(args[0]), "/")+"/") })
		}
	case "curl", "wget":
		args := c.Args()
		if i := slices.IndexFunc(args, isOutputOption); i >= 0 && i+1 < len(args) {
			r.change(Change{Path: c.Path(args[i+1]), From: c, Overwrites: true})
		}
	case "cp", "mv", "ln", "install", "sponge", "rsync", "aws":
		args := c.Args()
		if program == "install" && len(args) == 4 && args[0] == "-m" {
			r.modes[c.Path(args[3])] = args[1]
		}
		if (program != "aws" || slices.Contains(args, "s3")) && (program != "install" || !has(args, "-d")) && !slices.Contains(args, "/dev/null") {
			r.copied(c, has(args, "-r", "-R", "-a", "--recursive", "sync"))
		}
	}
}

// changeWritten notes a change to each file so far that a command may edit without naming it.
func (r *reader) changeWritten(c Call, mayEdit func(file string) bool) {
	if !r.spend(len(r.host.files) * 16) {
		return
	}
	for _, file := range slices.Sorted(maps.Keys(r.host.files)) {
		if mayEdit(file) {
			r.change(Change{Path: file, From: c})
		}
	}
}

func (r *reader) copied(c Call, tree bool) {
	names := slices.DeleteFunc(c.Args(), func(a string) bool { return strings.HasPrefix(a, "-") })
	if c.Program() == "aws" { // its options' values may follow
		from := slices.IndexFunc(names, func(a string) bool { return strings.HasPrefix(a, "s3://") })
		names = names[max(from, 0):min(from+2, len(names))]
	}
	if len(names) == 0 {
		return
	}
	to := c.Path(names[len(names)-1])
	r.change(Change{Path: to, From: c, Overwrites: true})
	for _, from := range names[:len(names)-1] { // in case it is a folder
		if tree || strings.Contains(from, "*") {
			from = Computed
		}
		r.change(Change{Path: path.Join(to, path.Base(from)), From: c, Overwrites: true})
	}
}

// stages gives the ends of a pipeline, which may be a single command.
func stages(stmt *syntax.Stmt) (first, last *syntax.Stmt, count int) {
	first, last, count = stmt, stmt, 1
	for pipe, ok := first.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe; pipe, ok = first.Cmd.(*syntax.BinaryCmd) {
		if first == stmt {
			last = pipe.Y
		}
		first, count = pipe.X, count+1
	}
	return first, last, count
}

// noteOutput marks a statement whose output may go to a file, for when its first command is read.
func (r *reader) noteOutput(stmt *syntax.Stmt) {
	if r.piped[stmt] {
		delete(r.piped, stmt)
	} else if first, _, count := stages(stmt); count > 1 || len(stmt.Redirs) > 0 {
		if n := firstCall(first); n != nil && r.outputs[n] == nil {
			r.outputs[n] = stmt
		}
	}
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		r.piped[pipe.X], r.piped[pipe.Y] = true, true
	}
}

// firstCall is the command of a statement, or the first of a group.
func firstCall(stmt *syntax.Stmt) *syntax.CallExpr {
	if group, ok := stmt.Cmd.(*syntax.Block); ok && len(group.Stmts) > 0 {
		stmt = group.Stmts[0]
	}
	n, _ := stmt.Cmd.(*syntax.CallExpr)
	return n
}

// fileWrite knows `cat >F <<E`, `echo X >F`, `tee F <<E`, and `cat <<E | tee F` and its like.
// Any other output to a file is a Change.
func (r *reader) fileWrite(stmt *syntax.Stmt, first Call, f flow) {
	from, sink, count := stages(stmt)
	last := first
	if to, ok := sink.Cmd.(*syntax.CallExpr); ok && count > 1 {
		_, last.Words = r.unwrap(r.fields(to.Args, f))
		if len(last.Words) == 0 {
			return
		}
	}
	w, known := r.output(from, first, f)
	if last.Program() == "tee" {
		for _, arg := range last.Args() {
			w.Append = w.Append || arg == "-a" || arg == "--append"
			if !strings.HasPrefix(arg, "-") {
				w.Path = arg
			}
		}
	} else {
		for _, redirect := range sink.Redirs {
			if (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut) && (redirect.N == nil || redirect.N.Value == "1") {
				w.Path, w.Append = r.expand(redirect.Word), redirect.Op == syntax.AppOut
			}
		}
	}
	_, simple := from.Cmd.(*syntax.CallExpr)
	filtered := count > 2 || (count == 2 && last.Program() != "tee")
	if filtered {
		w.Content = Computed
	}
	w.Path, w.Step = first.Path(w.Path), first.Step
	if !known || !simple || f.conditional || IsComputed(w.Path) {
		fresh := simple && first.Program() == "containerd" && slices.Contains(first.Args(), "default")
		r.change(Change{Path: w.Path, From: first, Overwrites: !w.Append, Fresh: fresh, Filtered: filtered})
	} else if path.IsAbs(w.Path) && !strings.HasPrefix(w.Path, "/dev/") {
		r.Writes = append(r.Writes, w)
		r.host.Put(w.Path, w.Content, w.Append)
		if f.followsCommand && r.host.files[w.Path] != nil {
			r.host.mayDiffer[w.Path] = true
		}
	}
}

func isHeredoc(redirect *syntax.Redirect) bool {
	return redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc
}

// output is what a command prints, if it is one that only passes text on.
func (r *reader) output(stmt *syntax.Stmt, c Call, f flow) (Write, bool) {
	args := c.Args()
	if c.Program() == "echo" {
		w := Write{Content: strings.Join(args, " ") + "\n", Place: c.Place}
		if len(args) > 0 && strings.HasPrefix(args[0], "-") {
			w.Content = Computed
		}
		return w, true
	}
	i := slices.IndexFunc(stmt.Redirs, isHeredoc)
	if i < 0 {
		return Write{}, false
	}
	w := Write{Content: r.heredoc(stmt.Redirs[i]), Place: f.text.place(stmt.Redirs[i])}
	w.Line++
	switch {
	case c.Program() == "tee", c.Program() == "cat" && len(args) == 0:
		return w, true
	case c.Program() == "base64" && len(args) == 1 && (args[0] == "-d" || args[0] == "--decode"):
		decoded, ok := blob.FromBase64(w.Content)
		w.Content = decoded
		if !ok {
			w.Content = Computed
		}
	default:
		w.Content = Computed
	}
	return w, true
}
