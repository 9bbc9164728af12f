package bottlerocket

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed settings.tsv
var table string

var settingsShape = sync.OnceValue(func() *shape.Shape { return shape.Parse(table) })

const stopsBoot = "Bottlerocket would stop booting, with no way in but the console"

// release is a Bottlerocket version. The zero release is one that the user did not give.
type release [3]int

var releasePattern = regexp.MustCompile(`^v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?(?:-\w+)?\??$`)

func parseRelease(text string) (r release, ok bool) {
	m := releasePattern.FindStringSubmatch(text)
	for i := 0; m != nil && i < len(r); i++ {
		r[i], _ = strconv.Atoi(m[i+1])
	}
	return r, m != nil
}

func (r release) before(text string) bool {
	other, _ := parseRelease(text)
	return r != release{} && slices.Compare(r[:], other[:]) < 0
}

const number = `\d+(\.\d+)?`

var (
	durationPattern = regexp.MustCompile(`^(` + number + `h)?(` + number + `m)?(` + number + `s)?(` + number + `ms)?$`)
	quantityPattern = regexp.MustCompile(`^[\d.]+(e\d+|[numk]|[KMGTPE]i?)?$`)
	percentPattern  = regexp.MustCompile(`^0*\d{1,2}(\.\d+)?%$`)
	digitsPattern   = regexp.MustCompile(`^[\d.]+(e\d+)?$`)
	identifier      = regexp.MustCompile(`^[A-Za-z0-9-]{1,76}$`)
	sysctlKey       = regexp.MustCompile(`^[\w-][\w./-]{0,127}$`)
)

func text(test func(string) bool) func(value.Value) bool {
	return func(v value.Value) bool { return v.Kind == value.String && test(v.Text) }
}

func matching(pattern string) func(value.Value) bool {
	return text(regexp.MustCompile(pattern).MatchString)
}

func within(v value.Value, low, high int64) bool {
	n, ok := v.Int64()
	return ok && low <= n && n <= high
}

func oneOrMore(test func(value.Value) bool) func(value.Value) bool {
	return func(v value.Value) bool {
		return test(v) || v.Kind == value.List && !slices.ContainsFunc(v.Items, func(item value.Value) bool { return !test(item) })
	}
}

type grammar struct {
	test func(value.Value) bool
	want string
}

var grammars = sync.OnceValue(func() map[string]grammar {
	isHost := matching(`^[a-z0-9][a-z0-9-]{0,62}(\.[a-z0-9-]{1,63})*\.?$`)
	isSize := matching(`(?i)^(unlimited|\d+(\.\d+)? ?([kmgt]i?)?b?)$`)
	return map[string]grammar{
		"base64": {text(func(s string) bool {
			_, err := base64.StdEncoding.DecodeString(s)
			return err == nil && !strings.ContainsAny(s, "\r\n")
		}), "base64 on one line"},
		"url": {oneOrMore(text(func(s string) bool {
			_, err := url.Parse(s)
			_, errBare := url.Parse("http://" + s)
			return (err == nil || errBare == nil) && s != "" && !strings.Contains(s, " ")
		})), "a URL"},
		"commands": {func(v value.Value) bool {
			return !slices.ContainsFunc(v.Items, func(argv value.Value) bool {
				words := argv.Texts()
				return len(words) == 0 || words[0] != "apiclient" || len(words) > 1 && words[1] == "exec"
			})
		}, `commands that start with "apiclient", other than its exec. Run anything else in a bootstrap container`},
		"hosts": {func(v value.Value) bool {
			return v.Kind == value.List && !slices.ContainsFunc(v.Items, func(pair value.Value) bool {
				return len(pair.Items) != 2 || !kubelet.IsIP(pair.Items[0].Text) || pair.Items[1].Kind != value.List || !oneOrMore(isHost)(pair.Items[1])
			})
		}, "pairs of an address and a list of host names"},
		"word":      {matching(`^\S+$`), "an image's name"},
		"size":      {func(v value.Value) bool { return within(v, -1, 1<<62) || isSize(v) }, `a number of bytes, or a size such as "8mib"`},
		"ip":        {oneOrMore(text(kubelet.IsIP)), "an IP address"},
		"ips":       {func(v value.Value) bool { return !v.IsEmpty() && oneOrMore(text(kubelet.IsIP))(v) }, "one or more IP addresses"},
		"hostname":  {oneOrMore(isHost), "a host name in lower case"},
		"domain":    {func(v value.Value) bool { return isHost(value.Str(strings.ToLower(v.Text))) && !kubelet.IsIP(v.Text) }, "a DNS name"},
		"duration":  {text(func(s string) bool { return s != "" && durationPattern.MatchString(s) }), "a duration from zero, with h, m, s and ms in that order"},
		"quantity":  {text(quantityPattern.MatchString), `a quantity from zero, such as "512Mi"`},
		"suffixed":  {text(func(s string) bool { return quantityPattern.MatchString(s) && !digitsPattern.MatchString(s) }), `a quantity with a suffix, such as "10Mi"`},
		"cpus":      {matching(`^[\d,-]*[,-][\d,-]*$`), `a list of CPUs with a comma or a dash; write one CPU as "0-0"`},
		"threshold": {text(func(s string) bool { return quantityPattern.MatchString(s) || percentPattern.MatchString(s) }), "a quantity, or a percentage under 100"},
		"percent":   {func(v value.Value) bool { return within(v.Convert(value.Number), 0, 100) }, "a whole number from 0 to 100"},
		"limit": {func(v value.Value) bool { return within(v, -1, 1<<63-1) || v.Text == "unlimited" || v.Text == "-1" },
			`a whole number from 0, -1 or "unlimited"`},
		"positive-or-none": {func(v value.Value) bool { return within(v, -1, 1<<31-1) && v.Text != "0" }, "a whole number from 1, or -1"},
		"taints":           {oneOrMore(matching(`^[^:]*:[^:]+$`)), `a list of "value:Effect", with the colon even if the value is empty`},
		"token":            {matching(`^[a-z0-9]{6}\.[a-z0-9]{16}$`), "a bootstrap token"},
		"version":          {matching(`^(latest|v?\d+\.\d+\.\d+)$`), `"latest" or a release such as "1.54.0"`},
	}
})

