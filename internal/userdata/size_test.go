package userdata_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const joinCall = "kubeadm join 10.0.0.5:6443 --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification"

func TestOneLabelBesideAKubeadmCallIsSmall(t *testing.T) {
	const config = `{apiVersion: kubeadm.k8s.io/v1beta4, kind: JoinConfiguration,
 discovery: {bootstrapToken: {apiServerEndpoint: "a:1", token: abcdef.0123456789abcdef, unsafeSkipCAVerification: true}}}`
	for name, existing := range map[string]string{
		"a script":      "#!/bin/bash\n" + joinCall + "\n",
		"a template":    "## template: jinja\n#cloud-config\nruncmd: [" + joinCall + "]\n",
		"a config":      "#cloud-config\nwrite_files: [{path: /k, content: " + testkit.Quote(config) + "}]\nruncmd: [kubeadm join --config /k]\n",
		"a here string": "#!/bin/bash\ncat >/k <<E\n" + config + "\nE\nkubeadm join --config /k\n",
		"an init":       "#!/bin/bash\nkubeadm init\n",
	} {
		out := testkit.Outputs(t, testkit.Build(t, "{target: kubeadm, kubernetes_version: 1.34.3, labels: {example.com/pool: a}}", testkit.Text("existing_user_data", existing)))
		added := len(out.Get("rendered").Text) - len(existing)
		t.Logf("beside %s a label adds %d bytes", name, added)
		if added >= 4000 {
			t.Errorf("beside %s that is too much", name)
		}
	}
}

func TestAWorkerFitsEC2(t *testing.T) {
	testkit.Expect(t, testkit.Build(t, `{target: kubeadm, kubernetes_version: 1.34.3, size_limit: 16384, labels: {a: b}, kubelet: {max_pods: 50}, cluster: {endpoint: cp.test},
  kubeadm: {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0", unsafe_skip_ca_verification: true}}`))
}

func TestCompressedDataStaysCompressed(t *testing.T) {
	for target, script := range map[string]string{
		"{target: kubeadm, kubernetes_version: 1.34.3}":                            joinCall,
		"{target: al2, kubernetes_version: '1.32', ignore_checks: [target-ended]}": "/etc/eks/bootstrap.sh prod",
	} {
		existing := testkit.Text("existing_user_data", blob.Base64(blob.Gzip("#!/bin/bash\n"+script+"\n")))
		for gzip, want := range map[string]bool{"null": true, "false": false} {
			out := testkit.Outputs(t, testkit.Build(t, target, existing, "{labels: {a: b}, gzip: "+gzip+"}"))
			stored, _ := blob.FromBase64(out.Get("rendered_base64").Text)
			testkit.Equal(t, target+" with gzip = "+gzip+" is compressed", blob.IsGzip(stored), want)
		}
	}
}
