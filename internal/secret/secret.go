// Package secret tells text that has a key or a login from text that may be public.
package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// A name that ends in _FILE or the like says where a secret is.
	secretName = regexp.MustCompile(`(?i)(passw(or)?d|secret|token|credentials?|authorization|cookie|(api|access|secret|private)[_-]?key)$`)
	// assignment is a key and its value in YAML, JSON, TOML, INI or a shell's variables. A value that starts with $, {, < or /
	// is a reference or a path.
	assignment = regexp.MustCompile(`(?im)(?:password|secret|token|authorization|(?:api|access|secret|private)[_-]?key|client-key-data|(?:^|[^a-z])_?auth)["']?[ \t]*[:=][ \t]*["'\[]*([^\s"'$<{/:=\[][^\s"']*)`)
	netrc      = regexp.MustCompile(`(?m)\blogin\s+\S+\s+password\s+\S`)
	anyURL     = regexp.MustCompile(`[a-z][a-z0-9+]*://[^\s"'<>]+`)
)

// switches are values that say whether something is asked for, and are not that thing.
var switches = strings.Fields("true false yes no on off null none required optional 0 1")

// IsName reports whether the name of a variable or a header says that its value is a secret.
func IsName(name string) bool { return secretName.MatchString(name) }

// HasLogin reports whether a text has a URL with a password in it.
func HasLogin(text string) bool {
	if !strings.Contains(text, "@") {
		return false
	}
	return slices.ContainsFunc(anyURL.FindAllString(text, -1), func(found string) bool {
		u, err := url.Parse(found)
		if err != nil { // a password with characters that it may not have, or a reference to one
			return strings.Contains(found, "@") && !strings.Contains(found, "$")
		}
		password, _ := u.User.Password()
		return password != "" && !strings.HasPrefix(password, "$")
	})
}

// IsIn reports whether a file of any format has a private key or a login.
func IsIn(content string) bool {
	if strings.Contains(content, "PRIVATE KEY-----") || strings.Contains(content, "PRIVATE KEY BLOCK-----") || HasLogin(content) || netrc.MatchString(content) {
		return true
	}
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && assignsSecret(line) {
			return true
		}
	}
	return false
}

func assignsSecret(line string) bool {
	return slices.ContainsFunc(assignment.FindAllStringSubmatch(line, -1), func(m []string) bool {
		text := strings.ToLower(strings.TrimRight(m[1], ",;}"))
		return text != "" && !slices.Contains(switches, text)
	})
}
