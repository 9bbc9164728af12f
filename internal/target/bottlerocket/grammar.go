package bottlerocket

import (
	"encoding/asn1"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// grammar is one of the model's types of value.
type grammar struct {
	test func(value.Value) bool
	want string
}

const number = `\d+(\.\d+)?`

var (
	isDuration      = matcher(`^(` + number + `h)?(` + number + `m)?(` + number + `s)?(` + number + `ms)?$`)
	isQuantity      = matcher(`^[\d.]+(e\d+|[numk]|[KMGTPE]i?)?$`)
	isPercentage    = matcher(`^0*\d{1,2}(\.\d+)?%$`)
	isDigits        = matcher(`^[\d.]+(e\d+)?$`)
	isLowerCaseName = matcher(`^[a-z0-9][a-z0-9-]{0,62}(\.[a-z0-9][a-z0-9-]{0,62})*$`)
	isDomainName    = matcher(`(?i)^[a-z0-9][a-z0-9-]{0,62}(\.[a-z0-9-]{1,63})*\.?$`)
)

// grammars are named by settings.tsv (bottlerocket-settings-sdk, modeled-types/src: shared.rs, kubernetes.rs and
// hugepages.rs; settings-extensions/measurement; and deserialize_limit for a limit).
var grammars = sync.OnceValue(func() map[string]grammar {
	isSize := matching(`(?i)^(unlimited|\d+(\.\d+)? ?([kmgt]i?)?b?)$`)
	return map[string]grammar{
		"base64":           {isBase64, "base64 on one line"},
		"boot":             {oneOrMore(text(isBootValue)), "printable ASCII, with only one kind of quote"},
		"certificates":     {base64Of(isBundle), "PEM certificates and nothing else, in base64 once and on one line"},
		"commands":         {each(isAPICommand), `commands that start with "apiclient", other than its exec. Run anything else in a bootstrap container`},
		"cpus":             {matching(`^[\d,-]*[,-][\d,-]*$`), `a list of CPUs with a comma or a dash; write one CPU as "0-0"`},
		"domain":           {text(func(s string) bool { return isDomainName(s) && !kubelet.IsIP(s) }), "a DNS name"},
		"duration":         {text(func(s string) bool { return s != "" && isDuration(s) }), "a duration from zero, with h, m, s and ms in that order"},
		"exclusions":       {each(text(isExclusion)), "names of settings with no wildcard, other than all of them and measurement itself"},
		"hostname":         {oneOrMore(text(isHostname)), "a host name in lower case, with no dot at its end"},
		"hosts":            {each(isHostsPair), "pairs of an address and a list of host names"},
		"ip":               {oneOrMore(text(kubelet.IsIP)), "an IP address"},
		"ips":              {func(v value.Value) bool { return !v.IsEmpty() && oneOrMore(text(kubelet.IsIP))(v) }, "one or more IP addresses"},
		"json":             {base64Of(json.Valid), "JSON in base64 on one line"},
		"limit":            {func(v value.Value) bool { return within(v, -1, 1<<63-1) || v.Text == "unlimited" }, `a whole number from -1 without quotes, or "unlimited"`},
		"line":             {oneOrMore(text(isLine)), "one line, with no line break at its end"},
		"mig":              {matching(`^([12347]|\dg\.\d+gb)$`), `"1", "2", "3", "4", "7" or a profile such as "1g.5gb"`},
		"pages":            {matching(`^(\d+|\d+:\d+(,\d+:\d+)*)$`), `a number of pages, or one for each NUMA node as in "0:128,1:256"`},
		"percent":          {func(v value.Value) bool { return within(v.Convert(value.Number), 0, 100) }, "a whole number from 0 to 100"},
		"positive-or-none": {func(v value.Value) bool { return within(v, -1, 1<<31-1) && v.Text != "0" }, "a whole number from 1, or -1"},
		"quantity":         {text(isQuantity), `a quantity from zero, such as "512Mi"`},
		"size":             {func(v value.Value) bool { return within(v, -1, 1<<62) || isSize(v) }, `a number of bytes, or a size such as "8mib"`},
		"suffixed":         {text(func(s string) bool { return isQuantity(s) && !isDigits(s) }), `a quantity with a suffix, such as "10Mi"`},
		"taints":           {oneOrMore(matching(`^[^:]*:[^:]+$`)), `a list of "value:Effect", with the colon even if the value is empty`},
		"threshold":        {text(func(s string) bool { return isQuantity(s) || isPercentage(s) }), "a quantity, or a percentage under 100"},
		"token":            {matching(`^[a-z0-9]{6}\.[a-z0-9]{16}$`), "a bootstrap token"},
		"url":              {oneOrMore(text(isURL)), "a URL"},
		"version":          {matching(`^(latest|v?(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}([-+][0-9A-Za-z.+-]+)?)$`), `"latest" or a release such as "1.54.0"`},
		"word":             {matching(`^[!-~]+$`), "an image's name"},
	}
})

// grammarOf reads a cell of the table: a grammar's name, "=" and choices, or a range.
func grammarOf(cell string) grammar {
	choices, isEnum := strings.CutPrefix(cell, "=")
	if isEnum {
		list := strings.Split(choices, ",")
		return grammar{oneOrMore(text(func(s string) bool { return slices.Contains(list, s) })), problem.OneOf(list...)}
	}
	from, to, isRange := strings.Cut(cell, "..")
	if isRange {
		low, _ := strconv.ParseInt(from, 10, 64)
		high, _ := strconv.ParseInt(to, 10, 64)
		return grammar{func(v value.Value) bool { return within(v, low, high) }, "a whole number from " + from + " to " + to}
	}
	return grammars()[cell]
}

func text(test func(string) bool) func(value.Value) bool {
	return func(v value.Value) bool { return v.Kind == value.String && test(v.Text) }
}

func matching(pattern string) func(value.Value) bool { return text(matcher(pattern)) }

// matcher compiles a pattern at its first use. Counted repeats take milliseconds, and the CLI starts the provider three times in a plan.
func matcher(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(s string) bool { return compiled().MatchString(s) }
}

func within(v value.Value, low, high int64) bool {
	n, ok := v.Int64()
	return ok && low <= n && n <= high
}

func each(test func(value.Value) bool) func(value.Value) bool {
	return func(v value.Value) bool {
		return v.Kind == value.List && !slices.ContainsFunc(v.Items, func(item value.Value) bool { return !test(item) })
	}
}

func oneOrMore(test func(value.Value) bool) func(value.Value) bool {
	return func(v value.Value) bool { return test(v) || each(test)(v) }
}

// base64Of tests the decoded bytes. Unlike Go's decoder, Bottlerocket's refuses line breaks.
func base64Of(test func([]byte) bool) func(value.Value) bool {
	return text(func(s string) bool {
		decoded, err := base64.StdEncoding.Strict().DecodeString(s)
		return err == nil && !strings.ContainsAny(s, "\r\n") && test(decoded)
	})
}

var isBase64 = base64Of(func([]byte) bool { return true })

// isBundle takes an empty bundle, which removes one. It reads only a certificate's outer structure,
// because crypto/x509 refuses some that Bottlerocket's parser takes.
func isBundle(data []byte) bool {
	count := 0
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		var certificate struct {
			Content, Algorithm asn1.RawValue
			Signature          asn1.BitString
		}
		_, err := asn1.Unmarshal(block.Bytes, &certificate)
		if err != nil {
			return false
		}
		count++
	}
	begun := strings.Count("\n"+string(data), "\n-----BEGIN ")
	return len(data) == 0 || (count > 0 && count == begun)
}

