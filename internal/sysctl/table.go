// Package sysctl knows the names of Linux's sysctls and the values that each takes, as real kernels have shown them.
package sysctl

import (
	_ "embed"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
)

// Kind is the sort of value that a sysctl takes.
type Kind string

// Of Text nothing further is known.
const (
	ReadOnly Kind = "read-only"
	Text     Kind = "text"
	Numbers  Kind = "numbers"
)

// Row is what one sysctl takes.
type Row struct {
	Kind Kind
	// Count is how many numbers the kernel reads. It passes over whatever follows them.
	Count       int
	Least, Most int64
}

// noBound stands in the table for an end of the range that is not known.
const noBound = "-"

func (r Row) String() string {
	if r.Kind != Numbers {
		return string(r.Kind)
	}
	bound := func(n int64) string {
		if n == math.MinInt64 || n == math.MaxInt64 {
			return noBound
		}
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s\t%d\t%s\t%s", r.Kind, r.Count, bound(r.Least), bound(r.Most))
}

// ParseRow reads the cells that String writes.
func ParseRow(cells []string) Row {
	row := Row{Kind: Kind(cells[0])}
	if row.Kind != Numbers {
		return row
	}
	number := func(cell string, otherwise int64) int64 {
		if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
			return n
		}
		return otherwise
	}
	row.Count = int(number(cells[1], 1))
	row.Least = number(cells[2], math.MinInt64)
	row.Most = number(cells[3], math.MaxInt64)
	return row
}

//go:embed table.tsv
var tableText string

// Table has a row for each Pattern.
var Table = sync.OnceValue(func() map[string]Row {
	rows := map[string]Row{}
	for cells := range shape.Rows(tableText) {
		rows[cells[0]] = ParseRow(cells[1:])
	}
	return rows
})

// perInterface matches the sysctls that the kernel has for each network interface, and for "all" and "default".
var perInterface = regexp.MustCompile(`^(net\.(?:ipv4|ipv6|mpls)\.(?:conf|neigh)\.)([^.]+)(\..+)$`)

// Pattern is a sysctl's name with * in place of a network interface.
func Pattern(name string) string { return perInterface.ReplaceAllString(name, "${1}*${3}") }

// presentAtBoot matches the interfaces that a host has before its user data runs.
var presentAtBoot = regexp.MustCompile(`^(all|default|lo|eth0|en[ops][0-9a-z]+)$`)

// IsOfLaterInterface reports whether a sysctl is of an interface that a network plugin may make only later.
func IsOfLaterInterface(name string) bool {
	device := perInterface.FindStringSubmatch(name)
	return device != nil && !presentAtBoot.MatchString(device[2])
}
