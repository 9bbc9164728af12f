//go:build linux

package e2e_test

import (
	"os/exec"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// eachCLI runs a test in a fresh folder of every CLI that the provider supports.
func eachCLI(t *testing.T, source string, test func(t *testing.T, d *cli.Dir)) {
	t.Helper()
	t.Parallel()
	for _, tool := range cli.All {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			d := cli.New(t, tool)
			d.Write("main.tf", cli.Header+source)
			d.Must("init")
			test(t, d)
		})
	}
}

func TestSettledTenantsKeepKnownPorts(t *testing.T) {
	eachCLI(t, `
variable "late" {
  type    = map(string)
  default = {}
}
variable "more" {
  type    = list(string)
  default = []
}
resource "terraform_data" "late" {
  for_each = var.late
  input    = each.value
}

resource "nodeconfig_port_allocation" "n" {
  tenants = concat(["alice"], var.more, [for name, late in terraform_data.late : late.output if name == "tenant"])
  from    = 20000
  to      = contains(keys(var.late), "to") ? terraform_data.late["to"].output : 20999
  exclude = [for name, late in terraform_data.late : late.output if name == "exclude"]
}

resource "terraform_data" "alices_host" { triggers_replace = nodeconfig_port_allocation.n.ports["alice"] }
output "ports" { value = nodeconfig_port_allocation.n.ports }
`, func(t *testing.T, d *cli.Dir) {
		d.Must("apply", "-auto-approve")
		testkit.Contains(t, d.Fail("plan", `-var=late={tenant="bob"}`), "[port-allocation]", "-target", "!alices_host")
		testkit.Contains(t, d.Must("apply", "-auto-approve", `-var=late={exclude="20004",to="20100"}`, `-var=more=["bob"]`), "!alices_host must be replaced")
		expect(t, d.Output("ports").Get, "{alice/api_server: 20000, bob/api_server: 20005}")
	})
}

func TestTextThatIsNotUTF8ShowsNoChange(t *testing.T) {
	eachCLI(t, `
resource "nodeconfig_userdata" "n" {
  for_each           = toset(["text/cloud-boothook", "text/x-include-url"])
  target             = "al2023"
  kubernetes_version = "1.34"
  bootstrapped_by    = "eks"
  existing_user_data = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: ${each.key}\nContent-Transfer-Encoding: base64\n\n`+blob.Base64("#!/bin/sh\nprintf caf\xe9\n")+`\n--B--\n"
}

output "boothook" {
  value     = nodeconfig_userdata.n["text/cloud-boothook"].parts[0].content
  sensitive = true
}
`, func(t *testing.T, d *cli.Dir) {
		d.Must("apply", "-auto-approve")
		d.Must("plan", "-detailed-exitcode")
		equal(t, "what the boothook prints", testkit.Output(t, exec.Command("bash", "-c", d.Output("boothook").Text)), "caf\xe9")
	})
}
