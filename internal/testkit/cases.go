package testkit

import (
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Build runs nodeconfig_userdata on layers of YAML.
func Build(t testing.TB, layers ...string) node.Result {
	t.Helper()
	return userdata.Build(Config(t, userdata.Schema(), layers...))
}

// RunCases runs a YAML file of cases. Each has a name, a config that is laid over the file's base,
// the problems that it must have as Expect takes them, and under an output's name the pieces that
// Contains takes. unchanged asks that the existing data comes back as it was.
//
// CA_PEM, CA_KEY, CA_BASE64, CA_HASH and OTHER_PEM stand for a fresh authority and another.
func RunCases(t *testing.T, file string, block schema.Block, build func(value.Value) node.Result) {
	t.Helper()
	ca := NewCA(t)
	der, _ := pem.Decode([]byte(ca.Cert))
	cert, err := x509.ParseCertificate(der.Bytes)
	if err != nil {
		t.Fatal(err)
	}
	fill := strings.NewReplacer("CA_PEM", ca.Cert, "CA_KEY", ca.Key, "CA_BASE64", blob.Base64(ca.Cert), "CA_HASH", kubeadm.Hash(cert), "OTHER_PEM", node.SampleCA)
	doc := YAML(t, ReadFile(t, file)).MapStrings(fill.Replace)
	for _, c := range doc.Get("cases").Items {
		t.Run(c.Get("name").Text, func(t *testing.T) {
			config := Typed(t, block.Type(), Merge(doc.Get("base"), c.Get("config")))
			result := build(config)
			Expect(t, result, c.Get("problems").Texts()...)
			for name, pieces := range c.Fields {
				if _, isOutput := block.Type().Fields[name]; isOutput && name != "name" {
					Contains(t, flatten(Outputs(t, result).Get(name)), pieces.Texts()...)
				}
			}
			if rendered := result.Outputs["rendered"]; rendered.IsKnown() {
				if old := config.Get("existing_user_data").Text; c.Get("unchanged").IsTrue() && rendered.Text != old {
					t.Errorf("the existing data changed to:\n%s", rendered.Text)
				}
				FeedBack(t, config, result)
			} else if c.Get("unchanged").IsTrue() {
				t.Error("nothing was rendered")
			}
		})
	}
}

func flatten(v value.Value) string {
	switch {
	case v.IsUnknown():
		return Unknown
	case v.Kind == value.List:
		return v.JSON()
	case v.Kind != value.Map:
		return v.Text
	}
	var b strings.Builder
	for _, key := range v.Keys() {
		b.WriteString(key + ": " + flatten(v.Fields[key]) + "\n")
	}
	return b.String()
}

// FeedBack fails unless the output, given as existing data with the same settings, comes back unchanged.
func FeedBack(t testing.TB, config value.Value, result node.Result) {
	t.Helper()
	again := config.Clone()
	delete(again.Fields, "allow_merge")
	delete(again.Fields, "strict")
	again.Put(result.Outputs["rendered_base64"], "existing_user_data")
	second := userdata.Build(again)
	if second.Outputs == nil {
		t.Errorf("fed back, the output is refused: %v\n%s", second.Problems, result.Outputs["rendered"].Text)
	} else if second.Outputs["rendered_base64"].Text != result.Outputs["rendered_base64"].Text {
		t.Errorf("fed back, the output changes from:\n%s\nto:\n%s", result.Outputs["rendered"].Text, second.Outputs["rendered"].Text)
	}
}
