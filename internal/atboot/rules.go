package atboot

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
)

// rule is what the node requires of a command's output, as POSIX patterns for bash. A test holds each to the plan's verdicts.
type rule struct{ what, takes, refuses string }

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

var rules = map[string]rule{
	labels:              {"a label's value", `^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$`, nothing},
	"username":          {"a user's name without a colon", `.`, `:`},
	"password":          {"a password", `.`, nothing},
	"token":             {"a bootstrap token", `^[a-z0-9]{6}\.[a-z0-9]{16}$`, nothing},
	"certificate_key":   {"64 hexadecimal digits", `^[0-9a-fA-F]{64}$`, nothing},
	"node_name":         {"a DNS name", `^` + dnsLabel + `(\.` + dnsLabel + `)*$`, `.{254}`},
	"advertise_address": {"one IP address that other nodes can reach", `^(` + ipv4 + `|` + ipv6 + `)$`, notOwn},
}

// file is what the node runs: the input and its rule as comments, and then the command.
func (in input) file(command string) string {
	r := rules[in.name]
	if in.block == labels {
		r = rules[labels]
	}
	return "# " + strings.Join([]string{in.String(), r.what, r.takes, r.refuses}, "\n# ") + "\n" + strings.TrimSpace(blob.Clean(command)) + "\n"
}
