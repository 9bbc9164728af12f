package cloudinit

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

func (d *Document) split(text string, at *problem.Path) {
	trimmed := strings.TrimLeft(text, "\r\n")
	skipped := strings.Count(text[:len(text)-len(trimmed)], "\n")
	if strings.HasPrefix(trimmed, " ") || strings.HasPrefix(trimmed, "\t") {
		d.n.Problems.Add(problem.Unreadable, at.Line(1+skipped), "The MIME is indented, so the node would not recognise it. In a heredoc use <<- or remove the indentation.")
		d.n.Set.AddUnreadable()
		return
	}
	place := func(f *mime.Fault) *problem.Path {
		f.Line += skipped
		if f.Number != "" {
			return at.In("part " + f.Number)
		}
		return at
	}
	doc, fault := mime.Parse(trimmed)
	if fault != nil {
		d.n.Problems.AddSyntax(place(fault), fault.Syntax)
		d.n.Set.AddUnreadable()
		return
	}
	if d.Strict != nil {
		fault = d.Strict.Fault(trimmed, doc)
	}
	if fault != nil {
		where := place(fault)
		d.refusal = &problem.Problem{Code: problem.Unreadable, Path: where.Line(fault.Line), Detail: fault.Message}
		if fault.IsUncertain {
			d.refusal.Code = problem.ExistingFlaw
		}
	}
	for _, lost := range doc.Lost {
		if where := place(lost); fault == nil {
			d.n.Problems.Add(problem.ExistingFlaw, where.Line(lost.Line), "%s.", lost.Message)
		}
	}
	d.Boundaries = doc.Boundaries
	versioned := strings.Contains(strings.ToLower(text[:min(len(text), 4096)]), "mime-version:") || d.Relay.WritesMIME
	for _, p := range doc.Parts {
		part := &Part{Part: p, At: at.In("part " + p.Number)}
		part.Line += skipped
		if p.Encoded {
			part.At, part.Line = part.At.In("decoded"), 1
		}
		d.checkPart(part, versioned)
		d.Parts = append(d.Parts, part)
	}
}

// checkPart notes why the part's reader would miss it, or get it wrong.
func (d *Document) checkPart(p *Part, versioned bool) {
	where := p.At.Line(p.Line)
	if guest := d.guest(p.Type); guest != nil {
		if p.Nested() {
			d.repair(where, guest.Part.Reader+" does not look inside a nested multipart, and would not find this "+guest.Part.Noun+". Move it to the top level.")
		}
		return
	}
	losesEncoding := d.Relay.WritesMIME && !p.Base64
	if !versioned {
		d.repair(where, "The document has no MIME-Version header, so cloud-init would run none of its parts. Add MIME-Version: 1.0 at the top.")
	} else if !p.Encoded || losesEncoding {
		d.checkCharacters(p)
	}
}

// In a part that is not encoded, cloud-init turns a character up to U+00FF into one byte, and then fails to write
// the part. Any later one becomes its \u escape (Python, Message.get_payload in Lib/email/message.py).
func (d *Document) checkCharacters(p *Part) {
	const fix = " Encode the part with Content-Transfer-Encoding: base64, or keep to ASCII."
	if d.guest(p.Type) != nil || blob.IsASCII(p.Body) {
		return
	}
	if strings.HasPrefix(p.Body, blob.BOM) || strings.ContainsFunc(p.Body, func(r rune) bool { return utf8.RuneSelf <= r && r <= unicode.MaxLatin1 }) {
		d.repair(p.At.Line(p.Line), "The part has characters outside ASCII, for which cloud-init would drop it."+fix)
		d.NeedsEncoding = !d.IsMIME
		return
	}
	number := p.Line
	for line := range strings.Lines(p.Body) {
		if code, _, _ := strings.Cut(" "+strings.TrimSpace(line), " #"); !blob.IsASCII(code) {
			d.repairs = append(d.repairs, problem.Problem{Code: problem.ExistingFlaw, Path: p.At.Line(number), Detail: `cloud-init writes each character outside ASCII here as an escape such as \u2014.` + fix})
			return
		}
		number++
	}
}
