package userdata_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func documents(r pipeline.Result) string {
	return r.Outputs["rendered_base64"].Text + r.Outputs["fragment"].Text
}

// describing are the inputs that say something about the node on which no byte depends.
var describing = []string{"runtime.containerd_version", "bottlerocket.version", "script.show", "taint.startup", "ami_type"}

// refuses reports whether a row of a support table fails the plan for any value but its exceptions.
func refuses(rule target.Rule) bool {
	mayBeAccepted := rule.Code == problem.Check(problem.Doubt{Code: problem.Displaced})
	return rule.Code != nil && !problem.IsAdvice(rule.Code) && !mayBeAccepted && !rule.Only.MayBeSet()
}

// setsOtherRows reports whether an input is judged by the rows of the settings that it has.
func setsOtherRows(input string) bool {
	return input == "kubelet.extra_config" || input == "kubelet.defaults"
}

// withChecksOff lets a setting be rendered that would be refused only for the value of its sample.
func withChecksOff(config value.Value) value.Value {
	var off []string
	for _, code := range problem.Codes {
		if !code.Fixed && code != problem.Overwritten {
			off = append(off, code.ID)
		}
	}
	return config.Replace(value.Strings(off...), "ignore_checks")
}

// rowLayers has, from a target's testdata/rows.yaml and from this package's, what some rows need in order to be judged:
// under "both" the settings beside which an input can be set, and under "with" a value in place of its sample.
// "refused" marks a row that the table leaves to a rule of the target's, which refuses that value.
func rowLayers(t *testing.T, name string) value.Value {
	t.Helper()
	rows := testkit.YAML(t, testkit.ReadFile(t, "testdata/rows.yaml"))
	if own, err := os.ReadFile(ownData(name, "rows.yaml")); err == nil {
		rows = testkit.Merge(rows, testkit.YAML(t, string(own)))
	}
	return rows.MapStrings(strings.NewReplacer("CA_PEM", testkit.FixedCA(t).Cert).Replace)
}

// overlay is testkit.Merge, but joins the first block of each list with that of the other, where Merge would replace it.
func overlay(under, over value.Value) value.Value {
	if under.Kind == value.List && over.Kind == value.List && len(under.Items) > 0 && len(over.Items) > 0 && over.Items[0].Kind == value.Map {
		return value.ListOf(overlay(under.Items[0], over.Items[0]))
	}
	if under.Kind != value.Map || over.Kind != value.Map {
		return over.Or(under)
	}
	for key, field := range over.Fields {
		under = under.Replace(overlay(under.Get(key), field), key)
	}
	return under
}

// Every row of every support table is judged. An input that is honoured must be rendered, and one that is not must be refused.
func TestEachSettingChangesTheOutputOrIsRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, config value.Value, support target.Support) {
		name := config.Get("target").Text
		config = withChecksOff(config)
		if name != "al2" {
			config.Put(value.Str("1.37.0"), "kubernetes_version")
		}
		rows := rowLayers(t, name)
		for _, in := range inputs(userdata.Schema(), "") {
			layer := func(key string) value.Value {
				return testkit.Typed(t, userdata.Schema().Type(), rows.Get(in.name, key))
			}
			with := overlay(overlay(overlay(config, in.config), layer("both")), layer("with"))
			without := overlay(overlay(config, in.without), layer("both"))
			rule := support.Lookup(in.name)
			if strings.HasPrefix(in.name, "kubelet.register_with_taints") && !refuses(rule) {
				rule = support.Lookup("taint")
			}
			if rows.Get(in.name, "refused").IsTrue() {
				rule = target.Unsupported("The target's own rule takes only what the node has anyway.")
			}
			if refuses(rule) {
				expectRefusal(t, in.name, rule, with, without)
			} else {
				expectEffect(t, in.name, with, without)
			}
		}
	})
}

func expectRefusal(t *testing.T, input string, rule target.Rule, with, without value.Value) {
	t.Helper()
	result := userdata.Build(with)
	if result.Outputs == nil {
		return
	}
	if setsOtherRows(input) {
		expectEffect(t, input, with, without)
		return
	}
	sample := with.Get(strings.Split(input, ".")...)
	if isException := rule.Fixed.MayBeSet() && value.Equal(sample, rule.Fixed); !isException {
		t.Errorf("%s passes, though the table refuses it", input)
	}
}

func expectEffect(t *testing.T, input string, with, without value.Value) {
	t.Helper()
	result, plain := userdata.Build(with), userdata.Build(without)
	if result.Outputs == nil {
		t.Errorf("%s is honoured, and its sample is refused. Give it a row in rows.yaml: %v", input, result.Problems)
		return
	}
	if slices.Contains(describing, input) {
		return
	}
	if documents(result) == documents(plain) {
		t.Errorf("%s is honoured, and changes nothing", input)
		return
	}
	if result.Outputs["preview"].Text == plain.Outputs["preview"].Text {
		t.Errorf("%s changes the output, and not the preview", input)
	}
	if checked := userdata.Build(with.Replace(value.Strings("target-ended"), "ignore_checks")); checked.Outputs != nil {
		testkit.FeedBack(t, with, result)
	}
}
