package sysctl

import (
	"maps"
	"math"
	"math/big"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// A kernel that refuses a line goes on with the value that it had.
var (
	misspelt = problem.Flaw{Error: problem.KeyUnknown, Warning: problem.NoEffect}
	refused  = problem.Flaw{Error: problem.ValueInvalid, Warning: problem.NoEffect}
)

// roots are the folders of /proc/sys (Linux, Documentation/admin-guide/sysctl/index.rst).
var roots = []string{"abi", "crypto", "debug", "dev", "fs", "kernel", "net", "sunrpc", "user", "vm", "xen"}

// ubuntusOwn starts the names that Ubuntu's kernels add.
const ubuntusOwn = "kernel.apparmor_"

// CheckName reports a name that the measured kernels lack. A host's own kernel or modules may add one,
// so only a near miss is certain. input is the name by which ignore_checks knows the setting.
func CheckName(name string, at, input *problem.Path, problems *problem.List) {
	if root := name[:max(strings.IndexAny(name, "./"), 0)]; !slices.Contains(roots, root) {
		problems.AddFor(refused, at, input, "The kernel has no sysctls under %q.%s", root, problem.Suggest(root, slices.Values(roots)))
		return
	}
	pattern := Pattern(name)
	device := perInterface.FindStringSubmatch(name)
	if _, exists := Table()[pattern]; exists {
		if device != nil {
			checkDevice(device[2], at, input, problems)
		}
		return
	}
	// A wildcard may match anything, and a name that has slashes between its steps has dots of its own.
	if (device == nil && strings.Contains(name, "*")) || strings.Contains(pattern, "/") {
		return
	}
	meant := problem.NearMiss(pattern, maps.Keys(Table()))
	if meant == "" {
		meant = inOtherFolder(pattern)
	}
	if device != nil {
		meant = strings.Replace(meant, "*", device[2], 1)
	}
	switch {
	case strings.HasPrefix(name, ubuntusOwn):
		problems.AddFor(problem.KeyUnchecked, at, input, "Ubuntu's kernels have sysctls like %s. On another, setting it fails.", problem.Clip(name))
	case meant != "":
		problems.AddFor(misspelt, at, input, "Linux has no sysctl %s. Did you mean %q?", problem.Clip(name), strings.Replace(meant, "*", "all", 1))
	default:
		problems.AddFor(problem.Doubt{Code: problem.KeyUnchecked}, at, input, "The measured kernels have no sysctl %s. Unless the node's kernel or one of its modules adds it, setting it fails.", problem.Clip(name))
	}
}

func checkDevice(device string, at, input *problem.Path, problems *problem.List) {
	if meant := problem.NearMiss(device, slices.Values([]string{"default"})); meant != "" && meant != device {
		problems.AddFor(misspelt, at, input, "No network interface is named %q. Did you mean %q?", device, meant)
	}
}

// inOtherFolder finds a sysctl that has the same last step, such as net.core.somaxconn for net.ipv4.somaxconn.
// A short step, such as "enabled", says too little.
func inOtherFolder(pattern string) string {
	const shortestTelling = 9
	last := path.Ext(pattern)
	if len(last) < shortestTelling {
		return ""
	}
	for _, other := range slices.Sorted(maps.Keys(Table())) {
		if path.Ext(other) == last {
			return other
		}
	}
	return ""
}

// number is what Linux reads as one: decimal, octal or hexadecimal (proc_get_long, kernel/sysctl.c).
var number = regexp.MustCompile(`^-?(0[xX][[:xdigit:]]+|0[0-7]*|[1-9][0-9]*)$`)

// portList is a bitmap of ports (proc_do_large_bitmap, kernel/sysctl.c).
var portList = regexp.MustCompile(`^(\d+(-\d+)?(,|$))*$`)

// modular has the sysctls that name a module, with those of Linux's net/ipv4/Kconfig and net/sched/Kconfig.
var modular = map[string][]string{
	"net.ipv4.tcp_congestion_control": strings.Fields("bbr bic cdg cubic dctcp highspeed htcp hybla illinois lp nv reno scalable vegas veno westwood yeah"),
	"net.core.default_qdisc":          strings.Fields("bfifo cake choke codel dualpi2 fq fq_codel fq_pie hhf noqueue pfifo pfifo_fast pfifo_head_drop pie prio red sfb sfq"),
}

// CheckValue reports a value that the measured kernels refuse.
func CheckValue(name, text string, at, input *problem.Path, problems *problem.List) {
	report := func(check problem.Check, why string) {
		problems.AddFor(check, at, input, "Linux refuses %q for %s, and keeps the value that it had. %s", problem.Clip(text), name, why)
	}
	row := Table()[Pattern(name)]
	fields := strings.Fields(text)
	fields = fields[:min(len(fields), row.Count)]
	switch {
	case row.Kind == ReadOnly:
		report(refused, "It can only be read. Remove it.")
	case name == "net.ipv4.ip_local_reserved_ports" && !portList.MatchString(text):
		report(refused, `It takes ports and ranges with commas between them, as in "8080,30000-32767".`)
	case modular[name] != nil && !slices.Contains(modular[name], text):
		report(problem.Doubt{Code: problem.KernelVersion}, "Linux has no module of that name."+problem.Suggest(text, slices.Values(modular[name])))
	case row.Kind != Numbers:
		return
	case len(fields) == 0 || slices.ContainsFunc(fields, func(field string) bool { return !number.MatchString(field) }):
		report(refused, row.takes())
	case name == "net.ipv4.ip_local_port_range" && !isPortRange(fields):
		report(refused, "It takes the first port and the last, from 1 to 65535.")
	case !row.holds(fields[0]): // a later kernel may take more
		report(problem.Doubt{Code: problem.KernelVersion}, "The measured kernels take "+row.span()+".")
	}
}

func (r Row) takes() string {
	if r.Count == 1 {
		return "It takes a whole number without a unit or quotes, and 1 or 0 for on and off."
	}
	return "It takes " + strconv.Itoa(r.Count) + " whole numbers, with spaces between them."
}

func (r Row) holds(field string) bool {
	n, _ := new(big.Int).SetString(field, 0)
	isTooLow := r.Least != math.MinInt64 && n.Cmp(big.NewInt(r.Least)) < 0
	isTooHigh := r.Most != math.MaxInt64 && n.Cmp(big.NewInt(r.Most)) > 0
	return !isTooLow && !isTooHigh
}

func (r Row) span() string {
	least, most := strconv.FormatInt(r.Least, 10), strconv.FormatInt(r.Most, 10)
	switch {
	case r.Least == math.MinInt64:
		return "at most " + most
	case r.Most == math.MaxInt64:
		return "at least " + least
	}
	return least + " to " + most
}

// isPortRange follows ipv4_local_port_range in net/ipv4/sysctl_net_ipv4.c.
func isPortRange(fields []string) bool {
	first, errFirst := strconv.ParseUint(fields[0], 0, 16)
	last, errLast := strconv.ParseUint(fields[len(fields)-1], 0, 16)
	return errFirst == nil && errLast == nil && first > 0 && first <= last
}

// DisablesIPv6 reports whether a setting takes IPv6 from every interface, or from each that comes later.
func DisablesIPv6(name, text string) bool {
	isSwitch := name == "net.ipv6.conf.all.disable_ipv6" || name == "net.ipv6.conf.default.disable_ipv6"
	return isSwitch && number.MatchString(text) && text != "0"
}

// UnprivilegedStart is the sysctl below whose value, 1024 by default, the range of local ports may not start.
const UnprivilegedStart = "net.ipv4.ip_unprivileged_port_start"

// HasPrivilegedPorts reports whether a setting is a range of local ports that starts below that default.
func HasPrivilegedPorts(name, text string) bool {
	fields := strings.Fields(text)
	if name != "net.ipv4.ip_local_port_range" || len(fields) == 0 || !isPortRange(fields) {
		return false
	}
	first, _ := strconv.ParseUint(fields[0], 0, 16)
	return first < 1024
}
