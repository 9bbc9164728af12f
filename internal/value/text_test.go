package value_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestWithoutCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"https://u:SECRET@a.test:1/b":                "https://(sensitive)@a.test:1/b",
		"https://SECRET@a.test":                      "https://(sensitive)@a.test",
		"https://u:SE@CRET@a.test":                   "https://(sensitive)@a.test",
		"https://a.test/b?token=SECRET":              "https://a.test/b?(sensitive)",
		"https://u:123/SECRET@a.test":                value.Mask,
		"https://u:123?SECRET@a.test":                value.Mask,
		"https://u:123#SECRET@a.test":                value.Mask,
		"https://u:SE CRET@a.test":                   value.Mask,
		"u:SECRET@a.test":                            value.Mask,
		"--url=https://u:SECRET@a.test":              value.Mask,
		"https://a.test/,https://u:SECRET@b.test":    value.Mask,
		"https://u:SECRET@a.test,https://u:b@b.test": value.Mask,
		"a=https://a.test,b=https://b.test":          "a=https://a.test,b=https://b.test",
		"unix:///run/a.sock":                         "unix:///run/a.sock",
		"a.test:5000/pause:3@sha256:00":              "a.test:5000/pause:3@sha256:00",
		"admin@a.test":                               "admin@a.test",
	} {
		if got := value.Str(text).WithoutCredentials().Text; got != want {
			t.Errorf("%s is shown as %s, not %s", text, got, want)
		}
	}
}

func TestProxyHost(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "",
		"p.test:3128":                 "p.test:3128",
		"HTTP://[::1]:3128/":          "HTTP://[::1]:3128/",
		"http://u:SE@CRET@p.test":     "http://(sensitive)@p.test",
		"u:SECRET@p.test:3128":        "(sensitive)@p.test:3128",
		"http://u:SECRET":             value.Mask,
		"http://u:1/SECRET@p.test":    value.Mask,
		"http://u:SECRET\n@p.test":    value.Mask,
		"http://p.test/SECRET":        value.Mask,
		"http://p.test?SECRET":        value.Mask,
		"u:SECRET://more@p.test:3128": value.Mask,
	} {
		if got := value.Str(text).ProxyHost().Text; got != want {
			t.Errorf("%q is shown as %s, not %s", text, got, want)
		}
	}
}
