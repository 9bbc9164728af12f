//go:build linux

package nodeadm_test

import (
	"slices"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/al2023"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// Each row was measured on the real nodeadm.
func TestReadsAsStrictlyAsNodeadm(t *testing.T) {
	const (
		head = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
		part = "Content-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: application/node.eks.aws\n\n"
	)
	for text, takes := range map[string]bool{
		`{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}`: true,
		"{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig}":         false,
		head + "---\nkind: Other\n":                                     true,
		"---\n---\n" + head:                                             false,
		head + `spec: {cluster: {certificateAuthority: "YWJj\nYWJj"}}`:  true,
		head + `spec: {cluster: {certificateAuthority: "YWJj YWJj"}}`:   false,
		head + "metadata: {labels: {a: 1}}":                             false,
		part + head + "--B--\n" + part + "kind: Other\n--B--\n":         true,
	} {
		if _, err := nodeadm.Decode(t, text); (err == nil) != takes {
			t.Errorf("the error is %v for:\n%s", err, text)
		}
	}
}

func TestTheReferenceHasNodeadmsDefaults(t *testing.T) {
	version := kubelet.Version{Minor: 34}
	recorded, own := testkit.JSON(t, testkit.ReadFile(t, "kubelet-1.34.json")), al2023.Target().KubeletDefaults(version)
	for _, f := range kubelet.Root.Leaves() {
		want, have := recorded.Get(f.Keys()...).Or(f.DefaultOn(nil, version)), f.DefaultOn(own, version)
		isUnsetInBoth := have.IsNull() && (want.IsNull() || f.IsZero(want))
		if agrees := have.HasUnknown() || isUnsetInBoth || f.Same(have, want); !agrees {
			t.Errorf("the reference has %s for %s, and nodeadm %s", have.JSON(), f, want.JSON())
		}
	}
}

// A blank splits a flag, quotes group, a lone quote takes the rest, a backslash goes, and a line break ends the line.
func TestSplitsFlagsAsSystemd(t *testing.T) {
	for flags, want := range map[string][]string{
		`["--a=1  --b 2"]`:        {"--a=1", "--b", "2"},
		`['--a="x y"', "--b=$c"]`: {"--a=x y", "--b=$c"},
		`["--a='x", "--b"]`:       {"--a=x --b"},
		`['--a=x\y']`:             {"--a=xy"},
		`["--a\n--b"]`:            {"--a"},
	} {
		const own = 7
		got := nodeadm.Read(t, "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {flags: "+flags+"}}").Kubelet(t, 34).Flags[own:]
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q", flags, got)
		}
	}
}
