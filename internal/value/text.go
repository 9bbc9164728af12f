package value

import (
	"encoding/json"
	"fmt"
	"regexp"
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
const Mask = "(sensitive)"

var (
	userinfo = regexp.MustCompile(`(?s)(://)(?:[^\s/]*:.*|\S*)@|^[^\s/@]*:[^\s/].*@`)
	query    = regexp.MustCompile(`(://[^\s?]*\?)\S+`)
)

// WithoutCredentials masks the user, password and query of every URL in v.
func (v Value) WithoutCredentials() Value {
	return v.MapStrings(func(s string) string {
		if strings.Contains(s, "@") && !strings.Contains(s, "@sha256:") || strings.Contains(s, "://") {
			return query.ReplaceAllString(userinfo.ReplaceAllString(s, "${1}"+Mask+"@"), "${1}"+Mask)
		}
		return s
	})
}

var (
	proxyScheme = regexp.MustCompile(`^(?i)(https?|socks5h?)://`)
	proxyHost   = regexp.MustCompile(`^([\w.-]+|\[[[:xdigit:]:.]+\])(:\d+)?/?$`)
)

// ProxyHost keeps the scheme and the host of a proxy's URL, and nothing of a text that does not end in a host.
func (v Value) ProxyHost() Value {
	scheme := proxyScheme.FindString(v.Text)
	at := strings.LastIndexByte(v.Text, '@')
	switch host := v.Text[max(len(scheme), at+1):]; {
	case v.Kind == String && v.Text == "":
		return v
	case !proxyHost.MatchString(host):
		return Str(Mask)
	case at >= 0:
		return Str(scheme + Mask + "@" + host)
	}
	return v
}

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
