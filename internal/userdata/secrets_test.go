package userdata_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestSecretsStayOutOfWhatIsShown(t *testing.T) {
	suite := testkit.UserData()
	suite.KeepsSecrets(t, suite.Carriers(t, base))
}

func TestAMaskedChangeChangesThePreview(t *testing.T) {
	for _, c := range testkit.UserData().Carriers(t, base) {
		a, b := userdata.Build(c.With("AAAA")), userdata.Build(c.With("BBBB"))
		if a.Outputs != nil && documents(a) != documents(b) && a.Outputs["preview"].Text == b.Outputs["preview"].Text {
			t.Errorf("the secret in %s changes the output and not the preview", c.With("AAAA").JSON())
		}
	}
}

// The second rendering's variable has to beat the first one's file.
func TestAnOverrideReplacesAProxyWithAPassword(t *testing.T) {
	first := testkit.Outputs(t, testkit.Build(t, base["al2"], `proxy: {https: "http://u:p@old.test", no_proxy: ["*"]}`))
	second := testkit.Build(t, base["al2"], testkit.Text("existing_user_data", first.Get("rendered").Text), `{overrides: [proxy], proxy: {https: "http://new.test", no_proxy: ["*"]}}`)
	testkit.Expect(t, second)
	testkit.Contains(t, testkit.Outputs(t, second).Get("rendered").Text, "zz-nodeconfig_002.conf.nodeconfig.env", `HTTPS_PROXY="http://new.test"`)
}

func TestDecodeLeavesWhatComesAtBoot(t *testing.T) {
	out := testkit.Outputs(t, testkit.Build(t, base["al2023"], "{labels: {a: b}, at_boot: {labels.late: echo}}"))
	decoded := value.MapOf(userdata.Decode(out.Get("rendered").Text, "1.34"))
	testkit.Contains(t, decoded.Get("settings", "labels").JSON(), `{"a":"b"}`)
	testkit.Contains(t, strings.Join(decoded.Get("unconverted").Texts(), "\n"), `labels["late"]`, "at_boot")
}

// The earlier command would still run, and a node on which it fails would not join.
func TestAValueCannotOverrideACommand(t *testing.T) {
	const login = "runtime: {registry_auth: [{registry: a.test, username: u%s}]}"
	for _, target := range []string{"al2023", "al2", "kubeadm"} {
		for command, literal := range map[string]string{
			"at_boot: {labels.a: echo x}": "labels: {a: b}",
			fmt.Sprintf(login, "") + "\nat_boot: {runtime.registry_auth.a.test.password: cat /p}": fmt.Sprintf(login, ", password: p"),
		} {
			first := testkit.Outputs(t, testkit.Build(t, base[target], command)).Get("rendered").Text
			second := testkit.Build(t, base[target], literal, "overrides: [labels, runtime]", testkit.Text("existing_user_data", first))
			testkit.Contains(t, fmt.Sprint(second.Problems), "[conflict]", "from a command of at_boot")
		}
	}
}

// EC2 takes 16 KB, and the user's own files need most of that.
func TestSecretsTakeLittleRoom(t *testing.T) {
	const ecr = "111122223333.dkr.ecr.us-west-2.amazonaws.com"
	for layer, most := range map[string]int64{
		"runtime: {registry_auth: [{registry: harbor.example.com, username: nodes, password: correct-horse-battery}]}":                                     2000,
		"at_boot: {labels.example.com/zone: imds /latest/meta-data/placement/availability-zone}":                                                           3500,
		"{runtime: {registry_auth: [{registry: " + ecr + ", username: AWS}]}, at_boot: {'runtime.registry_auth[0].password': aws ecr get-login-password}}": 3500,
	} {
		out := testkit.Outputs(t, testkit.Build(t, "{target: al2023, kubernetes_version: 1.34.3, bootstrapped_by: eks}", layer))
		if size, _ := out.Get("size_bytes").Int64(); size >= most {
			t.Errorf("%s takes %d bytes", layer, size)
		}
	}
}
