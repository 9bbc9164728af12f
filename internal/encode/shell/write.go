// Package shell writes bash that keeps users' text as text, and reads scripts without running them.
package shell

import (
	"fmt"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
)

// Quote makes one ASCII word on one line. A NUL cannot be in a word and is dropped.
func Quote(text string) string {
	text = strings.ReplaceAll(text, "\x00", "")
	if blob.IsASCII(text) {
		if quoted, err := syntax.Quote(text, syntax.LangBash); err == nil {
			return quoted
		}
	}
	// The library leaves printable non-ASCII as it is, which cloud-init would corrupt.
	var b strings.Builder
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\x%02x`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return "$'" + b.String() + "'"
}

// Join quotes each word.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = Quote(w)
	}
	return strings.Join(quoted, " ")
}

const heredocEnd = "NODECONFIG_EOF"

// IsPortable reports whether text can stand unencoded in a MIME part, whoever picks the boundary.
func IsPortable(text string) bool {
	return blob.IsPlain(text) && !strings.Contains("\n"+text, "\n--")
}

// WriteFile returns commands that give a file exactly this content, and its mode from the start.
func WriteFile(name, content, mode string) string {
	command := "cat"
	lacksLastLineEnd := content != "" && !strings.HasSuffix(content, "\n")
	if !IsPortable(content) || strings.Contains(content, heredocEnd) || lacksLastLineEnd {
		command, content = "base64 -d", blob.Base64Lines(content)
	}
	return fmt.Sprintf("mkdir -p %s\ninstall -m %s /dev/null %s\n%s >%[3]s <<'%[5]s'\n%[6]s%[5]s\n",
		Quote(path.Dir(name)), mode, Quote(name), command, heredocEnd, content)
}
