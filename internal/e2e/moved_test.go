//go:build linux

package e2e_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func movedBlock(from, to string) string {
	return "\nmoved {\n  from = " + from + "\n  to = " + to + "\n}\n"
}

// The older CLIs refuse such a block without asking the provider.
func TestAMoveFromAnotherTypeSaysWhatToDo(t *testing.T) {
	t.Parallel()
	for _, tool := range cli.Current {
		d := cli.New(t, tool)
		d.Write("main.tf", cli.Header+`resource "terraform_data" "old" {}`)
		d.Must("init")
		d.Must("apply", "-auto-approve")
		for _, c := range []struct{ typeName, body, advice string }{
			{"nodeconfig_userdata", "target = \"al2023\"\n kubernetes_version = \"1.34\"\n bootstrapped_by = \"eks\"", "owns nothing remote"},
			{"nodeconfig_port_allocation", "tenants = []\n from = 20000\n to = 20999", "import them"},
		} {
			d.Write("main.tf", cli.Header+"resource "+c.typeName+" new {\n"+c.body+"\n}"+movedBlock("terraform_data.old", c.typeName+".new"))
			testkit.Contains(t, d.Fail("plan"), c.typeName+" cannot take over the state of terraform_data", c.advice)
		}
	}
}

func TestAMoveToAnotherRegistryKeepsThePorts(t *testing.T) {
	t.Parallel()
	allocation := func(host, name, tenants string) string {
		return `terraform {
  required_providers {
    nodeconfig = { source = "` + host + `/nodeconfig/nodeconfig" }
  }
}
resource "nodeconfig_port_allocation" "` + name + `" {
  tenants = ` + tenants + `
  from    = 20000
  to      = 20999
}
output "ports" { value = nodeconfig_port_allocation.` + name + `.ports }`
	}
	for _, tool := range cli.Current {
		d := cli.New(t, tool)
		d.Write("main.tf", allocation(cli.Hosts[0], "old", `["bob"]`))
		d.Must("init")
		d.Must("apply", "-auto-approve")
		d.Write("main.tf", allocation(cli.Hosts[1], "new", `["alice", "bob"]`)+movedBlock("nodeconfig_port_allocation.old", "nodeconfig_port_allocation.new"))
		d.Must("init")
		d.Must("apply", "-auto-approve")
		expect(t, d.Output("ports").Get, "{bob/api_server: 20000, alice/api_server: 20004}")
	}
}
