package problem

import (
	"net/url"
	"strings"
)

// Mask replaces a secret in previews and messages.
const Mask = "(sensitive)"

// MaskURL masks the user, password and query of a URL. A text that may have those and does not parse as one URL is masked whole.
func MaskURL(text string) string {
	if !mayHoldCredentials(text) {
		return text
	}
	u, ok := ParseURL(text)
	if !ok || u.Scheme == "" {
		return Mask
	}
	shown := u.Scheme + "://" + MaskedHost(u) + u.EscapedPath()
	if u.RawQuery != "" || u.Fragment != "" {
		shown += "?" + Mask
	}
	return shown
}

// mayHoldCredentials reports whether a text has the signs that a login or a query needs.
func mayHoldCredentials(text string) bool {
	if strings.Contains(text, "://") {
		return strings.ContainsAny(text, "@?")
	}
	at := strings.LastIndexByte(text, '@')
	isImageDigest := strings.Count(text, "@") == 1 && strings.Contains(text, "@sha256:")
	return at >= 0 && strings.Contains(text[:at], ":") && !isImageDigest
}

// ParseURL refuses a URL with an @ after its host. A password with a bare /, ? or # in it gives that, and its
// start is then taken for the host.
func ParseURL(text string) (u *url.URL, ok bool) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil, false
	}
	return u, true
}

// MaskedHost is the host of a URL, with a sign of any login.
func MaskedHost(u *url.URL) string {
	if u.User != nil {
		return Mask + "@" + u.Host
	}
	return u.Host
}
