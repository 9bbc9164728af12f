// Package certs reads certificates as people give them, and writes them in one spelling.
package certs

import (
	"crypto/x509"
	"encoding/pem"
	"regexp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var (
	wholeBlock = regexp.MustCompile(`(?ms)^-----BEGIN [^\n]*-----$.*?^-----END [^\n]*-----$`)
	// blockStart finds what is left of a damaged one: a marker, or the base64 of DER.
	blockStart = regexp.MustCompile(`(?m)\p{Pd} *(BEGIN|END) [A-Z]|(BEGIN|END) CERTIFICATE|^MI[A-Za-z0-9+/]{50}`)
)

// Blocks reads PEM, or base64 of PEM, however it is wrapped or indented.
func Blocks(c value.Cursor, problems *problem.List) []*pem.Block {
	text := c.Text
	if len(text) > blob.MaxSize {
		problems.AddSyntax(c.Path, blob.TooLarge())
		return nil
	}
	if decoded, ok := blob.FromBase64(text); ok {
		text = decoded
	}
	var clean strings.Builder
	for line := range strings.Lines(blob.Clean(text)) {
		line = strings.TrimSpace(strings.TrimPrefix(line, blob.BOM))
		if line != "" {
			clean.WriteString(line + "\n")
		}
	}
	var blocks []*pem.Block
	for block, rest := pem.Decode([]byte(clean.String())); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	switch {
	case strings.Contains(text, `-----\n`):
		problems.Add(problem.Certificate, c.At(), `The PEM has the two characters \n in place of its line breaks.`)
	case len(blocks) < strings.Count(text, "-----BEGIN"), len(blocks) > 0 && hasRemains(clean.String(), blocks):
		problems.Add(problem.Certificate, c.At(), "A PEM block is cut short or damaged. Each needs its BEGIN and END lines, on lines of their own.")
	case len(blocks) == 0 && strings.Contains(text, "\x00"):
		problems.Add(problem.Certificate, c.At(), "This is UTF-16 or DER. Save it as PEM in UTF-8.")
	case len(blocks) == 0:
		problems.Add(problem.Certificate, c.At(), "This is neither PEM, which starts with -----BEGIN, nor base64 of PEM. Give the file's content, not its path.")
	default:
		return blocks
	}
	return nil
}

// hasRemains looks between the whole blocks, unless the text is just one of them.
func hasRemains(text string, blocks []*pem.Block) bool {
	return text != string(pem.EncodeToMemory(blocks[0])) && blockStart.MatchString(wholeBlock.ReplaceAllString(text, ""))
}

// Parse reads a bundle. It returns nil if the value is unknown or wrong.
func Parse(c value.Cursor, problems *problem.List) []*x509.Certificate {
	if !c.IsKnown() {
		return nil
	}
	var bundle []*x509.Certificate
	for _, block := range Blocks(c, problems) {
		cert, err := x509.ParseCertificate(block.Bytes)
		if block.Type != "CERTIFICATE" {
			problems.Add(problem.Certificate, c.At(), "This holds a %s, and must hold only certificates.", problem.Clip(block.Type))
			return nil
		} else if err != nil {
			problems.Add(problem.Certificate, c.At(), "The certificate cannot be parsed: %v.", err)
			return nil
		}
		bundle = append(bundle, cert)
	}
	return bundle
}

// PEM writes certificates in the one spelling that the provider renders.
func PEM(bundle ...*x509.Certificate) string {
	var b strings.Builder
	for _, cert := range bundle {
		b.Write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw}))
	}
	return b.String()
}

// Clean returns a bundle in that spelling, or as given if it is not one.
func Clean(c value.Cursor, problems *problem.List) value.Value {
	if bundle := Parse(c, problems); bundle != nil {
		return value.Str(PEM(bundle...))
	}
	return c.Value
}

// SampleCA is a certificate whose key was thrown away.
const SampleCA = `-----BEGIN CERTIFICATE-----
MIIBODCB66ADAgECAhQVGQoegcG2nIv1omrH6Gokq7YejTAFBgMrZXAwETEPMA0G
A1UEAwwGc2FtcGxlMCAXDTI2MTIyNTA0NDk1NFoYDzIxMjYxMjAxMDQ0OTU0WjAR
MQ8wDQYDVQQDDAZzYW1wbGUwKjAFBgMrZXADIQDtzUqGRCQrUTQPP5dndLN6mu85
pYGEFewqlDbF0lijkqNTMFEwHQYDVR0OBBYEFM9CO8HrmDAdKnArGKmjg4M+0V1r
MB8GA1UdIwQYMBaAFM9CO8HrmDAdKnArGKmjg4M+0V1rMA8GA1UdEwEB/wQFMAMB
Af8wBQYDK2VwA0EAjbSyBhlauHUz8BT6CmOMr9/fDRs85qPpRLyZAgvDQcH/ZFkf
xVHoncHc8MdfalMJIQ0P76/4vANM3X3ce23CDA==
-----END CERTIFICATE-----
`