// checkValue judges a value by its row: the release that has the key, and its grammar.
func (b *builder) checkValue(s *shape.Shape, c value.Cursor) {
	since, rule := s.Cells[0], s.Cells[1]
	switch {
	case b.release.before(since):
		b.Problems.Add(problem.KeyVersion, c.At(), "This key came with Bottlerocket %s. On %d.%d.%d it is unknown, and %s.", strings.Replace(since, "?", " or later", 1), b.release[0], b.release[1], b.release[2], stopsBoot)
	case strings.HasSuffix(since, "?"):
		b.Problems.Add(problem.KeyUnchecked, c.At(), "This key came after Bottlerocket 1.54, and its first release is not known here. On an older one, %s.", stopsBoot)
	}
	g := grammars()[rule]
	var low, high int64
	if choices, isEnum := strings.CutPrefix(rule, "="); isEnum {
		list := strings.Split(choices, ",")
		g = grammar{oneOrMore(text(func(s string) bool { return slices.Contains(list, s) })), problem.OneOf(list...)}
	} else if _, err := fmt.Sscanf(strings.Replace(rule, "..", " ", 1), "%d %d", &low, &high); err == nil {
		g = grammar{func(v value.Value) bool { return within(v, low, high) }, fmt.Sprintf("a whole number from %d to %d", low, high)}
	}
	if g.test != nil && !c.HasUnknown() && !g.test(c.Value) {
		shown := c.Show()
		if len(s.Cells) > 2 {
			shown = "This value"
		}
		b.Problems.Add(problem.ValueInvalid, c.At(), "%s is refused by Bottlerocket, which takes %s.", shown, g.want)
	}
}

// named has the tables whose keys are identifiers, with the keys that each entry needs.
var named = map[string][]string{
	"bootstrap-commands": {"mode"}, "bootstrap-containers": {"mode"}, "host-containers": {"source", "enabled"}, "pki": {"data"},
	"kubernetes.static-pods": {"enabled"}, "kubernetes.credential-providers": {"enabled", "image-patterns"},
}

// checkKeys judges the keys that the user chooses.
func (b *builder) checkKeys(keys []string, at *problem.Path) {
	for n := 1; n < min(len(keys), 3); n++ {
		if _, isNamed := named[strings.Join(keys[:n], ".")]; isNamed && !identifier.MatchString(keys[n]) {
			b.Problems.Add(problem.ValueInvalid, at, "The name %q must be at most 76 letters, digits and '-', with no '_' or '.'. Otherwise %s.", problem.Clip(keys[n]), stopsBoot)
		}
	}
	if len(keys) == 3 && keys[1] == "sysctl" && (!sysctlKey.MatchString(keys[2]) || strings.Contains(keys[2], "..")) {
		b.Problems.Add(problem.ValueInvalid, at, "Bottlerocket takes only letters, digits and . / _ - in a sysctl's name, up to 128.")
	}
	if len("settings.")+len(toml.Dotted(keys)) > 255 {
		b.Problems.Add(problem.ValueInvalid, at, "With its tables this key is over 255 characters, and %s. Shorten it.", stopsBoot)
	}
}
