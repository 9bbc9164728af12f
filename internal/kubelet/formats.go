package kubelet

import (
	"crypto/tls"
	"math"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// The rules in this file judge the form of a text.

// IsIP reports whether text is one IP address.
func IsIP(text string) bool {
	a, err := netip.ParseAddr(text)
	return err == nil && a.Zone() == ""
}

func isIP(c *checker, it item) {
	if !IsIP(it.Text) {
		c.bad(it, "is not an IP address. The kubelet would start, and then not use it.")
	}
}

func isCIDRs(c *checker, it item) {
	for text := range strings.SplitSeq(it.Text, ",") {
		if _, err := netip.ParsePrefix(text); err != nil && it.Text != "" {
			c.bad(it, "is not a range such as 10.244.0.0/24.")
		}
	}
}

func isDomain(c *checker, it item) {
	if it.Text != "" && len(content.IsDNS1123Subdomain(strings.ToLower(strings.TrimSuffix(it.Text, ".")))) > 0 {
		c.bad(it, "is not a DNS name, so pods would get a broken search path.")
	}
}

func isURL(c *checker, it item) {
	u, err := url.Parse(it.Text)
	valid := err == nil && u.Host != "" && slices.Contains([]string{"http", "https"}, u.Scheme)
	if it.Text != "" && !valid {
		c.bad(it, "is not an http or https URL.")
	}
}

func isPath(c *checker, it item) {
	if it.Text != "" && !c.Profile.Windows && !path.IsAbs(it.Text) {
		c.report(problem.Doubt{Code: problem.KubeletTrap}, it, "%s is relative, so it depends on where the target keeps the kubelet's files. Give an absolute path.", it)
	}
}

func isLogDir(c *checker, it item) {
	if !path.IsAbs(it.Text) || path.Clean(it.Text) != it.Text || !blob.IsASCII(it.Text) {
		c.bad(it, "is not an absolute ASCII path without a trailing slash, '.' or '..'.")
	}
}

func isSocket(c *checker, it item) {
	optional := it.Text == "" && it.field == ImageServiceEndpoint
	if !optional && !c.Profile.Windows && !path.IsAbs(strings.TrimPrefix(it.Text, "unix://")) {
		c.bad(it, "is not a socket such as unix:///run/containerd/containerd.sock.")
	}
}

func isCPUSet(c *checker, it item) {
	if _, ok := parseCPUs(it.Text); !ok {
		c.bad(it, `is not a list of CPUs such as "0-1,4".`)
	}
}

func isVModule(c *checker, it item) {
	pattern := it.Get("filePattern")
	level, _ := it.Get("verbosity").Int64()
	badPattern := !pattern.IsUnknown() && (pattern.Text == "" || strings.ContainsAny(pattern.Text, "=,"))
	if badPattern || level > math.MaxInt32 {
		c.bad(it, "needs a file pattern without '=' or ',', and a verbosity that fits 31 bits.")
	}
}

func isTracingEndpoint(c *checker, it item) {
	endpoint := it.Text
	if !strings.Contains(endpoint, "//") {
		endpoint = "dns://" + endpoint
	}
	if u, err := url.Parse(endpoint); err != nil || !slices.Contains([]string{"dns", "unix", "unix-abstract"}, u.Scheme) {
		c.bad(it, "is not a gRPC target. Write host:port, without http:// or https://.")
	}
}

func isImagePattern(c *checker, it item) {
	name, wild := strings.CutSuffix(it.Text, "/*")
	hasTag := !wild && strings.Contains(path.Base(name), ":")
	if name == "" || strings.ContainsAny(name, "* \t@") || hasTag {
		c.bad(it, "is not an image name without tag or digest, or a prefix that ends in /*.")
	}
}

func isCipher(c *checker, it item) {
	if !slices.Contains(ciphers, it.Text) {
		c.badChoice(it, ciphers, "one of Go's cipher suite names, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256")
	}
}

// curves are the key exchanges of Go 1.26, which builds the kubelets that have this field (component-base, cli/flag, TLSCurvePreferences).
var curves = []int64{23, 24, 25, 29, 4587, 4588, 4589}

func checkCurves(c *checker, it item) {
	var seen []int64
	for _, v := range it.Items {
		id, isNumber := v.Int64()
		if !isNumber {
			continue
		}
		mayBeNew := c.Version.IsNewer() && 0 < id && id <= math.MaxUint16
		switch {
		case slices.Contains(seen, id):
			c.bad(it, "has %d twice.", id)
		case !slices.Contains(curves, id) && !mayBeNew:
			c.bad(it, "has %d, and the kubelet takes only the curves %v.", id, curves)
		default:
			seen = append(seen, id)
		}
	}
}

func isLogSize(c *checker, it item) {
	q, ok := ParseQuantity(it.Text)
	if _, whole := q.AsInt64(); !ok {
		c.bad(it, notQuantityFormat)
	} else if !whole {
		c.bad(it, `is refused: the kubelet needs a whole number before the unit, such as "1536Mi", and m means thousandths of a byte.`)
	}
}

var ciphers = func() []string {
	names := []string{"TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305"}
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		names = append(names, suite.Name)
	}
	return names
}()
