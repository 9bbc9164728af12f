package userdata_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestJoinIsALayerForEveryOtherNode(t *testing.T) {
	ca := testkit.FixedCA(t)
	first := testkit.Outputs(t, testkit.Build(t, `{target: kubeadm, kubernetes_version: 1.34.3, cluster: {endpoint: cp.test}, ports: {api_server: 16443, etcd_metrics: 12381},
  kubelet: {cluster_domain: k.test}, kubeadm: {role: init, token: abcdef.0123456789abcdef, token_ttl: "0"}}`,
		"kubeadm: {pki: {ca_cert: "+testkit.Quote(ca.Cert)+", ca_key: "+testkit.Quote(ca.Key)+"}}"))
	joinAs := func(kubeadm string) value.Value {
		result := userdata.Build(testkit.Config(t, userdata.Schema(), "kubeadm: "+kubeadm).Replace(value.ListOf(first.Get("join")), "settings"))
		return testkit.Outputs(t, result)
	}
	worker := joinAs("{role: worker}")
	testkit.Contains(t, worker.Get("kubeadm_config").Text, "cp.test:16443", "sha256:", "abcdef.0123456789abcdef")
	testkit.Contains(t, worker.Get("rendered").Text, `"clusterDomain":"k.test"`, "!PRIVATE KEY")
	testkit.Equal(t, "a worker's own join is null", worker.Get("join").IsNull(), true)
	plane := joinAs("{role: control_plane, certificate_key: '" + strings.Repeat("1", 64) + "'}")
	testkit.Contains(t, plane.Get("listening_ports").JSON(), "12381", "16443", "!:6443")
}

func TestJoinIsKnownButForWhatIsNot(t *testing.T) {
	config := testkit.Config(t, userdata.Schema(), "{target: kubeadm, kubernetes_version: 1.34.3, cluster: {endpoint: cp.test}, ports: {api_server: 16443}, kubeadm: {role: init}}")
	join := userdata.Build(config.Replace(value.UnknownValue, "kubeadm", "token")).Outputs["join"]
	testkit.Equal(t, "the endpoint", join.Get("cluster", "endpoint").Text, "cp.test:16443")
	testkit.Equal(t, "the token is unknown", join.Get("kubeadm", "token").IsUnknown(), true)
}

func TestJoinOfK3sAndRKE2(t *testing.T) {
	for name, port := range map[string]string{"k3s": "6443", "rke2": "9345"} {
		const initFormat = "{target: %s, kubernetes_version: 1.34.3, cluster: {endpoint: cp.test, pod_cidr: 10.9.0.0/16}, %[1]s: {role: init, token: for-servers, extra_config: {%s}}}"
		joinAs := func(role, extra string) string {
			join := testkit.Outputs(t, testkit.Build(t, fmt.Sprintf(initFormat, name, extra))).Get("join")
			config := testkit.Config(t, userdata.Schema(), name+": {role: "+role+"}").Replace(value.ListOf(join), "settings")
			return testkit.Outputs(t, userdata.Build(config)).Get("rendered").Text
		}
		testkit.Contains(t, joinAs("control_plane", ""), `cluster-cidr: "10.9.0.0/16"`, "https://cp.test:"+port, "for-servers")
		testkit.Contains(t, joinAs("worker", "agent-token: for-agents"), "https://cp.test:"+port, "for-agents", "!for-servers", "!cluster-cidr")
		inFile := testkit.Outputs(t, testkit.Build(t, fmt.Sprintf(initFormat, name, "agent-token-file: /etc/token")))
		testkit.Contains(t, inFile.Get("join").JSON(), "cp.test", "!for-servers")
	}
}
