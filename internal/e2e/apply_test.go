//go:build linux

package e2e_test

import (
	"fmt"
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

func TestDynamicBlocksMayTurnOutAbsent(t *testing.T) {
	eachCLI(t, `
variable "on" { default = false }
resource "terraform_data" "late" { input = var.on ? ["http://proxy.test:3128"] : [] }

resource "nodeconfig_userdata" "n" {
  target             = "kubeadm"
  kubernetes_version = "1.34.3"
  dynamic "proxy" {
    for_each = terraform_data.late.output
    content {
      https    = proxy.value
      no_proxy = ["*"]
    }
  }
  dynamic "kubelet" {
    for_each = terraform_data.late.output
    content {
      extra_config = { podsPerCore = 4 }
      logging { verbosity = 3 }
    }
  }
  kubeadm {
    role = "init"
    dynamic "external_etcd" {
      for_each = terraform_data.late.output
      content { endpoints = ["https://etcd.test:2379"] }
    }
  }
}

resource "nodeconfig_usernetes_bundle" "n" {
  name               = "alice"
  kubernetes_version = "1.34.3"
  dynamic "ports" {
    for_each = terraform_data.late.output
    content { api_server = 26443 }
  }
}

output "n" {
  value = { absent = nodeconfig_userdata.n.kubelet == null, preview = nodeconfig_userdata.n.preview, port = nodeconfig_usernetes_bundle.n.host_ports[0] }
  sensitive = true
}
`, func(t *testing.T, d *cli.Dir) {
		for _, on := range []bool{false, true, false} {
			variable := fmt.Sprint("-var=on=", on)
			d.Must("apply", "-auto-approve", variable)
			d.Must("plan", "-detailed-exitcode", variable)
			if out := d.Output("n"); on {
				expect(t, out.Get, "{absent: false, port: 26443/tcp}")
				testkit.Contains(t, out.Get("preview").Text, "proxy.test", "etcd.test", "podsPerCore")
			} else {
				expect(t, out.Get, "{absent: true, port: 6443/tcp}")
			}
		}
	})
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
