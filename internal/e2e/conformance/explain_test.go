//go:build linux

package conformance_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// notReported are the fields whose value the log does not have as the config gives it. The kubelet fills in its own
// serving certificate and keeps --seccomp-default apart, and the oracle sets the last.
var notReported = append([]string{"tlsCertFile", "tlsPrivateKeyFile", "seccompDefault", "registerWithTaints", "failCgroupV1"}, unseen...)

// misexplained lists each field, set or not, for which explain gives another value than the kubelet reports.
func misexplained(s *sample, v oracle.Verdict) string {
	settings, _ := userdata.Explain(s.config)
	var wrong []string
	for _, f := range kubelet.Root.Leaves() {
		if s.minor < f.Since || slices.Contains(notReported, f.Path) {
			continue
		}
		says, got := settings.Get(f.Input(), "value"), v.Get(f.Path)
		if f.IsMap() {
			says = explainedMap(f, settings, got)
		}
		isResolved := f == kubelet.VolumePluginDir && strings.HasSuffix(got.Text, "/"+says.Text) // a relative path, against its config's folder
		if says.Text != userdata.AtBoot && !isResolved && !agrees(f, says, got) {
			wrong = append(wrong, fmt.Sprintf("%s is %s, not %s", f.Path, says.JSON(), got.JSON()))
		}
	}
	return strings.Join(wrong, "; ")
}

// explainedMap gathers the keys of a map. One that the node works out gets the kubelet's value.
func explainedMap(f *kubelet.Field, settings, got value.Value) value.Value {
	keys := value.Fields{}
	for name, s := range settings.Fields {
		if quoted, isKey := strings.CutPrefix(name, f.Input()+`["`); isKey {
			key := strings.TrimSuffix(quoted, `"]`)
			keys[key] = s.Get("value")
			if keys[key].Text == userdata.AtBoot {
				keys[key] = got.Get(key)
			}
		}
	}
	return value.MapOf(keys)
}

func agrees(f *kubelet.Field, says, got value.Value) bool {
	switch {
	case says.IsNull():
		return got.IsNull() || f.IsZero(got)
	case f.IsMap():
		return slices.Equal(says.Keys(), got.Keys()) && holds(f, says, got)
	case f.Type == "list:struct" && !says.IsEmpty(): // explain has the attributes' names
		return strings.EqualFold(strings.ReplaceAll(says.JSON(), "_", ""), strings.ReplaceAll(got.JSON(), "_", ""))
	}
	return holds(f, says, got)
}
