package kubelet_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	upstream "k8s.io/kubelet/pkg/apis"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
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
			if !strings.HasPrefix(m[1], "Policy") && kubelet.Gates()[m[1]] == nil {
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