func isLine(s string) bool { return !strings.ContainsAny(s, "\n\r\v\f\u0085\u2028\u2029") }

func isHostname(s string) bool { return len(s) <= 253 && isLowerCaseName(s) }

// The kernel's boot config has no way to escape a quote.
func isBootValue(s string) bool {
	hasBothQuotes := strings.Contains(s, `"`) && strings.Contains(s, "'")
	return !hasBothQuotes && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}

func isURL(s string) bool {
	_, err := url.Parse(s)
	_, errBare := url.Parse("http://" + s)
	parses := err == nil || errBare == nil
	return parses && s != "" && !strings.Contains(s, " ")
}

func isAPICommand(argv value.Value) bool {
	words := argv.Texts()
	return at(words, "apiclient") && !at(words, "apiclient", "exec")
}

func isHostsPair(pair value.Value) bool {
	return len(pair.Items) == 2 && kubelet.IsIP(pair.Items[0].Text) && each(text(isHostname))(pair.Items[1])
}

func isExclusion(s string) bool {
	key := strings.TrimPrefix(strings.TrimSpace(s), "settings.")
	first, _, _ := strings.Cut(key, ".")
	isAll := key == "" || key == "settings"
	return !isAll && first != "measurement" && !strings.Contains(key, "*")
}
