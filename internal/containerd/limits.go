package containerd

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// defaultSpec is what containerd starts a container from (pkg/oci/spec.go and mounts.go), with places for the two limits.
//
//go:embed spec.json
var defaultSpec string

const (
	ownSpec = editsDir + "/spec.json"
	specKey = "base_runtime_spec"
	// leastNROpen is the kernel's default for fs.nr_open (Linux, fs/file.c).
	leastNROpen = 1 << 20
)

// ImplySpec has the handlers start from a spec if the limits on open files differ. A program in Go raises its
// own soft limit to the hard one, and containerd 1.6 hands that on, so the unit's would not reach a pod.
func (s *Settings) ImplySpec() {
	limit, runtimes := s.Set.Given(unit.Rlimits, "nofile"), cri("containerd", "runtimes")
	if limit.HasUnknown() {
		s.Set.AddUnknown(runtimes...)
		return
	}
	asked := s.Set.From(setting.Input, unit.Rlimits, "nofile")
	if len(asked) == 0 || limit.Get("soft").Text == limit.Get("hard").Text {
		return
	}
	s.implied(asked[0].At, value.Str(runcShim), handlerKey("runc", "runtime_type"))
	for _, rank := range []setting.Rank{setting.Baseline, setting.Existing, setting.Input} {
		for _, e := range s.Set.From(rank, runtimes...) {
			if len(e.Key) > len(runtimes)+1 {
				s.implied(asked[0].At, value.Str(ownSpec), handlerKey(e.Key[len(runtimes)], specKey))
			}
		}
	}
}

// specs lists the handlers' keys that name a spec.
func (s *Settings) specs() []*setting.Entry {
	return slices.DeleteFunc(s.Set.Under(cri("containerd", "runtimes")...), func(e *setting.Entry) bool { return e.Leaf() != specKey || e.Value.Text == "" })
}

// Spec returns that spec, and the commands that keep it within the kernel's maximum, as systemd does for the unit.
func (s *Settings) Spec() (files []hostos.File, commands string) {
	limit := s.Set.Value(unit.Rlimits, "nofile")
	if !limit.IsKnown() || !slices.ContainsFunc(s.specs(), func(e *setting.Entry) bool { return e.Value.Text == ownSpec }) {
		return nil, ""
	}
	number := func(key string) string {
		n, _ := limit.Get(key).Int64()
		if n < 0 {
			n = math.MaxInt64
		}
		if n > leastNROpen {
			commands += fmt.Sprintf("most=$(cat /proc/sys/fs/nr_open)\n[ %[1]d -le \"$most\" ] || sed -i \"s/: %[1]d\\b/: $most/\" %[2]s\n", n, ownSpec)
		}
		return strconv.FormatInt(n, 10)
	}
	content := strings.NewReplacer(`"SOFT"`, number("soft"), `"HARD"`, number("hard")).Replace(defaultSpec)
	return []hostos.File{{Path: ownSpec, Content: content, Mode: hostos.Public}}, commands
}

// CheckOwnSpecs reports a handler whose spec is the user's, and so decides the limit on open files.
func (s *Settings) CheckOwnSpecs() {
	limit := s.Set.Get(unit.Rlimits, "nofile")
	if limit == nil || !limit.IsPending() || s.MayChangeMore() {
		return
	}
	for _, e := range s.specs() {
		written := timeline.LastPerFile(s.Timeline.Changes(e.Value.Text))
		hasLimit := len(written) > 0 && limitsOpenFiles(written[0].Content)
		if e.Value.Text != ownSpec && !hasLimit && limit.Value.Get("soft").Text != limit.Value.Get("hard").Text {
			var check problem.Check = problem.SettingLost
			if len(written) == 0 || !written[0].Replaces { // the spec cannot be read
				check = problem.Doubt{Code: problem.NoEffect}
			}
			limit.Report(s.Problems, check, "A handler starts its containers from the spec of %s, so they may not get this soft limit. Put it in that spec's process.rlimits.", e.At)
		}
	}
}

func limitsOpenFiles(text string) bool {
	spec, _ := yaml.Parse(text, 1)
	return slices.ContainsFunc(spec.Get("process", "rlimits").Items, func(limit value.Value) bool { return limit.Get("type").Text == "RLIMIT_NOFILE" })
}
