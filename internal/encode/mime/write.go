package mime

import (
	"maps"
	stdmime "mime"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
)

// Boundary is fixed, so that the same parts give the same bytes.
const Boundary = "nodeconfig"

// Write builds an ASCII document with LF line ends. The standard writer has only CRLF, which
// would leave the document with mixed line ends.
func Write(parts []Part) string {
	boundary := Boundary
	for n := 2; slices.ContainsFunc(parts, func(p Part) bool { return strings.Contains("\n"+p.Body, "\n--"+boundary) }); n++ {
		boundary = strconv.Itoa(n) + "-" + Boundary
	}
	var b strings.Builder
	header := func(name, text string) {
		if text != "" {
			b.WriteString(name + ": " + stdmime.QEncoding.Encode("utf-8", text) + "\n")
		}
	}
	header("MIME-Version", "1.0")
	header("Content-Type", `multipart/mixed; boundary="`+boundary+`"`)
	for _, p := range parts {
		b.WriteString("\n--" + boundary + "\n")
		header("Content-Type", p.Type)
		if p.Filename != "" {
			header("Content-Disposition", stdmime.FormatMediaType("attachment", map[string]string{"filename": p.Filename}))
		}
		header("Merge-Type", p.MergeType)
		for _, name := range slices.Sorted(maps.Keys(p.Other)) {
			header(name, p.Other.Get(name))
		}
		if !blob.IsASCII(p.Body) {
			header("Content-Transfer-Encoding", "base64")
			p.Body = blob.Base64Lines(p.Body)
		}
		b.WriteString("\n" + p.Body)
	}
	b.WriteString("\n--" + boundary + "--\n")
	return b.String()
}
