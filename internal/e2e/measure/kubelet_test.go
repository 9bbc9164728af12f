//go:build linux

package measure_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestMeasuredFlags(t *testing.T) {
	t.Parallel()
	const place = "internal/kubelet/tables/flag-versions.tsv"
	// --help leaves out hidden flags, so those that the provider knows are tried too.
	known := slices.Collect(maps.Keys(kubelet.AllFlags))
	measure(t, place, "kubelet flag; yes", func(minor int) measured.Column {
		listed := captures(`(?m)^ +(?:-\w, )?--([\w-]+)`, oracle.Output(t, minor, "--help"))
		column := measured.Column{}
		for _, name := range append(listed, known...) {
			if slices.Contains(listed, name) || !strings.Contains(oracle.Output(t, minor, "--"+name+"=1", "--help"), "unknown flag") {
				column[name] = measured.Yes
			}
		}
		return column
	})
}

func TestMeasuredDefaults(t *testing.T) {
	t.Parallel()
	measure(t, "internal/kubelet/testdata/defaults.tsv", "kubelet field; its default as JSON, unless that is zero", func(minor int) measured.Column {
		v := oracle.AskEarly(t, oracle.Start{Minor: minor, Config: oracle.EmptyConfig})
		if v.Refusal != "" {
			t.Fatal(v.Refusal)
		}
		// The oracle sets these two itself.
		help := oracle.Output(t, minor, "--help")
		v.Config.Put(value.Boolean(regexp.MustCompile(`--fail-cgroupv1 .*\(default true\)`).MatchString(help)), "failcgroupv1")
		v.Config.Put(value.Int(0), "logging", "verbosity")
		// These are filled in only to make a certificate in the oracle's folder.
		delete(v.Config.Fields, "tlscertfile")
		delete(v.Config.Fields, "tlsprivatekeyfile")
		column := measured.Column{}
		for _, f := range kubelet.Root.Leaves() {
			got := v.Get(f.Path)
			if nanoseconds, isNumber := got.Int64(); isNumber && f.Type == "duration" {
				got = value.Str(time.Duration(nanoseconds).String())
			}
			if got.IsKnown() && !f.IsZero(got) && got.Text != "0" {
				column[f.Path] = got.JSON()
			}
		}
		return column
	})
}
