package node

import (
	"crypto/x509"
	"encoding/pem"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Cluster is the domain of the cluster details. Its keys are the names of the cluster block.
const Cluster = "cluster"

// CA is the key of the certificate authority, whose value is base64 of clean PEM.
const CA = "certificate_authority"

// PEMBlocks reads PEM, or base64 of PEM, however it is wrapped or indented.
func PEMBlocks(c value.Cursor, problems *problem.List) []*pem.Block {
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
	case len(blocks) < strings.Count(text, "-----BEGIN"):
		problems.Add(problem.Certificate, c.At(), "A PEM block is cut short or damaged. Each needs its BEGIN and END lines, on lines of their own.")
	case len(blocks) == 0:
		problems.Add(problem.Certificate, c.At(), "This is neither PEM, which starts with -----BEGIN, nor base64 of PEM. Give the file's content, not its path.")
	default:
		return blocks
	}
	return nil
}

// Certificates parses a bundle. It returns nil if the value is unknown or wrong.
func Certificates(c value.Cursor, problems *problem.List) []*x509.Certificate {
	if !c.IsKnown() {
		return nil
	}
	var certs []*x509.Certificate
	for _, block := range PEMBlocks(c, problems) {
		cert, err := x509.ParseCertificate(block.Bytes)
		if block.Type != "CERTIFICATE" {
			problems.Add(problem.Certificate, c.At(), "This holds a %s, and must hold only certificates.", problem.Clip(block.Type))
			return nil
		} else if err != nil {
			problems.Add(problem.Certificate, c.At(), "The certificate cannot be parsed: %v.", err)
			return nil
		}
		certs = append(certs, cert)
	}
	return certs
}

// PEM writes certificates in the one spelling that the provider renders.
func PEM(certs ...*x509.Certificate) string {
	var b strings.Builder
	for _, cert := range certs {
		b.Write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw}))
	}
	return b.String()
}

// CleanPEM returns a bundle in that spelling, or as given if it is not one.
func CleanPEM(c value.Cursor, problems *problem.List) value.Value {
	if certs := Certificates(c, problems); certs != nil {
		return value.Str(PEM(certs...))
	}
	return c.Value
}

// ReadCluster reads the cluster block.
func (n *Node) ReadCluster() {
	block := n.Config.Attr(Cluster)
	if block.IsUnknown() {
		n.Set.Open(Cluster)
	}
	for name, c := range block.Attrs() {
		n.AddCluster(name, c, setting.Input)
	}
}

// AddCluster adds one of the cluster details. An existing CA must be base64.
func (n *Node) AddCluster(name string, c value.Cursor, rank setting.Rank) {
	e := setting.Entry{Key: setting.Key{Cluster, name}, Value: c.Value, At: c.At(), Name: problem.At(Cluster, name), Rank: rank, Show: setting.Plain}
	switch {
	case name == "endpoint":
		e.Same = func(a, b value.Value) bool { return plainEndpoint(a.Text) == plainEndpoint(b.Text) }
	case name == CA && c.IsKnown():
		_, isBase64 := blob.FromBase64(c.Text)
		if rank == setting.Existing && !isBase64 {
			n.Problems.Add(problem.Certificate, c.At(), "The node needs base64 of the PEM here.")
		} else if certs := Certificates(c, n.Problems); certs != nil {
			e.Value = value.Str(blob.Base64(PEM(certs...)))
		} else if !isBase64 {
			e.Value = value.Str(blob.Base64(c.Text))
		}
		e.Show = setting.Digest
	}
	n.Set.Add(e)
}

func plainEndpoint(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "/"), ":443")
}

// Ranges parses one range, or one of each family with a comma between them.
func Ranges(text string) ([]netip.Prefix, bool) {
	var ranges []netip.Prefix
	for item := range strings.SplitSeq(text, ",") {
		p, err := netip.ParsePrefix(item)
		if err != nil || len(ranges) == 2 || len(ranges) == 1 && ranges[0].Addr().Is4() == p.Addr().Is4() {
			return nil, false
		}
		ranges = append(ranges, p)
	}
	return ranges, true
}

func (n *Node) checkCluster() {
	var seen []netip.Prefix
	for _, name := range []string{"service_cidr", "pod_cidr"} {
		e := n.Set.Get(Cluster, name)
		if e == nil || !e.Value.IsKnown() {
			continue
		}
		ranges, ok := Ranges(e.Value.Text)
		if !ok {
			e.Report(n.Problems, problem.ValueInvalid, "%s is not a range such as 172.20.0.0/16.", e.Text())
		}
		for _, p := range ranges {
			if p != p.Masked() {
				e.Report(n.Problems, problem.ValueInvalid, "%s does not start at the first address of its range, and the DNS address is worked out from that text. Write %s.", p, p.Masked())
			}
			for _, other := range seen {
				if p.Overlaps(other) {
					e.Report(n.Problems, problem.NetworkOverlap, "The pod range %s overlaps the service range %s.", p, other)
				}
			}
		}
		seen = ranges
	}
}

var eksName = regexp.MustCompile(`^[0-9A-Za-z][\w-]{0,99}$`)

// CheckEKSCluster checks the details of an EKS cluster, and that a node which starts itself has those in needed.
func (n *Node) CheckEKSCluster(needed ...string) {
	var missing []string
	for _, name := range needed {
		if n.Set.Value(Cluster, name).IsNull() {
			missing = append(missing, name)
		}
	}
	if missing != nil && n.Mode == Self {
		n.Problems.Add(problem.ValueMissing, problem.At(Cluster), "With bootstrapped_by = %q the node needs these to join: %s. Set them in the cluster block, or name the party that adds them in bootstrapped_by.", n.Mode, strings.Join(missing, ", "))
	}
	for _, e := range n.Set.Under(Cluster) {
		switch text := e.Value.Text; {
		case !e.Value.IsKnown():
		case e.Leaf() == "name" && !eksName.MatchString(text):
			e.Report(n.Problems, problem.ValueInvalid, "%s is not an EKS cluster's name: at most 100 letters, digits, '-' and '_', starting with a letter or digit. Give the name, not the ARN.", e.Text())
		case e.Leaf() == "endpoint" && !isHTTPS(text):
			e.Report(n.Problems, problem.ValueInvalid, "%s is not a URL that starts with https://.", e.Text())
		case e.Leaf() == "service_cidr" && strings.Contains(text, ","):
			e.Report(n.Problems, problem.ValueInvalid, "An EKS cluster has one service range.")
		}
	}
}

var hostPattern = regexp.MustCompile(`^([A-Za-z0-9_]([A-Za-z0-9_.-]*[A-Za-z0-9.])?|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?$`)

// IsHost reports whether text is a host name or address, with or without a port.
func IsHost(text string) bool { return len(text) < 300 && hostPattern.MatchString(text) }

func isHTTPS(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Scheme == "https" && IsHost(u.Host) && !strings.ContainsAny(text, " \"'")
}

// DNSAddress is the cluster DNS address that EKS derives from a service range.
func DNSAddress(serviceCIDR string) (string, bool) {
	p, err := netip.ParsePrefix(serviceCIDR)
	if err != nil {
		return "", false
	}
	bytes := p.Masked().Addr().AsSlice()
	bytes[len(bytes)-1] = 10
	address, _ := netip.AddrFromSlice(bytes)
	return address.String(), true
}
