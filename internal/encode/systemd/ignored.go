package systemd

import (
	"regexp"
	"slices"
	"strings"
)

// These are the keys that drop-ins commonly have, by the only section that takes them
// (systemd, src/core/load-fragment-gperf.gperf.in).
var (
	serviceKey = regexp.MustCompile(`^(Environment(File)?|Exec(Start|Stop)(Pre|Post)?|Limit[A-Z]+|Restart(Sec)?)$`)
	unitKey    = regexp.MustCompile(`^(After|Before|BindsTo|PartOf|Requires|Wants)$`)
)

// Ignored lists the lines of a service's unit file that systemd skips for their form or their section.
func (u Unit) Ignored() []Line {
	return slices.DeleteFunc(slices.Clone(u.lines), func(line Line) bool { return line.WhyIgnored() == "" })
}

// WhyIgnored says why systemd skips a line of a service's unit file, or is empty. It quotes nothing that may be a secret.
func (l Line) WhyIgnored() string {
	switch {
	case strings.HasPrefix(l.Section, "X-"):
		return "" // such a section is meant for other programs
	case l.Key == "":
		return "a line is not Key=value. A line goes on in the next only if a backslash is its very last character"
	case l.Section == "":
		return "a line comes before the first section. Put a header such as [Service] above it"
	case !slices.Contains([]string{"Unit", Service, "Install"}, l.Section):
		return "a section is none of [Unit], [Service] and [Install]. Write its name exactly so"
	case serviceKey.MatchString(l.Key) && l.Section != Service:
		return l.Key + " is in [" + l.Section + "]. Move it to [Service]"
	case unitKey.MatchString(l.Key) && l.Section != "Unit":
		return l.Key + " is in [" + l.Section + "]. Move it to [Unit]"
	}
	return ""
}
