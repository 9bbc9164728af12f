//go:build linux

// Package acceptance_test drives the provider with HashiCorp's test framework.
package acceptance_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/provider"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestMain(m *testing.M) { sandbox.Main(m, nil) }

// accept runs the steps on Terraform and on OpenTofu.
func accept(t *testing.T, steps ...resource.TestStep) {
	t.Helper()
	for tool, host := range map[string]string{"terraform": "registry.terraform.io", "tofu": "registry.opentofu.org"} {
		t.Run(tool, func(t *testing.T) {
			t.Setenv("TF_ACC_TERRAFORM_PATH", sandbox.Tool(t, tool, "bin", tool))
			t.Setenv("TF_ACC_PROVIDER_HOST", host)
			t.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp")
			resource.Test(t, resource.TestCase{Steps: steps, ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
				"nodeconfig": func() (tfprotov6.ProviderServer, error) { return provider.NewServer("test"), nil }, //nolint:unparam // the SDK's signature
			}})
		})
	}
}

// says matches a message however the CLI wraps it.
func says(text string) *regexp.Regexp {
	return regexp.MustCompile("(?s)" + strings.NewReplacer(" ", `\s+`, `\.\.\.`, ".*").Replace(regexp.QuoteMeta(text)))
}

func has(address, attribute, text string) statecheck.StateCheck {
	return statecheck.ExpectKnownValue(address, tfjsonpath.New(attribute), knownvalue.StringRegexp(says(text)))
}

func al2023(kind, endpoint, body string) string {
	return fmt.Sprintf(`
%s "nodeconfig_userdata" "a" {
  target             = "al2023"
  kubernetes_version = "1.34"
  cluster {
    name                  = "prod"
    endpoint              = %s
    certificate_authority = %q
    service_cidr          = "172.20.0.0/16"
  }
  %s
}
`, kind, endpoint, certs.SampleCA, body)
}

const endpoint = `"https://eks.example.com"`

func TestAccDataSource(t *testing.T) {
	const address = "data.nodeconfig_userdata.a"
	accept(t,
		resource.TestStep{Config: al2023("data", endpoint, "kubelet {\n max_pod = 1\n}"), ExpectError: says(`Did you mean "max_pods"`)},
		resource.TestStep{
			Config:      al2023("data", endpoint, "kubelet {\n extra_config = { maxPod = 1 }\n max_pods = 1.5\n}\n taint {\n key = \"a\"\n effect = \"Nope\"\n}"),
			ExpectError: says(`[kubelet-field-unknown]...extra_config = {...[kubelet-value]...max_pods = 1.5...[taint-invalid]...effect = "Nope"`),
		},
		resource.TestStep{
			Config: `
variable "kubelet" {
  type    = object({ podsPerCore = optional(number), maxPods = optional(number), evictionHard = optional(map(string)) })
  default = { podsPerCore = "4", evictionHard = { "memory.available" = null } }
}` + al2023("data", endpoint, `
  gzip   = true
  labels = { a = "b", unset = null }
  kubelet {
    pod_pids_limit           = 9007199254740991
    memory_throttling_factor = 0.7
    feature_gates            = { MemoryQoS = true }
    extra_config             = [var.kubelet, "eventRecordQPS: 0", { systemReserved = { cpu = 1 }, clusterDNS = toset(["10.0.0.1"]) }]
  }`),
			ConfigStateChecks: []statecheck.StateCheck{
				has(address, "effective_kubelet_config", `{"clusterDNS":["10.0.0.1"],"eventRecordQPS":0,"featureGates":{"MemoryQoS":true},"memoryThrottlingFactor":0.7,"podPidsLimit":9007199254740991,"podsPerCore":4,"systemReserved":{"cpu":"1"}}`),
				has(address, "rendered", `"--node-labels=a=b"`),
				has(address, "rendered_base64", "H4sI"),
				statecheck.ExpectKnownValue(address, tfjsonpath.New("fragment"), knownvalue.Null()),
				statecheck.ExpectSensitiveValue(address, tfjsonpath.New("parts")),
				statecheck.ExpectSensitiveValue(address, tfjsonpath.New("rendered")),
			},
		})
}

func TestAccResource(t *testing.T) {
	const address = "nodeconfig_userdata.a"
	later := func(pods int) string {
		return fmt.Sprintf("variable \"pods\" { default = %d }\nresource \"terraform_data\" \"cluster\" { input = %s }\n", pods, endpoint) +
			al2023("resource", "terraform_data.cluster.output", "kubelet {\n pods_per_core = var.pods\n}\n script {\n content = \"true\"\n}")
	}
	planned := func(checks ...plancheck.PlanCheck) resource.ConfigPlanChecks {
		return resource.ConfigPlanChecks{PreApply: checks}
	}
	accept(t,
		// The endpoint is unknown, and the bad value comes from a variable.
		resource.TestStep{Config: later(-1), PlanOnly: true, ExpectError: says("pods_per_core must be at least 0")},
		resource.TestStep{
			Config: later(4),
			ConfigPlanChecks: planned(
				plancheck.ExpectUnknownValue(address, tfjsonpath.New("rendered")),
				plancheck.ExpectKnownValue(address, tfjsonpath.New("parts"), knownvalue.ListSizeExact(3))),
			ConfigStateChecks: []statecheck.StateCheck{has(address, "rendered", "eks.example.com")},
		},
		resource.TestStep{
			Config: "resource \"terraform_data\" \"other\" {}\n" + al2023("resource", endpoint, "depends_on = [terraform_data.other]\n kubelet {\n pods_per_core = 5\n}"),
			ConfigPlanChecks: planned(
				plancheck.ExpectResourceAction(address, plancheck.ResourceActionUpdate),
				plancheck.ExpectKnownValue(address, tfjsonpath.New("rendered"), knownvalue.StringRegexp(says("podsPerCore: 5")))),
		},
		resource.TestStep{ResourceName: address, ImportState: true, ImportStateId: "a", ExpectError: says("owns nothing remote")},
	)
}

