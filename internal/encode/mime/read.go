// Package mime reads and writes the multipart documents that cloud-init and nodeadm take.
package mime

import (
	"cmp"
	"fmt"
	"io"
	stdmime "mime"
	"mime/quotedprintable"
	"net/textproto"
	"regexp"
	"slices"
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
	// Base64 is true if it needs its Content-Transfer-Encoding to be read.
	Base64 bool
	// Verbatim is the part as its document spelt it. It is nil for a new or an encoded part.
	Verbatim *Verbatim
}

// Verbatim is what a program needs in order to write a part again with the same bytes.
type Verbatim struct {
	// ContentType is the whole header, and Filename is only that of Content-Disposition.
	ContentType, Filename, Body string
}

// Document is what cloud-init finds.
type Document struct {
	Parts []Part
	// Lost are the places where text is not read as it was meant.
	Lost []*Fault
	// Boundaries has the document's own, and then those of the nested multiparts.
	Boundaries []string

	// outer counts the parts at the top level.
	outer int
}

// Nested reports whether the part lay in a multipart within the document.
func (p Part) Nested() bool { return strings.Contains(p.Number, ".") }

// Fault is an error in the part with this Number, or in the document itself if that is empty.
type Fault struct {
	*problem.Syntax
	Number string
	// IsUncertain marks the fault of a strict reader that may take the document after all.
	IsUncertain bool
}

var multipartHeader = regexp.MustCompile(`(?i)\A\s*(?:From .*\n)?(?:[a-z-]+:.*\n(?:[ \t].*\n)*?\s*)*?content-type:\s*multipart/`)

// Resembles reports whether text is meant as a multipart document, even if it is indented.
func Resembles(text string) bool {
	head := text[:min(len(text), 8192)]
	return strings.Contains(strings.ToLower(head), "multipart/") && multipartHeader.MatchString(head)
}

func fault(number string, line int, format string, args ...any) *Fault {
	return &Fault{Syntax: &problem.Syntax{Line: line, Message: fmt.Sprintf(format, args...)}, Number: number}
}

func pastLimit(number string, line int, what string, limit int) *Fault {
	f := fault(number, line, "The document has more than %d %s", limit, what)
	f.TooLarge = true
	return f
}

// Parse flattens a multipart document as cloud-init does, which takes much that Go's reader refuses
// (Python, Lib/email/feedparser.py).
func Parse(text string) (Document, *Fault) {
	header, body := splitHeader(text)
	if !strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "multipart/") {
		return Document{}, fault("", 1, "The document's first Content-Type is not multipart")
	}
	r := reader{budget: blob.MaxSize}
	if f := r.entity(header, body, "", 1+strings.Count(text[:len(text)-len(body)], "\n"), 0); f != nil {
		return Document{}, f
	}
	return r.Document, nil
}

var headerLine = regexp.MustCompile(`^(From |[!-9;-~]*:|[\t ])`)

// splitHeader ends the header at a blank line, or before the first line that is no header.
func splitHeader(text string) (header textproto.MIMEHeader, body string) {
	var fields [][]string
	for line := range strings.Lines(text) {
		if line == "\n" || line == "\r\n" {
			text = text[len(line):]
		}
		if !headerLine.MatchString(line) {
			break
		}
		text = text[len(line):]
		if name, rest, _ := strings.Cut(line, ":"); line[0] != ' ' && line[0] != '\t' {
			fields = append(fields, []string{name, strings.TrimSpace(rest)})
		} else if last := len(fields) - 1; last >= 0 {
			fields[last] = append(fields[last], strings.TrimSpace(line))
		}
	}
	header = textproto.MIMEHeader{}
	for _, field := range fields {
		if field[0] != "" && !strings.HasPrefix(field[0], "From ") {
			header.Add(field[0], strings.TrimSpace(strings.Join(field[1:], " ")))
		}
	}
	return header, text
}

var parameter = regexp.MustCompile(`;\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^;]*))`)

// mediaType also takes a value without the quotes that it needs.
func mediaType(text string) (kind string, params map[string]string) {
	kind, params, err := stdmime.ParseMediaType(text)
	if err == nil {
		return kind, params
	}
	params = map[string]string{}
	for _, m := range slices.Backward(parameter.FindAllStringSubmatch(text, -1)) {
		params[strings.ToLower(m[1])] = m[2] + strings.TrimSpace(m[3])
	}
	kind, _, _ = strings.Cut(text, ";")
	return strings.ToLower(strings.TrimSpace(kind)), params
}

type reader struct {
	Document
	seen   int
	budget int
}

