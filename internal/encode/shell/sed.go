package shell

import (
	"regexp"
	"slices"
	"strings"
)

var (
	inPlaceOption = regexp.MustCompile(`^(-[a-zA-Z0]*i|--in)`)
	// programOption has the next word as its program, as -e and -pe do. In -ie the e is the suffix of a backup.
	programOption = regexp.MustCompile(`^(-[a-hj-zA-Z0]*[ef]|--expression|--file)$`)
)

// Edit splits the arguments of sed, perl or yq. Without an option for it, the first operand is the program.
func (c Call) Edit() (programs, files []string, inPlace bool) {
	for args := c.Args(); len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case programOption.MatchString(arg) && len(args) > 1:
			args = args[1:]
			programs = append(programs, args[0])
		case strings.HasPrefix(arg, "--expression="):
			programs = append(programs, strings.TrimPrefix(arg, "--expression="))
		case strings.HasPrefix(arg, "-"):
			inPlace = inPlace || inPlaceOption.MatchString(arg)
		case c.Program() != "yq" || !slices.Contains([]string{"e", "eval"}, arg):
			files = append(files, arg)
		}
	}
	if programs == nil && len(files) > 0 {
		programs, files = files[:1], files[1:]
	}
	return programs, files, inPlace
}

// substitution finds the start of an s command, after any address.
var substitution = regexp.MustCompile(`(?:^|[;/ {\d$])s([/|#@,:~!%+])`)

// Inserted is the text that a command may put into a file: what an edit's program substitutes or adds, or what echo prints.
func (c Call) Inserted() (pieces []string) {
	if !slices.Contains([]string{"sed", "perl"}, c.Program()) {
		return c.Args()
	}
	programs, _, _ := c.Edit()
	for _, program := range programs {
		if deletes := strings.HasSuffix(program, "/d"); deletes {
			continue
		}
		start := substitution.FindStringSubmatchIndex(program)
		if start == nil {
			pieces = append(pieces, program)
			continue
		}
		delimiter := program[start[2]:start[3]]
		fields := strings.Split(strings.ReplaceAll(program[start[1]:], `\`+delimiter, "\x00"), delimiter)
		for i := 1; i < len(fields); i += 3 { // the pattern, the replacement, and the flags with the start of the next command
			pieces = append(pieces, strings.ReplaceAll(fields[i], "\x00", delimiter))
		}
	}
	return pieces
}
