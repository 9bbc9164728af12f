package kubelet_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	upstream "k8s.io/kubelet/pkg/apis"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestReservedLabelsAreUpstreams(t *testing.T) {
	keys := append(upstream.KubeletLabels(), "kubernetes.io/role", "node-role.kubernetes.io/a", "xnode.kubernetes.io/a", "k8s.io/a", "a.k8s.io/a")
	for _, namespace := range upstream.KubeletLabelNamespaces() {
		keys = append(keys, namespace+"/a", "a."+namespace+"/a")
	}
	for _, key := range keys {
		if kubelet.IsReservedLabel(key) == upstream.IsKubeletLabel(key) {
			t.Errorf("%s is judged differently", key)
		}
	}
}

func TestEveryKeyResolves(t *testing.T) {
	if names := kubelet.Unresolved(); names != nil {
		t.Errorf("the tables name %v", names)
	}
	// A gate that is misspelt would count as on, and its rule would never fire.
	sources, _ := filepath.Glob("*.go")
	named := regexp.MustCompile(`c\.(?:needs\([^"\n]*|gate\()"(\w+)"[,)]`)
	found := 0
	for _, source := range sources {
		for _, m := range named.FindAllStringSubmatch(testkit.ReadFile(t, source), -1) {
			found++
			if _, known := kubelet.Gates().Span(m[1]); !known && !strings.HasPrefix(m[1], "Policy") {
				t.Errorf("%s names the gate %s", source, m[1])
			}
		}
	}
	if found == 0 {
		t.Error("the rules name no gate")
	}
}

func TestEveryRuleFires(t *testing.T) {
	t.Run("fields", func(t *testing.T) { testkit.EveryRowFires(t, kubelet.Rules) })
	t.Run("combinations", func(t *testing.T) { testkit.EveryItemFires(t, kubelet.Combinations) })
	t.Run("gates", func(t *testing.T) { testkit.EveryItemFires(t, kubelet.Gated) })
	t.Run("cgroup v2", func(t *testing.T) { testkit.EveryItemFires(t, kubelet.NeedCgroupV2) })
}

func TestDefaultsAreTheRecordedOnes(t *testing.T) {
	recorded := measured.Read(testkit.ReadFile(t, "testdata/defaults.tsv"))
	for minor := kubelet.Oldest; minor <= kubelet.Newest; minor++ {
		for _, f := range kubelet.Root.Leaves() {
			have, text := f.DefaultIn(kubelet.Version{Minor: minor}), recorded.Get(f.Path, minor)
			agrees := have.IsNull() || minor < f.Since
			if text != "" {
				agrees = f.Same(have, testkit.JSON(t, text))
			}
			if !agrees && f != kubelet.SerializeImagePulls { // that one follows maxParallelImagePulls
				t.Errorf("in 1.%d, %s defaults to %q, not %s", minor, f, text, have.JSON())
			}
		}
	}
}

func TestTablesEndAtOneVersion(t *testing.T) {
	tables, _ := filepath.Glob("t*/*.tsv")
	for _, file := range append(tables, "../target/kubeadm/releases.tsv") {
		if file != filepath.Join("tables", "flags.tsv") { // that one is written by hand
			testkit.Contains(t, testkit.ReadFile(t, file), fmt.Sprintf("\n# newest\t%d\n", kubelet.Newest))
		}
	}
}

func TestTheReferenceFollowsTheRules(t *testing.T) {
	for _, c := range []struct {
		field       *kubelet.Field
		minor       int
		takes, gate string
	}{
		{kubelet.HealthzPort, 34, "a whole number, from 0 to 65535", ""},
		{kubelet.ImageMaximumGCAge, 29, "a duration, at least 0s", "ImageMaximumGCAge"},
		{kubelet.ImageMaximumGCAge, 30, "a duration, at least 0s", ""},
		{kubelet.MemorySwapSwapBehavior, 29, "`LimitedSwap` or `UnlimitedSwap`", "NodeSwap"},
		{kubelet.MemorySwapSwapBehavior, 30, "`NoSwap` or `LimitedSwap`", ""},
		{kubelet.KubeReserved, 34, "as keys, `cpu`, `memory`, `ephemeral-storage` or `pid`", ""},
	} {
		version := kubelet.Version{Minor: c.minor}
		if takes, gate := c.field.Takes(version), c.field.GateNeeded(version); takes != c.takes || gate != c.gate {
			t.Errorf("in %s, %s takes %q and needs %q", version, c.field, takes, gate)
		}
	}
}