func (r *reader) entity(h textproto.MIMEHeader, body, number string, line, depth int) *Fault {
	// Get takes the first header, which matters: eksctl writes a second with only a charset.
	kind, params := mediaType(h.Get("Content-Type"))
	if strings.HasPrefix(kind, "multipart/") {
		return r.multipart(params["boundary"], body, number, line, depth+1)
	}
	if strings.Count(kind, "/") != 1 {
		kind = "text/plain"
	}
	p := Part{Type: kind, Number: number, Line: line, Other: h, MergeType: cmp.Or(h.Get("Merge-Type"), h.Get("X-Merge-Type"))}
	_, disposition := mediaType(h.Get("Content-Disposition"))
	p.Filename = cmp.Or(disposition["filename"], params["name"])
	ok := true
	switch p.Body = body; strings.ToLower(h.Get("Content-Transfer-Encoding")) {
	case "base64":
		p.Body, ok = blob.FromBase64(body)
		p.Base64 = true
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
		return &Fault{Syntax: syntax, Number: number}
	}
	r.budget -= len(p.Body)
	p.Encoded = p.Body != body
	if !p.Encoded {
		p.Verbatim = &Verbatim{ContentType: cmp.Or(h.Get("Content-Type"), kind), Filename: disposition["filename"], Body: body}
	}
	for _, name := range []string{"Content-Type", "Content-Disposition", "Content-Transfer-Encoding", "Merge-Type", "X-Merge-Type", "Mime-Version"} {
		h.Del(name)
	}
	r.Parts = append(r.Parts, p)
	return nil
}

// piece is the text between two boundary lines.
type piece struct {
	text string
	line int
}

// cut gives the text before the first boundary, that of each part, and that after the closing boundary.
// indented is the first line that would be a boundary but for its indentation.
func cut(body, boundary string, line int) (pieces []piece, epilogue *piece, indented int) {
	current, start, at := piece{line: line}, 0, 0
	for text := range strings.Lines(body) {
		mark := strings.TrimRight(text, " \t\r\n")
		rest, isMark := strings.CutPrefix(strings.TrimLeft(mark, " \t"), "--")
		closes := strings.HasSuffix(rest, "--") && rest[:len(rest)-2] == boundary
		isBoundary := isMark && (rest == boundary || closes)
		switch {
		case isBoundary && mark[0] != '-':
			indented = cmp.Or(indented, line)
		case isBoundary:
			current.text = body[start:at]
			pieces = append(pieces, current)
			current, start = piece{line: line + 1}, at+len(text)
			if closes {
				return pieces, &piece{body[start:], line + 1}, indented
			}
		}
		at, line = at+len(text), line+1
	}
	current.text = body[start:]
	return append(pieces, current), nil, indented
}

// These are what people put outside the parts by mistake: a whole part, a script, or a command.
var (
	strayPart    = regexp.MustCompile(`(?mi)^(content-type:|#!|#cloud-|apiVersion:)`)
	strayCommand = regexp.MustCompile(`(?m)^[ \t]*[\w/][^\n]*[ =]\S`)
)

func (r *reader) multipart(boundary, body, number string, line, depth int) *Fault {
	if depth > MaxNesting {
		return pastLimit(number, line, "levels of nested MIME", MaxNesting)
	}
	if boundary == "" {
		return fault(number, line, "The multipart Content-Type names no boundary")
	}
	r.Boundaries = append(r.Boundaries, boundary)
	pieces, epilogue, indented := cut(body, boundary, line)
	switch isUncut := len(pieces) == 1; {
	case isUncut && indented > 0:
		return fault(number, indented, "The boundary lines are indented, so no part would be found. In a heredoc use <<- or remove the indentation")
	case isUncut && epilogue == nil:
		return fault(number, line, "No line is the boundary --%s, so no part would be found", problem.Clip(boundary))
	case indented > 0:
		r.Lost = append(r.Lost, fault(number, indented, "This boundary is indented, so it and what follows it count as text of the part before. Remove the indentation"))
	}
	if strayPart.MatchString(pieces[0].text) {
		r.Lost = append(r.Lost, fault(number, line, "Nothing reads the text before the first boundary line. Put a line --%s before it", problem.Clip(boundary)))
	}
	if epilogue != nil && (strayPart.MatchString(epilogue.text) || strayCommand.MatchString(epilogue.text)) {
		r.Lost = append(r.Lost, fault(number, epilogue.line-1, "Nothing reads the text after this closing boundary. Only the last boundary may end in --"))
	}
	return r.parts(pieces[1:], number, depth)
}

func (r *reader) parts(pieces []piece, number string, depth int) *Fault {
	for i, p := range pieces {
		child := strings.TrimPrefix(number+"."+strconv.Itoa(i+1), ".")
		if p.text == "" {
			continue
		}
		r.seen++
		if r.seen > MaxParts {
			return pastLimit(child, p.line, "parts", MaxParts)
		}
		if depth == 1 {
			r.outer++
		}
		header, body := splitHeader(p.text)
		line := p.line + strings.Count(p.text[:len(p.text)-len(body)], "\n")
		// The last line end belongs to the boundary.
		if f := r.entity(header, strings.TrimSuffix(strings.TrimSuffix(body, "\n"), "\r"), child, line, depth); f != nil {
			return f
		}
	}
	return nil
}
