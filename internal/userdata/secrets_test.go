package userdata_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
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
