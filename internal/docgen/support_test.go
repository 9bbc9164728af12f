package main

import (
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestTheTableSaysWhichTargetTakesAnInput(t *testing.T) {
	testkit.Contains(t, support(), "| Input | `al2023` | `bottlerocket` | `al2` | `windows` | `kubeadm` | `k3s` | `rke2` | `talos` |")
	for input, want := range map[string]string{
		"at_boot":          "yes | no | yes | no | yes | yes | yes | no",
		"labels":           "yes | yes | self, module | self, module | yes | yes | yes | some",
		"ports.api_server": "no | no | no | no | yes | yes | fixed | no",
		"kubelet.port":     "yes | fixed | yes | self, module | yes | yes | yes | some",
	} {
		testkit.Equal(t, input, strings.Join(cells(input), " | "), want)
	}
}
