package value

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// JSON writes v on one line, in ASCII, with sorted keys. Unknown values are written as null.
func (v Value) JSON() string {
	var b strings.Builder
	v.writeJSON(&b)
	return b.String()
}

func (v Value) writeJSON(b *strings.Builder) {
	switch v.Kind {
	case Null, Unknown:
		b.WriteString("null")
	case Bool, Number:
		b.WriteString(v.Text)
	case String:
		writeString(b, v.Text)
	case List:
		b.WriteByte('[')
		for i, item := range v.Items {
			if i > 0 {
				b.WriteByte(',')
			}
			item.writeJSON(b)
		}
		b.WriteByte(']')
	case Map:
		b.WriteByte('{')
		for i, k := range v.Keys() {
			if i > 0 {
				b.WriteByte(',')
			}
			writeString(b, k)
			b.WriteByte(':')
			v.Fields[k].writeJSON(b)
		}
		b.WriteByte('}')
	}
}

func writeString(b *strings.Builder, s string) {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		b.WriteString(`"` + s + `"`)
		return
	}
	var quoted strings.Builder
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	for _, r := range strings.TrimSuffix(quoted.String(), "\n") {
		if r < utf8.RuneSelf-1 {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			fmt.Fprintf(b, `\u%04x`, unit)
		}
	}
}

// Show writes v for a message: short, and without the credentials that URLs can hold.
func (v Value) Show() string { return problem.Clip(v.WithoutCredentials().JSON()) }

// Mask replaces a secret in previews and messages.
const Mask = problem.Mask

// WithoutCredentials masks the user, password and query of each string in v that is a URL. A string that may
// have those and does not parse as one URL is masked whole.
func (v Value) WithoutCredentials() Value { return v.MapStrings(problem.MaskURL) }

// ProxyHost keeps the scheme and the host of a proxy's URL, and nothing of a text that does not end in a host.
func (v Value) ProxyHost() Value {
	if v.Kind == String && v.Text == "" {
		return v
	}
	// A proxy may be given without a scheme, and url.Parse finds a host only after two slashes.
	scheme, rest := "", v.Text
	if before, after, found := strings.Cut(v.Text, "://"); found {
		scheme, rest = before+"://", after
	}
	u, ok := problem.ParseURL("//" + rest)
	if !ok || !slices.Contains(proxySchemes, strings.ToLower(scheme)) {
		return Str(Mask)
	}
	if endsInHost := u.Path == "" || u.Path == "/"; !endsInHost || strings.ContainsAny(rest, "?#") {
		return Str(Mask)
	}
	return Str(scheme + problem.MaskedHost(u) + u.Path)
}

var proxySchemes = []string{"", "http://", "https://", "socks5://", "socks5h://"}

// MapStrings returns a copy of v with f applied to each string.
func (v Value) MapStrings(f func(string) string) Value {
	switch v.Kind {
	case String:
		v.Text = f(v.Text)
	case List:
		items := make([]Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.MapStrings(f)
		}
		v.Items = items
	case Map:
		fields := make(Fields, len(v.Fields))
		for k, field := range v.Fields {
			fields[k] = field.MapStrings(f)
		}
		v.Fields = fields
	default:
		return v
	}
	return v
}
