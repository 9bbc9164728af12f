//go:build linux

package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// lateBlocks has single blocks whose for_each is unknown at plan: with a required attribute, a passthrough,
// a sensitive attribute, and further blocks inside.
const lateBlocks = `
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
  dynamic "runtime" {
    for_each = terraform_data.late.output
    content {
      registry_mirror {
        registry  = "docker.io"
        endpoints = ["https://mirror.test"]
      }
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

data "nodeconfig_userdata" "without" {
  target             = "kubeadm"
  kubernetes_version = "1.34.3"
  kubeadm { role = "init" }
}

output "n" {
  sensitive = true
  value = {
    as_without = nodeconfig_userdata.n.rendered == data.nodeconfig_userdata.without.rendered
    rendered   = nodeconfig_userdata.n.rendered
    port       = nodeconfig_usernetes_bundle.n.host_ports[0]
  }
}
`

func TestDynamicBlocksMayTurnOutAbsent(t *testing.T) {
	eachCLI(t, lateBlocks, func(t *testing.T, d *cli.Dir) {
		for _, on := range []bool{false, true, false} {
			variable := fmt.Sprint("-var=on=", on)
			d.Must("apply", "-auto-approve", variable)
			d.Must("plan", "-detailed-exitcode", variable)
			out := d.Output("n")
			if on {
				expect(t, out.Get, "{as_without: false, port: 26443/tcp}")
				for _, setting := range []string{"proxy.test", "etcd.test", "mirror.test", "podsPerCore", "verbosity"} {
					testkit.Contains(t, out.Get("rendered").Text, setting)
				}
			} else {
				expect(t, out.Get, "{as_without: true, port: 6443/tcp}")
			}
		}
	})
}

func TestABlockNeedsItsRequiredAttributesOnlyIfPresent(t *testing.T) {
	eachCLI(t, "", func(t *testing.T, d *cli.Dir) {
		write := func(blocks string) {
			d.Write("node.tf", `resource "nodeconfig_userdata" "n" {
  target             = "kubeadm"
  kubernetes_version = "1.34.3"
  kubeadm {
    role = "init"
    `+blocks+`
  }
}`)
		}
		write("pki {}")
		testkit.Contains(t, d.Must("plan"), "1 to add")
		write("external_etcd {}")
		testkit.Contains(t, d.Fail("plan"), "node.tf line 6", `The argument "endpoints" is required`)
		write("external_etcd { endpoints = [] }")
		testkit.Contains(t, d.Fail("plan"), "node.tf line 6", "kubeadm.external_etcd.endpoints: endpoints must be set")
		write("external_etcd {\n endpoints = null\n ca_cert = \"a\"\n}")
		testkit.Contains(t, d.Fail("plan"), "node.tf line 7", "kubeadm.external_etcd.endpoints: endpoints must be set")
	})
}

func TestAPassthroughPastTheDepthLimitIsRefused(t *testing.T) {
	deep := strings.Repeat("[", 600) + strings.Repeat("]", 600)
	eachCLI(t, `resource "nodeconfig_userdata" "n" { settings = jsondecode("`+deep+`") }`, func(t *testing.T, d *cli.Dir) {
		testkit.Contains(t, d.Fail("plan"), "[input-too-large]", "nested deeper than 512 levels")
	})
}
