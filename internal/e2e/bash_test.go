//go:build linux

package e2e_test

import (
	"os/exec"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestBashKeepsText(t *testing.T) {
	file := t.TempDir() + "/a b/c"
	testkit.Property(t, func(t *rapid.T) {
		text := testkit.AnyText().Draw(t, "text")
		script := shell.WriteFile(file, text, "0600") + "cat " + shell.Quote(file) + "\nprintf %s " + shell.Quote(text) + "\n"
		out, err := exec.Command("bash", "-ec", script).Output()
		parsed, fault := shell.Parse(script, 1)
		if err != nil || string(out) != text+text || !blob.IsASCII(script) || fault != nil || parsed.Writes[0].Content != text {
			t.Fatalf("%v, %q, %+v from:\n%s", err, out, parsed.Writes, script)
		}
	})
}
