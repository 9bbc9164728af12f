package kubelet_test

import (
	"testing"

	upstream "k8s.io/kubelet/pkg/apis"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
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
