package problem

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// parserWords are those of the YAML, TOML and bash parsers' own messages, and bash's keywords.
var parserWords = sync.OnceValue(func() []string {
	return strings.Fields(`a after alias allowed alone alphabetic alphabetical already an anchor and anonymous any are arithmetic array as at bash basic be
	before between bit block break but by can cannot case character characters clause close closing cmd combine command commands comment comments
	compound consist contain content context control could dates dd decimal defined depth did digit directive do document done dotted duplicate element
	elif else encoding encountered end entries eof equal esac escape escaped exceeded exists expansion expansions expected exponent expression
	expressions extremely false feature fi find fit flags floating flow follow followed for form format found full func function functions got handle
	have here heredoc hexadecimal hexdecimal if immediately in incomplete indentation index indicator inline input integer invalid is key keys keyword
	large leading least like line lines list literal long loop mapping matching max missing mksh mm multi multiline multiple must name need negate
	nested new newline node non not number numbers numeric octet of on one only open operator operators or parameter parsing patterns plain point prefix
	process quote quoted radix reached redirects referenced requires scalar separated sequence short should sign signed single space special start
	statement statements stream string strings subshell substitutions tab table tables tag terminated ternary test that the then this times to token toml
	too tried true unclosed undefined underscores unexpected unicode unknown unsigned unterminated until uri used utf valid value values version
	violates while whitespace with without word words yaml yyyy zero zsh`)
})

var anyWord = regexp.MustCompile(`UTF-8|64-bit|'[^']'|[\pL\pN]+`)

// FromParser is a parser's message without what it quotes of the document, which may be a secret.
// Everything from the first word that is not the parser's own to the last is left out.
func FromParser(message string) string {
	start, end := -1, -1
	for _, span := range anyWord.FindAllStringIndex(message, -1) {
		word := strings.ToLower(message[span[0]:span[1]])
		isMark := word[0] == '\'' && !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
		if isMark || word == "utf-8" || word == "64-bit" || slices.Contains(parserWords(), word) {
			continue
		}
		if start < 0 {
			start = span[0]
		}
		end = span[1]
	}
	if start < 0 {
		return Clip(message)
	}
	return Clip(message[:start] + "..." + message[end:])
}
