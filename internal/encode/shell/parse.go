package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

func parse(text string) (*syntax.File, *problem.Syntax) {
	operators := 0
	for _, mark := range []string{"(", "{", "`", "|", "&&", "!", "[", "then", "do ", "do\n"} {
		operators += strings.Count(text, mark)
	}
	if operators > maxOperators {
		return nil, &problem.Syntax{Line: 1, Message: "The script has too many brackets and operators to be read", TooLarge: true}
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(&shallowReader{text: strings.NewReader(text)}, "")
	if errors.Is(err, errTooDeep) {
		return nil, &problem.Syntax{Line: 1, Message: "The script is nested too deeply to be read", TooLarge: true}
	}
	if err != nil {
		fault := &problem.Syntax{Line: 1, Message: "The script does not parse as bash"}
		if at, ok := errors.AsType[syntax.ParseError](err); ok {
			fault.Line = int(at.Pos.Line())
			fault.Message += ": " + problem.FromParser(at.Text)
		}
		return nil, fault
	}
	return file, nil
}

var errTooDeep = errors.New("nested too deeply")

// shallowReader stops the parser, which has no limit of its own, before it overflows the stack. The parser asks
// for more text from however deep it is. A limit on size would not do: a megabyte of "if " takes 512 MiB of stack.
type shallowReader struct {
	text      io.Reader
	unchecked int
}

func (r *shallowReader) Read(p []byte) (int, error) {
	if r.unchecked > 4096 {
		r.unchecked = 0
		if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
			return 0, errTooDeep
		}
	}
	n, err := r.text.Read(p)
	r.unchecked += n
	return n, err
}
