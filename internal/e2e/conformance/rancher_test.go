//go:build linux

package conformance_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/rancher"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The same samples, for the folder and the flags of k3s and RKE2.
func TestRancherConformance(t *testing.T) {
	first, count := conformance.Samples(120)
	pools := testkit.YAML(t, poolsText)
	judgeAll(t, "rancher", first, count, func(number uint64) *sample { return generate(t, pools, number, "k3s", "rke2") })
}

func (s *sample) isRancher() bool { return s.target == "k3s" || s.target == "rke2" }

// rancherVersion is a late patch release.
func (s *sample) rancherVersion() string {
	return fmt.Sprintf("v1.%d.9+%s", s.minor, map[string]string{"k3s": "k3s1", "rke2": "rke2r1"}[s.target])
}

// rancherMaps are the program's own keys.
var rancherMaps = map[string]value.Value{
	"evictionHard":           value.StringMap(map[string]string{"imagefs.available": "5%", "nodefs.available": "5%"}),
	"evictionMinimumReclaim": value.StringMap(map[string]string{"imagefs.available": "10%", "nodefs.available": "10%"}),
}

// losesFromFile reports whether the program's own flag takes the place of a map in the existing data's file.
func (s *sample) losesFromFile(path string) bool {
	return s.isRancher() && s.minor < 32 && rancherMaps[path].IsKnown() && s.existing.Get(path).IsKnown()
}

// rancherData gives labels and taints their own keys in every other sample.
func (s *sample) rancherData() string {
	lists := map[string][]string{}
	for _, flag := range s.existingFlags {
		name, text, _ := strings.Cut(flag[2:], "=")
		switch hasOwnKeys := len(s.existingFlags)%2 == 0; {
		case hasOwnKeys && name == "node-labels":
			lists["node-label"] = append(lists["node-label"], text)
		case hasOwnKeys && name == "register-with-taints":
			lists["node-taint"] = strings.Split(text, ",")
		default:
			lists["kubelet-arg"] = append(lists["kubelet-arg"], flag[2:])
		}
	}
	var files []value.Value
	if !s.existing.IsEmpty() {
		own := testkit.Merge(s.existing, value.StringMap(map[string]string{"apiVersion": kubelet.APIVersion, "kind": kubelet.Kind}))
		files = append(files, value.StringMap(map[string]string{"path": "/etc/kubelet.yaml", "content": yaml.Write(own)}))
		lists["kubelet-arg"] = append(lists["kubelet-arg"], "config=/etc/kubelet.yaml")
	}
	config := value.MapOf(nil)
	for key, list := range lists {
		config.Fields[key] = value.Strings(list...)
	}
	files = append(files, value.StringMap(map[string]string{"path": "/etc/rancher/" + s.target + "/config.yaml", "content": yaml.Write(config)}))
	return "#cloud-config\n" + yaml.Write(value.MapOf(value.Fields{"write_files": value.ListOf(files...)}))
}

func askRancher(t *testing.T, s *sample, root, userData string) oracle.Verdict {
	t.Helper()
	n := rancher.Start(t, root, userData, s.rancherVersion(), "agent")
	if n.Refusal+n.Log != "" {
		return oracle.Verdict{Refusal: n.Refusal + n.Log}
	}
	v := oracle.Ask(t, oracle.Start{Minor: s.minor, Flags: n.KubeletFlags})
	// The program puts node-label on the Node itself too, so a flag of the kubelet's does not hide it (pkg/agent/run.go).
	for _, label := range n.Values.Get("node-label").Texts() {
		key, text, _ := strings.Cut(label, "=")
		if faults := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(text)...); len(faults) > 0 {
			return oracle.Verdict{Refusal: "the API server: " + faults[0]}
		}
		if !oracle.IsAllowedLabel(key) {
			return oracle.Verdict{Refusal: "the API server forbids a node " + key}
		}
		if v.Labels != nil {
			v.Labels[key] = text
		}
	}
	return v
}

// withServiceLB is a typed list of sysctls as k3s's load balancer needs it.
func withServiceLB(list value.Value) value.Value {
	for _, name := range []string{"net.ipv4.ip_forward", "net.ipv6.conf.all.forwarding"} {
		if !slices.ContainsFunc(list.Texts(), func(pattern string) bool { matches, _ := path.Match(pattern, name); return matches }) {
			list = value.Strings(append(list.Texts(), name)...)
		}
	}
	return list
}
