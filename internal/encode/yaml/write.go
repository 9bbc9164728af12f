package yaml

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Write encodes v in ASCII with sorted keys. It lays out the blocks itself, since a library's layout
// may change with any release, and took a third of the time of a node. strconv does the quoting:
// each of Go's escapes means the same in YAML.
func Write(v value.Value) string {
	var b strings.Builder
	write(&b, v, "", "")
	return b.String()
}

// YAML readers look only this far ahead for the colon after a key.
const longestSimpleKey = 1000

// write finishes the current line with v. lead goes before a value that starts on that line.
func write(b *strings.Builder, v value.Value, indent, lead string) {
	switch {
	case v.IsEmpty():
		b.WriteString(lead + v.JSON() + "\n")
	case v.Kind == value.List || v.Kind == value.Map:
		if lead != "" {
			b.WriteString("\n" + indent)
		}
		writeBlock(b, v, indent)
	case v.Kind == value.String && isLiteral(v.Text) && indent != "":
		b.WriteString(lead + "|")
		if !strings.HasSuffix(v.Text, "\n") {
			b.WriteByte('-')
		}
		b.WriteByte('\n')
		for line := range strings.SplitSeq(strings.TrimSuffix(v.Text, "\n"), "\n") {
			if line != "" {
				b.WriteString(indent)
				b.WriteString(line)
			}
			b.WriteByte('\n')
		}
	case v.Kind == value.String:
		b.WriteString(lead + quote(v.Text) + "\n")
	default:
		b.WriteString(lead + v.JSON() + "\n")
	}
}

func writeBlock(b *strings.Builder, v value.Value, indent string) {
	for i, item := range v.Items {
		if i > 0 {
			b.WriteString(indent)
		}
		b.WriteString("- ")
		write(b, item, indent+"  ", "")
	}
	keys := v.Keys()
	// Readers look for a document's type at its top.
	for _, first := range [...]string{"path", "kind", "apiVersion"} {
		if i := slices.Index(keys, first); i > 0 {
			keys = slices.Insert(slices.Delete(keys, i, i+1), 0, first)
		}
	}
	for i, k := range keys {
		if i > 0 {
			b.WriteString(indent)
		}
		if key := quote(k); len(key) > longestSimpleKey {
			b.WriteString("? " + key + "\n" + indent + ":")
		} else {
			b.WriteString(key + ":")
		}
		write(b, v.Fields[k], indent+"  ", " ")
	}
}

func quote(s string) string {
	switch {
	case isWord(s):
		return s
	case !utf8.ValidString(s):
		return "!!binary " + strconv.Quote(blob.Base64(s))
	case blob.IsPlain(s) && !strings.ContainsAny(s, "\"\\\t\n"):
		return `"` + s + `"`
	}
	return strconv.QuoteToASCII(s)
}

// isLiteral is true for text that reads best, and is kept exactly, as a block.
func isLiteral(s string) bool {
	return strings.Contains(s, "\n") && blob.IsPlain(s) && s[0] > ' ' && !strings.HasSuffix(s, "\n\n")
}

// isWord is true for strings that are strings, unquoted, in both YAML 1.1 and 1.2.
func isWord(s string) bool {
	if _, isBool := booleans[s]; isBool || s == "" || len(s) > 200 || strings.EqualFold(s, "null") {
		return false
	}
	for i := range len(s) {
		c := s[i]
		letter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || c == '/'
		if !letter && (i == 0 || !strings.ContainsRune("0123456789._-", rune(c))) {
			return false
		}
	}
	return true
}
