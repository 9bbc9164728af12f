package main

import (
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/sysctl"
)

const procSys = "/proc/sys/"

// hasNoFixedRange matches the sysctls whose range follows from the hardware, the kernel's build or another
// sysctl, and those that act on a number at once, by taking memory or by a step that cannot be undone.
var hasNoFixedRange = regexp.MustCompile(`hugepage|min_free|overcommit|reserve|watermark|_buckets$|hash_entries$|rps_|flow_limit|platform_labels|` +
	`mtu$|unprivileged_port_start|perf_|sched_|watchdog|numa_|bpf_jit|_disabled$|ptrace_scope|memfd_noexec|ftrace|trace|` +
	`resvport|pmtu|pipe-max|ns_last_pid|cad_pid|frag.*_thresh|reconnect_|sctp\.(rto_|pf_|ps_)|tcp_rto_|swiotlb|mmap_|panic_on|mem_profiling`)

// takesWords matches those that print a number, and take other text too.
var takesWords = regexp.MustCompile(`mask$|bitmap$|ftrace_dump`)

// probe writes to every sysctl, which would wreck a machine that is in use.
func probe() {
	arguments, _ := os.ReadFile("/proc/cmdline")
	if !slices.Contains(strings.Fields(string(arguments)), "nodeconfig.probe") {
		log.Fatal("probe runs only in the machine that tools/sysctls.sh starts")
	}
	err := filepath.WalkDir(procSys, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			name := strings.ReplaceAll(strings.TrimPrefix(file, procSys), "/", ".")
			fmt.Println(rowMark, name, rowOf(file, name))
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	release, _ := os.ReadFile(procSys + "kernel/osrelease")
	fmt.Println(endMark, regexp.MustCompile(`^\d+\.\d+`).FindString(string(release)))
}

// knob is an open sysctl, and the value that it had.
type knob struct {
	*os.File
	original []byte
	// isStuck is true once it has refused to take that value back.
	isStuck bool
}

func (k *knob) takes(text string) bool {
	if _, err := k.WriteAt([]byte(text+"\n"), 0); err != nil {
		return false
	}
	_, err := k.WriteAt(k.original, 0)
	k.isStuck = k.isStuck || err != nil
	return true
}

func (k *knob) takesNumber(n int64) bool { return k.takes(strconv.FormatInt(n, 10)) }

func rowOf(file, name string) sysctl.Row {
	f, err := os.OpenFile(file, os.O_WRONLY, 0)
	if err != nil {
		return sysctl.Row{Kind: sysctl.ReadOnly}
	}
	defer f.Close() //nolint:errcheck // each write has had its answer
	original, _ := os.ReadFile(file)
	k := &knob{File: f, original: original}
	fields := strings.Fields(string(original))
	isWord := func(field string) bool { return strings.Trim(field, "-0123456789") != "" }
	if len(fields) == 0 || slices.ContainsFunc(fields, isWord) || takesWords.MatchString(name) {
		return sysctl.Row{Kind: sysctl.Text}
	}
	row := sysctl.Row{Kind: sysctl.Numbers, Count: len(fields), Least: math.MinInt64, Most: math.MaxInt64}
	start, err := strconv.ParseInt(fields[0], 10, 64)
	if err != nil || len(fields) > 1 || hasNoFixedRange.MatchString(name) || !k.takesNumber(start) {
		return row
	}
	least, most := k.edge(start, math.MinInt32), k.edge(start, math.MaxInt64)
	if k.isStuck || k.takesBeyond(least, most) {
		return row
	}
	if least > math.MinInt32 {
		row.Least = least
	}
	row.Most = most
	return row
}

// edge finds the last number that is taken on the way from one that is.
func (k *knob) edge(taken, far int64) int64 {
	if k.takesNumber(far) {
		return far
	}
	for {
		middle := taken/2 + far/2 + (taken%2+far%2)/2
		switch {
		case middle == taken || middle == far:
			return taken
		case k.takesNumber(middle):
			taken = middle
		default:
			far = middle
		}
	}
}

// takesBeyond finds a sysctl whose values are not one run of numbers, such as a set of bits.
func (k *knob) takesBeyond(least, most int64) bool {
	samples := []int64{-2, -1, 0}
	for bit := range 62 {
		samples = append(samples, 1<<bit, 1<<bit+1, 1<<bit+2)
	}
	return slices.ContainsFunc(samples, func(n int64) bool { return (n < least || n > most) && k.takesNumber(n) })
}
