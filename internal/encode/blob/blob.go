// Package blob wraps and unwraps whole documents: base64, gzip, byte order marks and line ends.
package blob

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	// The standard library's output can change with the Go release; a module can be pinned.
	"github.com/klauspost/compress/gzip"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// MaxSize is the most that any document may decode to.
const MaxSize = 1 << 20

// BOM is the byte order mark that some Windows editors put first.
const BOM = "\ufeff"

// TooLarge is the error for a document past MaxSize.
func TooLarge() *problem.Syntax {
	return &problem.Syntax{Message: fmt.Sprintf("The document is over the limit of %d bytes, once decoded", MaxSize), TooLarge: true}
}

func endsLinesInCR(text string) bool {
	return !strings.Contains(text, "\n") && strings.Contains(strings.TrimSpace(text), "\r")
}

// Clean removes a BOM, and turns CRLF into LF, or CR if the text has no other line ends.
func Clean(text string) string {
	if endsLinesInCR(text) {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return strings.ReplaceAll(strings.TrimPrefix(text, BOM), "\r\n", "\n")
}

// IsASCII reports whether text has only 7-bit characters.
func IsASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// IsPlain reports whether text has only printable ASCII, tabs and LF, which every carrier leaves alone.
func IsPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; (c < ' ' || c > '~') && c != '\n' && c != '\t' {
			return false
		}
	}
	return true
}

// Base64 encodes on one line.
func Base64(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }

// Base64Lines encodes in lines of 76 characters, each with its line end.
func Base64Lines(data string) string {
	var b strings.Builder
	for rest := Base64(data); rest != ""; {
		n := min(76, len(rest))
		b.WriteString(rest[:n] + "\n")
		rest = rest[n:]
	}
	return b.String()
}

// FromBase64 decodes text, however it is wrapped or indented.
func FromBase64(text string) (string, bool) {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(strings.TrimPrefix(text, BOM)), ""))
	if err != nil {
		return "", false
	}
	return string(data), true
}

// IsGzip looks at the magic number.
func IsGzip(data string) bool { return strings.HasPrefix(data, "\x1f\x8b") }

// Making a writer takes longer than compressing a script does.
var gzipWriters = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestCompression) // the level is valid
	return w
}}

// Gzip compresses with no name or time in the header.
func Gzip(data string) string {
	var b bytes.Buffer
	w, _ := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	w.Reset(&b)
	_, _ = io.WriteString(w, data) // a buffer does not fail
	_ = w.Close()
	return b.String()
}

// stock has the results of GzipStock.
var stock sync.Map

// GzipStock is Gzip for a text that is much the same on every node of a fleet. It is compressed once.
func GzipStock(data string) string {
	known, _ := stock.Load(data)
	compressed, isKnown := known.(string)
	if !isKnown {
		compressed = Gzip(data)
		stock.Store(data, compressed)
	}
	return compressed
}

// Gunzip decompresses data if it is gzip, and stops once it has more than limit bytes.
func Gunzip(data string, limit int) (string, *problem.Syntax) {
	if IsGzip(data) {
		r, err := gzip.NewReader(strings.NewReader(data))
		var out []byte
		if err == nil {
			out, err = io.ReadAll(io.LimitReader(r, int64(limit)+1))
		}
		if err != nil {
			return "", &problem.Syntax{Message: "The gzip data is damaged: " + err.Error()}
		}
		data = string(out)
	}
	if len(data) > limit {
		return "", TooLarge()
	}
	return data, nil
}
