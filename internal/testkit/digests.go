package testkit

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Digest pins the outputs of one case.
type Digest struct{ Case, Sum string }

// Sum is the digest of the outputs in a state, but for findings, whose words may get better.
func (s Suite) Sum(state value.Value) string {
	outputs := value.Fields{}
	for _, a := range s.Block.Attrs {
		if a.Output && a.Name != pipeline.Findings.Name {
			outputs[a.Name] = state.Get(a.Name)
		}
	}
	if preview := outputs["preview"]; preview.IsKnown() { // that line follows from the rest
		preview.Text, _, _ = strings.Cut(preview.Text, userdata.DigestLine)
		outputs["preview"] = preview
	}
	sum := sha256.Sum256([]byte(WithoutNulls(value.MapOf(outputs)).JSON()))
	return fmt.Sprintf("%x", sum[:12])
}

// WithoutNulls drops the attributes that the CLI spells out as null.
func WithoutNulls(v value.Value) value.Value {
	v = v.Clone()
	for i, item := range v.Items {
		v.Items[i] = WithoutNulls(item)
	}
	if v.Kind != value.Map {
		return v
	}
	for key, field := range v.Fields {
		v.Fields[key] = WithoutNulls(field)
	}
	return value.MapOf(v.Fields)
}

func digestFile(cases string) string { return strings.TrimSuffix(cases, ".yaml") + ".digests" }

// readDigests reads the digests that stand beside a file of cases.
func readDigests(t testing.TB, cases string) []Digest {
	t.Helper()
	data, err := os.ReadFile(digestFile(cases))
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	var digests []Digest
	for line := range strings.Lines(string(data)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		digests = append(digests, Digest{Case: name, Sum: sum})
	}
	return digests
}

// compareDigests never rewrites a digest. NODECONFIG_UPDATE=1 adds those of new cases.
func compareDigests(t testing.TB, cases string, rendered []Digest) {
	t.Helper()
	pinned := readDigests(t, cases)
	find := func(list []Digest, name string) int {
		return slices.IndexFunc(list, func(d Digest) bool { return d.Case == name })
	}
	for _, d := range pinned {
		if find(rendered, d.Case) < 0 {
			t.Errorf("%s: %q has a digest, and no longer renders", cases, d.Case)
		}
	}
	for _, d := range rendered {
		switch i := find(pinned, d.Case); {
		case i < 0 && updating():
			pinned = append(pinned, d)
		case i < 0:
			t.Errorf("%s: %q has no digest; run the test with NODECONFIG_UPDATE=1", cases, d.Case)
		case pinned[i].Sum != d.Sum:
			t.Errorf("%s: the outputs of %q changed, which would replace users' nodes. Their digest is now %s", cases, d.Case, d.Sum)
		}
	}
	if updating() && len(pinned) > 0 {
		var text strings.Builder
		for _, d := range pinned {
			text.WriteString(d.Sum + "\t" + d.Case + "\n")
		}
		writeTestdata(t, digestFile(cases), text.String())
	}
}
