// Package mime reads and writes the multipart documents that cloud-init and nodeadm take.
package mime

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	stdmime "mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"regexp"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Limits on what Parse reads.
const (
	MaxParts   = 256
	MaxNesting = 8
)

// Part is one leaf of a document.
type Part struct {
	// Type is the media type in lower case, without parameters.
	Type      string
	Filename  string
	MergeType string
	// Body has its transfer encoding and compression undone.
	Body string
	// Other holds the headers that this package does not interpret.
	Other textproto.MIMEHeader

	// Number is the part's position, such as "2", or "2.1" inside a nested multipart.
	Number string
	// Line is where the body starts in the document.
	Line int
	// Encoded is true if Body is not the document's own text.
	Encoded bool
}

// Nested reports whether the part lay in a multipart within the document.
func (p Part) Nested() bool { return strings.Contains(p.Number, ".") }

// Fault is an error in the part with this Number, or in the document itself if that is empty.
type Fault struct {
	*problem.Syntax
	Number string
}

var multipartHeader = regexp.MustCompile(`(?i)\A\s*(?:[a-z-]+:.*\n(?:[ \t].*\n)*?\s*)*?content-type:\s*multipart/`)

// Resembles reports whether text is meant as a multipart document, even if it is indented.
func Resembles(text string) bool {
	head := text[:min(len(text), 8192)]
	return strings.Contains(strings.ToLower(head), "multipart/") && multipartHeader.MatchString(head)
}

// Parse flattens a multipart document.
func Parse(text string) ([]Part, *Fault) {
	msg, err := mail.ReadMessage(strings.NewReader(text))
	if err != nil {
		return nil, fault("", 1, "The MIME headers cannot be read; a blank line must follow them")
	}
	if !strings.HasPrefix(strings.ToLower(msg.Header.Get("Content-Type")), "multipart/") {
		return nil, fault("", 1, "The document's first Content-Type is not multipart")
	}
	body, _ := io.ReadAll(msg.Body) // reading a string does not fail
	r := reader{budget: blob.MaxSize}
	line := 1 + strings.Count(text[:len(text)-len(body)], "\n")
	if f := r.entity(textproto.MIMEHeader(msg.Header), string(body), "", line, 0); f != nil {
		return nil, f
	}
	return r.parts, nil
}

func fault(number string, line int, format string, args ...any) *Fault {
	return &Fault{&problem.Syntax{Line: line, Message: fmt.Sprintf(format, args...)}, number}
}

func pastLimit(number string, line int, what string, limit int) *Fault {
	f := fault(number, line, "The document has more than %d %s", limit, what)
	f.TooLarge = true
	return f
}

type reader struct {
	parts  []Part
	seen   int
	budget int
}

func (r *reader) entity(h textproto.MIMEHeader, body, number string, line, depth int) *Fault {
	// Get takes the first header, which matters: eksctl writes a second with only a charset.
	kind, params, err := stdmime.ParseMediaType(cmp.Or(h.Get("Content-Type"), "text/plain"))
	if err != nil {
		return fault(number, line, "The Content-Type %q cannot be parsed", problem.Clip(h.Get("Content-Type")))
	}
	if strings.HasPrefix(kind, "multipart/") {
		return r.multipart(params["boundary"], body, number, line, depth+1)
	}
	p := Part{Type: kind, Number: number, Line: line, Other: h, MergeType: cmp.Or(h.Get("Merge-Type"), h.Get("X-Merge-Type"))}
	_, disposition, _ := stdmime.ParseMediaType(h.Get("Content-Disposition"))
	p.Filename = cmp.Or(disposition["filename"], params["name"])
	ok := true
	switch p.Body = body; strings.ToLower(h.Get("Content-Transfer-Encoding")) {
	case "base64":
		p.Body, ok = blob.FromBase64(body)
	case "quoted-printable":
		data, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader(body)))
		p.Body, ok = string(data), err == nil
	}
	if !ok {
		return fault(number, line, "The part is not valid %s, which its Content-Transfer-Encoding names", h.Get("Content-Transfer-Encoding"))
	}
	var syntax *problem.Syntax
	p.Body, syntax = blob.Gunzip(p.Body, r.budget)
	if syntax != nil {
		syntax.Line = line
		return &Fault{syntax, number}
	}
	r.budget -= len(p.Body)
	p.Encoded = p.Body != body
	for _, name := range []string{"Content-Type", "Content-Disposition", "Content-Transfer-Encoding", "Merge-Type", "X-Merge-Type", "Mime-Version"} {
		h.Del(name)
	}
	r.parts = append(r.parts, p)
	return nil
}

func (r *reader) multipart(boundary, body, number string, line, depth int) *Fault {
	if depth > MaxNesting {
		return pastLimit(number, line, "levels of nested MIME", MaxNesting)
	}
	if boundary == "" {
		return fault(number, line, "The multipart Content-Type names no boundary")
	}
	delimiter := "\n--" + boundary
	if !strings.Contains("\n"+body, delimiter+"--") {
		if strings.Contains(body, " --"+boundary) || strings.Contains(body, "\t--"+boundary) {
			return fault(number, line, "The boundary lines are indented, so no part would be found. In a heredoc use <<- or remove the indentation")
		}
		return fault(number, line+strings.Count(strings.TrimRight(body, "\r\n"), "\n"), "The closing boundary --%s-- is missing", problem.Clip(boundary))
	}
	parts, offset := multipart.NewReader(strings.NewReader(body), boundary), 0
	for i := 1; ; i++ {
		child := strings.TrimPrefix(number+"."+strconv.Itoa(i), ".")
		part, err := parts.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means a document that was cut short
			return nil
		}
		r.seen++
		if r.seen > MaxParts {
			return pastLimit(child, line, "parts", MaxParts)
		}
		start := bodyStart(body, offset, delimiter)
		line += strings.Count(body[offset:start], "\n")
		var data []byte
		if err == nil {
			data, err = io.ReadAll(part)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fault(child, line, "The part is not closed by a boundary line. Look for mixed line endings, or text after the boundary")
		}
		if err != nil {
			return fault(child, line, "The part's headers cannot be read; a blank line must stand between them and the body")
		}
		if f := r.entity(part.Header, string(data), child, line, depth); f != nil {
			return f
		}
		offset = min(start+len(data), len(body))
		line += strings.Count(body[start:offset], "\n")
	}
}

var blankLine = regexp.MustCompile(`\n\r?\n`)

// bodyStart finds the next part's body, because the standard reader gives no positions.
func bodyStart(body string, from int, delimiter string) int {
	if from > 0 || !strings.HasPrefix(body, delimiter[1:]) {
		from += max(strings.Index(body[from:], delimiter)+1, 0)
	}
	if blank := blankLine.FindStringIndex(body[from:]); blank != nil {
		return from + blank[1]
	}
	return from
}
