package mime

import (
	"cmp"
	"errors"
	"io"
	stdmime "mime"
	"mime/multipart"
	"net/mail"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Strict is a program that reads the top level of a document with Go's standard library.
type Strict struct {
	Name string
	// ReadsTypes is true if it stops at a part whose Content-Type it cannot parse.
	ReadsTypes bool
	// AnyEOF is true if it takes a wrapped io.EOF as the end too.
	AnyEOF bool
	// MayTakeAnyType is true if it is not known how it parses a Content-Type.
	MayTakeAnyType bool
}

// Fault is why the program refuses a document that Parse took, or nil.
func (s Strict) Fault(text string, parsed Document) *Fault {
	msg, err := mail.ReadMessage(strings.NewReader(text))
	if err != nil {
		return fault("", 1, "%s cannot read the MIME headers; a blank line must follow them", s.Name)
	}
	if f := s.typeFault(msg.Header.Get("Content-Type"), "", 1); f != nil {
		return f
	}
	parts := multipart.NewReader(msg.Body, parsed.Boundaries[0])
	for count := 0; count <= MaxParts; count++ {
		number := strconv.Itoa(count + 1)
		line := lineOf(parsed, number)
		part, err := parts.NextPart()
		ends := err == io.EOF || (s.AnyEOF && errors.Is(err, io.EOF)) //nolint:errorlint // the programs differ in just this
		if ends && count >= parsed.outer-1 && (count == parsed.outer || isBlank(parsed.Parts)) {
			return nil
		}
		if err == nil {
			_, err = io.Copy(io.Discard, part)
		}
		switch isCut := ends || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); {
		case isCut && !strings.Contains(text, "\n--"+parsed.Boundaries[0]+"--"):
			return fault("", strings.Count(strings.TrimRight(text, "\r\n"), "\n")+1, "The closing boundary --%s-- is missing or indented, so %s would refuse the document", problem.Clip(parsed.Boundaries[0]), s.Name)
		case isCut, err != nil && strings.HasPrefix(err.Error(), "multipart: "):
			return fault(number, line, "For %s the part is not closed by a boundary line. Look for mixed line endings, or text after the boundary", s.Name)
		case err != nil:
			return fault(number, line, "%s cannot read the part's headers; a blank line must stand between them and the body", s.Name)
		}
		if f := s.typeFault(cmp.Or(part.Header.Get("Content-Type"), "text/plain"), number, line); f != nil && s.ReadsTypes {
			return f
		}
	}
	return nil
}

func (s Strict) typeFault(header, number string, line int) *Fault {
	if _, _, err := stdmime.ParseMediaType(header); err != nil {
		verb := "cannot"
		if s.MayTakeAnyType {
			verb = "may not"
		}
		f := fault(number, line, "%s %s parse the Content-Type %q. Put a value with / or = in quotes", s.Name, verb, problem.Clip(header))
		f.IsUncertain = s.MayTakeAnyType
		return f
	}
	return nil
}

// isBlank reports whether the last part has nothing in it, as after a last boundary that lacks its closing dashes.
func isBlank(parts []Part) bool {
	return len(parts) > 0 && strings.TrimSpace(parts[len(parts)-1].Body) == ""
}

func lineOf(d Document, number string) int {
	if i := slices.IndexFunc(d.Parts, func(p Part) bool { return p.Number == number }); i >= 0 {
		return d.Parts[i].Line
	}
	return 0
}
