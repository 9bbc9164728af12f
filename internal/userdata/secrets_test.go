package userdata_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// becomesName is a secret of which a part, unless it is quoted, reads as a key or a flag. Messages need those names.
var becomesName = regexp.MustCompile(`(?s)\n.*:(\s|$)|(^|\s)['"\\]*-`)

// carrier is a place where people put a secret, which SECRET stands for.
type carrier struct{ input, target, config string }

func carriers(t *testing.T) (list []carrier) {
	t.Helper()
	for input, entries := range testkit.YAML(t, testkit.ReadFile(t, "testdata/secrets.yaml")).Fields {
		for _, entry := range entries.Items {
			targets := entry.Get("targets").Texts()
			if targets == nil {
				targets = slices.Collect(maps.Keys(base))
			}
			for _, target := range targets {
				list = append(list, carrier{input, target, entry.Get("config").JSON()})
			}
		}
	}
	slices.SortFunc(list, func(a, b carrier) int { return strings.Compare(a.target+a.config, b.target+b.config) })
	return list
}

func TestEverySensitiveInputHasACarrier(t *testing.T) {
	all := carriers(t)
	var visit func(b schema.Block, prefix string)
	visit = func(b schema.Block, prefix string) {
		for _, a := range b.Attrs {
			if a.Sensitive && !a.Output && !slices.ContainsFunc(all, func(c carrier) bool { return c.input == prefix+a.Name }) {
				t.Errorf("testdata/secrets.yaml lacks %s", prefix+a.Name)
			}
		}
		for _, child := range b.Blocks {
			visit(child, prefix+child.Name+".")
		}
	}
	visit(userdata.Schema(), "")
}

func TestSecretsStayOutOfWhatIsShown(t *testing.T) {
	for _, c := range carriers(t) {
		t.Run(c.input+"/"+c.target, func(t *testing.T) {
			config := testkit.Config(t, userdata.Schema(), base[c.target], c.config)
			testkit.Property(t, func(r *rapid.T) {
				secret := testkit.Secrets().Draw(r, "secret")
				result := userdata.Build(config.MapStrings(strings.NewReplacer("SECRET", secret).Replace))
				if c.input == "existing_user_data" && becomesName.MatchString(secret) {
					r.Skip()
				}
				shown := result.Findings().JSON()
				for _, a := range userdata.Schema().Attrs {
					if a.Output && !a.Sensitive {
						shown += result.Outputs[a.Name].JSON()
					}
				}
				if testkit.ShowsSecret(shown) {
					r.Fatalf("%q in %s shows in %s", secret, c.config, shown)
				}
			})
		})
	}
}

func TestAMaskedChangeChangesThePreview(t *testing.T) {
	for _, c := range carriers(t) {
		build := func(secret string) pipeline.Result {
			return userdata.Build(testkit.Config(t, userdata.Schema(), base[c.target], strings.ReplaceAll(c.config, "SECRET", secret)))
		}
		a, b := build("AAAA"), build("BBBB")
		if a.Outputs != nil && documents(a) != documents(b) && a.Outputs["preview"].Text == b.Outputs["preview"].Text {
			t.Errorf("on %s, %s changes the output and not the preview", c.target, c.config)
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
