package shell

import (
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
	// Line is where the content starts.
	Line int
}

// Change is a command that changes a file in a way that Write cannot hold.
type Change struct {
	Path string
	// From is the command that gives the new content.
	From Call
	// Replaces is true if nothing of the old content stays.
	Replaces bool
}

func isFile(name string) bool {
	return path.IsAbs(name) && !IsComputed(name) && !strings.HasPrefix(name, "/dev/")
}

// editedBy lists the files that a command changes by itself.
func editedBy(c Call) []string {
	args := c.Args()
	switch inPlace := slices.ContainsFunc(args, func(a string) bool { return strings.HasPrefix(a, "-i") || a == "-Ei" || strings.HasPrefix(a, "--in") }); c.Program() {
	case "sed", "yq":
		if inPlace {
			return args
		}
	case "cp", "mv", "ln", "install", "sponge":
		if !slices.Contains(args, "/dev/null") {
			return args[max(len(args)-1, 0):]
		}
	case "curl", "wget":
		if i := slices.IndexFunc(args, func(a string) bool { return strings.HasPrefix(a, "-") && strings.HasSuffix(strings.ToLower(a), "o") }); i >= 0 {
			return args[i+1 : min(i+2, len(args))]
		}
	}
	return nil
}

// fileWrite knows `cat >F <<E`, `echo X >F`, `tee F <<E`, and `cat <<E | tee F` and its like.
// Any other output to a file is a Change.
func (r *reader) fileWrite(stmt *syntax.Stmt, conditional bool) {
	source, sink, stages := stmt, stmt, 1
	for pipe, ok := source.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe; pipe, ok = source.Cmd.(*syntax.BinaryCmd) {
		if source == stmt {
			sink = pipe.Y
		}
		source, stages = pipe.X, stages+1
		r.piped[pipe.X], r.piped[pipe.Y] = true, true
	}
	from, okFrom := source.Cmd.(*syntax.CallExpr)
	to, okTo := sink.Cmd.(*syntax.CallExpr)
	if !okFrom || !okTo || source == sink && len(stmt.Redirs) == 0 {
		return
	}
	first, last := Call{Words: r.words(from), Line: r.line(source)}, Call{Words: r.words(to)}
	if len(first.Words) == 0 || len(last.Words) == 0 {
		return
	}
	w, known := r.output(source, first)
	if last.Program() == "tee" {
		for _, arg := range last.Args() {
			if w.Append = w.Append || arg == "-a" || arg == "--append"; !strings.HasPrefix(arg, "-") {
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
	if stages > 2 || stages == 2 && last.Program() != "tee" {
		w.Content = Computed
	}
	switch {
	case !isFile(w.Path):
	case known && !conditional:
		r.Writes = append(r.Writes, w)
	default:
		fresh := first.Program() == "containerd" && slices.Contains(first.Args(), "default")
		r.Changes = append(r.Changes, Change{Path: w.Path, From: first, Replaces: fresh && !conditional && !w.Append})
	}
}

// output is what a command prints, if it is one that only passes text on.
func (r *reader) output(stmt *syntax.Stmt, c Call) (Write, bool) {
	args := c.Args()
	if c.Program() == "echo" {
		w := Write{Content: strings.Join(args, " ") + "\n", Line: r.line(stmt)}
		if len(args) > 0 && strings.HasPrefix(args[0], "-") {
			w.Content = Computed
		}
		return w, true
	}
	for _, redirect := range stmt.Redirs {
		if redirect.Op != syntax.Hdoc && redirect.Op != syntax.DashHdoc {
			continue
		}
		w := Write{Content: r.heredoc(redirect), Line: r.line(redirect) + 1}
		switch {
		case c.Program() == "tee", c.Program() == "cat" && len(args) == 0:
		case c.Program() == "base64" && len(args) == 1 && (args[0] == "-d" || args[0] == "--decode"):
			decoded, ok := blob.FromBase64(w.Content)
			if w.Content = decoded; !ok {
				w.Content = Computed
			}
		default:
			w.Content = Computed
		}
		return w, true
	}
	return Write{}, false
}