func TestAccAWS(t *testing.T) {
	fake := testkit.NewEC2(t)
	accept(t, resource.TestStep{Config: al2023("data", endpoint, "")})
	if requests, _ := fake.Seen(); len(requests) > 0 {
		t.Errorf("rendering asked AWS %v", requests)
	}
	template := func(body string) string { return "data \"nodeconfig_launch_template\" \"a\" {\n" + body + "\n}\n" }
	accept(t,
		resource.TestStep{Config: template(`version = "latest"`), ExpectError: says(`exactly one of id and name...is not "$Latest"`)},
		resource.TestStep{Config: template(`name = "other"`), ExpectError: says("[aws]...was not found in us-west-2")},
		resource.TestStep{
			Config: "provider \"nodeconfig\" {\n timeout = \"1m\"\n assume_role {\n role_arn = \"arn:aws:iam::123456789012:role/a\"\n}\n}\n" + template("name = \"base\"\n version = \"$Latest\"") + `
data "nodeconfig_max_pods" "a" { instance_types = ["m5.large", "m5.8xlarge"] }` + al2023("data", endpoint, `
  strict             = true
  existing_user_data = data.nodeconfig_launch_template.a.user_data
  kubelet {
    max_pods      = data.nodeconfig_max_pods.a.max_pods
    kube_reserved = data.nodeconfig_max_pods.a.kube_reserved
  }`),
			ConfigStateChecks: []statecheck.StateCheck{
				statecheck.ExpectKnownValue("data.nodeconfig_launch_template.a", tfjsonpath.New("resolved_version"), knownvalue.Int64Exact(3)),
				has("data.nodeconfig_launch_template.a", "image_id", "ami-3"),
				has("data.nodeconfig_userdata.a", "rendered", `#!/bin/sh...cpu: "150m"...maxPods: 29`),
			},
		})
}

func TestAccPortAllocation(t *testing.T) {
	const address = "nodeconfig_port_allocation.a"
	config := func(tenants string, from, to int, more string) string {
		return fmt.Sprintf("resource \"nodeconfig_port_allocation\" \"a\" {\n tenants = %s\n from = %d\n to = %d\n %s\n}\n", tenants, from, to, more)
	}
	planned := func(tenant string, port int64) resource.ConfigPlanChecks {
		return resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
			plancheck.ExpectKnownValue(address, tfjsonpath.New("ports").AtMapKey(tenant).AtMapKey("api_server"), knownvalue.Int64Exact(port)),
		}}
	}
	const bundles = `
resource "nodeconfig_usernetes_bundle" "bob" {
  name               = "bob"
  kubernetes_version = "1.34.3"
  ports_in_use       = data.usernetes_bundle.other.host_ports
  ports { api_server = nodeconfig_port_allocation.a.ports["bob"].api_server }
}
data "usernetes_bundle" "other" {
  provider           = nodeconfig
  name               = "other"
  kubernetes_version = "1.34.3"
  ports {
    etcd    = 2001
    kubelet = 2002
    flannel = 2003
  }
}
`
	accept(t,
		resource.TestStep{Config: config(`["bob", "carol"]`, 20000, 20007, "") + bundles, ConfigPlanChecks: planned("carol", 20004)},
		resource.TestStep{Config: config(`["alice", "bob", "carol"]`, 20000, 20007, ""), ExpectError: says(`no ports for "alice"`)},
		resource.TestStep{Config: config(`["bob", "carol"]`, 20000, 20007, "exclude = [20005]"), ExpectError: says(`20005/tcp (etcd) from the tenant "carol"`)},
		resource.TestStep{Config: config(`["alice", "carol"]`, 19000, 21000, ""), ConfigPlanChecks: planned("carol", 20004)},
	)
	// While there are no tenants to disturb, a name may be unknown.
	accept(t, resource.TestStep{
		Config:            "resource \"terraform_data\" \"name\" { input = \"dave\" }\n" + config(`["carol", terraform_data.name.output]`, 19000, 21000, ""),
		ConfigStateChecks: []statecheck.StateCheck{statecheck.ExpectKnownValue(address, tfjsonpath.New("ports").AtMapKey("dave").AtMapKey("etcd"), knownvalue.Int64Exact(19005))},
	})
	accept(t, resource.TestStep{
		Config:           "import {\n to = " + address + "\n id = \"bob = 20443, 20379, 20250, 20472\"\n}\n" + config(`["alice", "bob"]`, 20000, 21000, ""),
		ConfigPlanChecks: planned("bob", 20443),
	})
}
