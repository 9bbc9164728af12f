package atboot

import (
	"cmp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
)

const (
	nothing  = `^$.`
	dnsLabel = `[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?`
	octet    = `(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])`
	hextet   = `[0-9a-fA-F]{1,4}`
	ipv4     = `(` + octet + `\.){3}` + octet
	ipv6     = `(` + hextet + `:){7}` + hextet + `|(` + hextet + `:)+(:|(:` + hextet + `)+)`
	// notOwn is loopback, link-local, multicast and broadcast, and an address with "::" and too many groups.
	notOwn = `^(127\.|169\.254\.|2(2[4-9]|3[0-9])\.|(255\.){3}255|[fF]([eE][89abAB]|[fF][^:])[^:]:)|(:.*){9}|(:.*){8}[^:]`
)

// Rule is what the node requires of a command's output. A test holds each to the plan's verdicts on the same text.
type Rule struct {
	// What follows "is not" in the node's log.
	What string
	// Takes must match and Refuses, if set, must not. Both are POSIX patterns for bash.
	// An input of a target's may have no line break, quote, backslash, slash, bar or ampersand, since sed fills it in,
	// unless IsEscaped is true.
	Takes, Refuses string
	// IsLowered is true if the output is put in lower case first.
	IsLowered bool
	// IsEscaped is true if the input is a whole value in YAML, so that those characters can be written as escapes.
	IsEscaped bool
}

// The rules that several targets need.
var (
	DNSName    = Rule{What: "a DNS name", Takes: `^` + dnsLabel + `(\.` + dnsLabel + `)*$`, Refuses: `.{254}`, IsLowered: true}
	OwnAddress = Rule{What: "one IP address that other nodes can reach", Takes: `^(` + ipv4 + `|` + ipv6 + `)$`, Refuses: notOwn}
)

var (
	labelValue = Rule{What: "a label's value", Takes: `^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$`}
	loginRules = map[string]Rule{
		"username": {What: "a user's name without a colon", Takes: `.`, Refuses: `:`},
		"password": {What: "a password", Takes: `.`},
	}
)

// file is what the node runs: the input and its rule as comments, and then the command.
func (p path) file(command string) string {
	header := []string{p.String(), p.rule.What, p.rule.Takes, cmp.Or(p.rule.Refuses, nothing)}
	command = strings.TrimSpace(blob.Clean(command))
	if p.rule.IsLowered {
		command = "{\n" + command + "\n} | tr A-Z a-z"
	}
	if p.rule.IsEscaped {
		command = "{\n" + command + "\n} | " + escapeForYAML
	}
	return "# " + strings.Join(header, "\n# ") + "\n" + command + "\n"
}

// escapeForYAML doubles each backslash, for the sed that fills the value in.
const escapeForYAML = `sed 's/\\/\\\\x5c/g;s/"/\\\\x22/g;s/&/\\\\x26/g;s,/,\\\\x2f,g;s/|/\\\\x7c/g'`
