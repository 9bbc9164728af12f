package testkit

import (
	"crypto/x509"
	"encoding/pem"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/usernetes"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Build runs nodeconfig_userdata on layers of YAML.
func Build(t testing.TB, layers ...string) pipeline.Result {
	t.Helper()
	return userdata.Build(Config(t, userdata.Schema(), layers...))
}

// Suite is the files of cases for one type of the provider.
type Suite struct {
	TypeName string
	Block    schema.Block
	Build    func(value.Value) pipeline.Result
	// pattern finds the files, from the top of the checkout.
	pattern string
}

// UserData is the suite of nodeconfig_userdata.
func UserData() Suite {
	return Suite{"nodeconfig_userdata", userdata.Schema(), userdata.Build, "internal/userdata/testdata/cases/*.yaml"}
}

// Usernetes is the suite of nodeconfig_usernetes_bundle.
func Usernetes() Suite {
	return Suite{"nodeconfig_usernetes_bundle", usernetes.Schema(), usernetes.Build, "internal/usernetes/testdata/cases.yaml"}
}

// Suites lists them all.
func Suites() []Suite { return []Suite{UserData(), Usernetes()} }

// Case is one configuration, and what must come of it.
type Case struct {
	File, Name string
	Config     value.Value
	// Want has the problems as Expect takes them, and under an output's name the pieces that Contains
	// takes. unchanged asks that the existing data comes back as it was.
	Want value.Value
}

// Files lists the suite's files.
func (s Suite) Files(t testing.TB) []string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(Root(t), s.pattern))
	if len(files) == 0 {
		t.Fatalf("there is no %s", s.pattern)
	}
	return files
}

// Load reads one file. Each case's config is laid over the file's base.
// CA_PEM, CA_KEY, CA_BASE64 and CA_HASH stand for FixedCA, and OTHER_PEM for another.
func (s Suite) Load(t testing.TB, file string) []Case {
	t.Helper()
	ca := FixedCA(t)
	der, _ := pem.Decode([]byte(ca.Cert))
	cert, err := x509.ParseCertificate(der.Bytes)
	if err != nil {
		t.Fatal(err)
	}
	fill := strings.NewReplacer("CA_PEM", ca.Cert, "CA_KEY", ca.Key, "CA_BASE64", blob.Base64(ca.Cert), "CA_HASH", kubeadm.Hash(cert), "OTHER_PEM", certs.SampleCA)
	doc := YAML(t, ReadFile(t, file)).MapStrings(fill.Replace)
	inputs, seen := s.Block.Type(), map[string]bool{}
	var cases []Case
	for _, c := range doc.Get("cases").Items {
		name := c.Get("name").Text
		if seen[name] {
			t.Fatalf("%s has two cases named %q", file, name)
		}
		seen[name] = true
		cases = append(cases, Case{File: file, Name: name, Config: Typed(t, inputs, Merge(doc.Get("base"), c.Get("config"))), Want: c})
	}
	return cases
}

// Cases lists the cases of every file.
func (s Suite) Cases(t testing.TB) []Case {
	t.Helper()
	var cases []Case
	for _, file := range s.Files(t) {
		cases = append(cases, s.Load(t, file)...)
	}
	return cases
}

// ID names the case among all of its suite.
func (c Case) ID() string { return filepath.Base(c.File) + "/" + c.Name }

// Run runs every case, and compares the outputs of each that renders with its digest.
func (s Suite) Run(t *testing.T) {
	t.Helper()
	for _, file := range s.Files(t) {
		var rendered []Digest
		for _, c := range s.Load(t, file) {
			result := s.Build(c.Config)
			t.Run(c.ID(), func(t *testing.T) { s.Judge(t, c, result) })
			if result.Outputs != nil && !c.Config.HasUnknown() {
				rendered = append(rendered, Digest{Case: c.Name, Sum: s.Sum(value.Value{Kind: value.Map, Fields: result.Outputs})})
			}
		}
		compareDigests(t, file, rendered)
	}
}

// Judge fails unless a result is what its case wants.
func (s Suite) Judge(t *testing.T, c Case, result pipeline.Result) {
	t.Helper()
	Expect(t, result, c.Want.Get("problems").Texts()...)
	for _, a := range s.Block.Attrs {
		if pieces := c.Want.Get(a.Name); a.Output && pieces.IsKnown() {
			Contains(t, flatten(Outputs(t, result).Get(a.Name)), pieces.Texts()...)
		}
	}
	rendered := result.Outputs["rendered"]
	if c.Want.Get("unchanged").IsTrue() && rendered.Text != c.Config.Get("existing_user_data").Text {
		t.Errorf("the existing data changed to:\n%s", rendered.Text)
	}
	if rendered.IsKnown() {
		FeedBack(t, c.Config, result)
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
func FeedBack(t testing.TB, config value.Value, result pipeline.Result) {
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
