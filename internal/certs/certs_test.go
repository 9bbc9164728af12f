package certs_test

import (
	"crypto/x509"
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func parse(t *testing.T, text string) ([]*x509.Certificate, string) {
	t.Helper()
	var problems problem.List
	return certs.Parse(value.Cursor{Value: value.Str(text), Path: problem.At("ca")}, &problems), fmt.Sprint(problems.All())
}

func TestABundleIsTheSameHoweverItIsSaved(t *testing.T) {
	bundle := certs.SampleCA + testkit.FixedCA(t).Cert
	for name, text := range map[string]string{
		"clean":    bundle,
		"CRLF":     strings.ReplaceAll(bundle, "\n", "\r\n"),
		"BOM":      blob.BOM + bundle,
		"indented": strings.ReplaceAll("\n"+bundle, "\n", "\n    "),
		"base64":   blob.Base64(bundle),
	} {
		parsed, problems := parse(t, text)
		testkit.Equal(t, name, certs.PEM(parsed...)+problems, bundle+"[]")
	}
}

func TestAWrongBundleIsRefusedWithItsCause(t *testing.T) {
	for text, cause := range map[string]string{
		certs.SampleCA + certs.SampleCA[:200]:          "cut short",
		strings.ReplaceAll(certs.SampleCA, "\n", `\n`): "in place of its line breaks",
		testkit.FixedCA(t).Key:                         "only certificates",
		"./ca.pem":                                     "not its path",
	} {
		parsed, problems := parse(t, text)
		testkit.Equal(t, cause, len(parsed), 0)
		testkit.Contains(t, problems, cause)
	}
}
