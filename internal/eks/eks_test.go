package eks_test

import (
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestDataIsReshapedOnlyForWhoeverWouldBreakIt(t *testing.T) {
	const script, config = "#!/bin/sh\ntrue\n", "#cloud-config\nruncmd: [true]\n"
	encoded := "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/x-shellscript\nContent-Transfer-Encoding: base64\n\n" + blob.Base64(script) + "\n--b--\n"
	for _, c := range []struct {
		mode       node.Mode
		hasNodeadm bool
		text       string
		want       bool
	}{
		{node.Self, true, config, false},
		{node.EKS, true, script, true},
		{node.EKS, true, encoded, false},
		{node.Karpenter, true, script, false},
		{node.Karpenter, true, config, true}, // it takes any YAML for a NodeConfig
		{node.Karpenter, false, config, false},
		{node.Karpenter, true, encoded, true}, // it drops the header
		{node.Karpenter, false, encoded, false},
	} {
		data := eks.NewUserData(testkit.NewNode(t, testkit.StockImage(), "bootstrapped_by: "+string(c.mode)), c.hasNodeadm)
		data.Read(c.text, testkit.ExistingAt)
		testkit.Equal(t, fmt.Sprintf("%s, nodeadm %t, %q", c.mode, c.hasNodeadm, c.text), data.Reshapes() != "", c.want)
	}
}

func TestNoModeMakesAnUnsupportedInputPossible(t *testing.T) {
	for mode, support := range eks.Support(target.Linux.With(target.Unsupported("It has none."), "kubelet.max_pods")) {
		testkit.Equal(t, string(mode), support.Lookup("kubelet.max_pods").Why, "It has none.")
	}
}

func TestOnlyANodeThatStartsItselfNeedsTheClustersDetails(t *testing.T) {
	for mode, want := range map[string][]string{"self": {"value-missing needs these to join: endpoint"}, "eks": nil} {
		n := testkit.ReadNode(t, "", "{cluster: {name: prod}, bootstrapped_by: "+mode+"}")
		eks.CheckCluster(n, "name", "endpoint")
		testkit.ExpectOn(t, n, want...)
	}
}

func TestTheMetadataAddressMustBeSpeltOut(t *testing.T) {
	const dropIn = `file: [{path: /etc/systemd/system/kubelet.service.d/a.conf, content: "[Service]\nEnvironment=HTTP_PROXY=http://p.test NO_PROXY=%s"}]`
	for noProxy, want := range map[string][]string{"169.254.169.254": nil, "169.254.0.0/16": {"node-broken reads no ranges"}} {
		n := testkit.ReadNode(t, "", fmt.Sprintf(dropIn, noProxy))
		eks.CheckMetadataBypass(n)
		testkit.ExpectOn(t, n, want...)
	}
}
