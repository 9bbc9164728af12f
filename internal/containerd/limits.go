package containerd

import (
	_ "embed"
	"fmt"
	"math"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// defaultSpec is what containerd starts a container from (pkg/oci/spec.go and mounts.go).
//
//go:embed spec.json
var defaultSpec string

const specKey = "base_runtime_spec"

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
				s.Set.Forget(setting.Baseline, handlerKey(e.Key[len(runtimes)], specKey)) // the image's own, which is copied
				s.implied(asked[0].At, value.Str(editsDir+"/spec-"+e.Key[len(runtimes)]+".json"), handlerKey(e.Key[len(runtimes)], specKey))
			}
		}
	}
}

// specs lists the handlers' keys that name a spec.
func (s *Settings) specs() []*setting.Entry {
	return slices.DeleteFunc(s.Set.Under(cri("containerd", "runtimes")...), func(e *setting.Entry) bool { return e.Leaf() != specKey || e.Value.Text == "" })
}

// limitFunction copies the spec that the host gives a handler, or else the default one, with another limit on open files. It keeps
// that within the kernel's maximum, as systemd does for the unit. Go reads a second "process" into the first (encoding/json).
const limitFunction = `most=$(cat /proc/sys/fs/nr_open) soft=%d hard=%d
limit="{\"type\": \"RLIMIT_NOFILE\", \"soft\": $((soft < most ? soft : most)), \"hard\": $((hard < most ? hard : most))}"
limit_spec() {
  spec=$(handler_key "$1" base_runtime_spec)
  sed -zE -e 's/\{[^{}]*"RLIMIT_NOFILE"[^{}]*\}/'"$limit/;t" -e 's/("rlimits"\s*:\s*\[)\s*\{/\1'"$limit, {/;t" \
    -e 's/\}\s*$/, "process": {"rlimits": ['"$limit"']}}\n/' "${spec:-%s}" >"$2.new"
  mv "$2.new" "$2"
}
`

// Spec returns the default spec, and the commands that make each handler's. They must run before the config is edited.
func (s *Settings) Spec() (files []hostos.File, commands string) {
	limit := s.Set.Get(unit.Rlimits, "nofile")
	if limit == nil || limit.Value.HasUnknown() {
		return nil, ""
	}
	for _, e := range s.specs() {
		if hostos.IsOwn(e.Value.Text) && (limit.IsPending() || e.IsPending()) {
			commands += "limit_spec " + shell.Join(e.Key[len(e.Key)-2], e.Value.Text) + "\n"
		}
	}
	if commands == "" {
		return nil, ""
	}
	number := func(key string) int64 {
		if n, _ := limit.Value.Get(key).Int64(); n >= 0 {
			return n
		}
		return math.MaxInt64
	}
	fallback := s.Host.BaseSpec
	if fallback == "" {
		fallback = editsDir + "/default-spec.json"
		files = []hostos.File{{Path: fallback, Content: defaultSpec, Mode: hostos.Public, IsStock: true}}
	}
	return files, handlerKeyFunction + fmt.Sprintf(limitFunction, number("soft"), number("hard"), fallback) + commands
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
		if !hostos.IsOwn(e.Value.Text) && !hasLimit && limit.Value.Get("soft").Text != limit.Value.Get("hard").Text {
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

// WholeSpecs is Spec for a host whose config has no spec to copy.
func (s *Settings) WholeSpecs() (files []hostos.File) {
	limit := s.Set.Get(unit.Rlimits, "nofile")
	for _, e := range s.specs() {
		if limit == nil || !hostos.IsOwn(e.Value.Text) {
			continue
		}
		if limit.IsPending() || e.IsPending() {
			spec, _ := yaml.Parse(defaultSpec, 1)
			spec.Put(value.ListOf(limit.Value.Replace(value.Str("RLIMIT_NOFILE"), "type")), "process", "rlimits")
			files = append(files, hostos.File{Path: e.Value.Text, Content: spec.JSON() + "\n", Mode: hostos.Public, IsStock: true})
		}
	}
	return files
}
