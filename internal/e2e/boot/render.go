//go:build linux

package boot

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// CLI renders the user data.
const CLI = "tofu"

// Render gives the user data of a nodeconfig_userdata whose body is this HCL.
func Render(t testing.TB, inputs string) string {
	t.Helper()
	return Output(t, inputs, "rendered").Text
}

// HostScript is Render for the output host_script.
func HostScript(t testing.TB, inputs string) string {
	t.Helper()
	return Output(t, inputs, "host_script").Text
}

// Output is Render for any output.
func Output(t testing.TB, inputs, name string) value.Value {
	t.Helper()
	d := cli.New(t, CLI)
	d.Write("main.tf", cli.Header+`
data "nodeconfig_userdata" "node" {
`+inputs+`
}
output "user_data" {
  sensitive = true
  value     = data.nodeconfig_userdata.node.`+name+`
}
`)
	d.Must("init")
	d.Must("apply", "-auto-approve")
	return d.Output("user_data")
}
