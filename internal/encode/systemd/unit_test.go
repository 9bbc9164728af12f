package systemd_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
)

// Each row's variables are those that systemd-analyze verify of systemd 252 shows for the text as a drop-in.
var dropIns = []struct {
	name, text string
	variables  []string
	// ignored is a piece of the reason for the first line that systemd skips.
	ignored  string
	isBroken bool
}{
	{name: "clean", text: "[Unit]\nAfter=a.service\n\n[Service]\nEnvironment=A=1\n", variables: []string{"A=1"}},
	{name: "spaces", text: "  [Service]  \n\tEnvironment = A=1 \n", variables: []string{"A=1"}},
	{name: "a section twice", text: "[Service]\nEnvironment=A=1\n[Unit]\n[Service]\nEnvironment=B=1\n", variables: []string{"A=1", "B=1"}},
	{name: "a cleared list", text: "[Service]\nEnvironment=A=1\nEnvironment=\nEnvironment=B=1\n", variables: []string{"B=1"}},
	{name: "another program's section", text: "[X-Mine]\nEnvironment=A=1\n"},

	{name: "no section", text: "Environment=A=1\n", ignored: "before the first section"},
	{name: "before the section", text: "Environment=A=[1]\n[Service]\nEnvironment=B=1\n", variables: []string{"B=1"}, ignored: "before the first section"},
	{name: "a header after a word", text: "x [Service]\nEnvironment=A=1\n", ignored: "not Key=value"},
	{name: "a service's key in Unit", text: "[Unit]\nEnvironment=A=1\n", ignored: "Move it to [Service]"},
	{name: "a unit's key in Service", text: "[Service]\nAfter=a.service\n", ignored: "Move it to [Unit]"},
	{name: "a section in lower case", text: "[service]\nEnvironment=A=1\n", ignored: "none of"},
	{name: "a line without a value", text: "[Service]\nSECRET\nEnvironment=A=1\n", variables: []string{"A=1"}, ignored: "not Key=value"},
	{name: "a no-break space", text: "[Service]\n\u00a0Environment=A=1\n", ignored: "not Key=value"},

	{name: "a continued line", text: "[Service]\nEnvironment=\"A=1\\\n  b\" \\\n B=1\n", variables: []string{"A=1   b", "B=1"}},
	{name: "a comment in a continued line", text: "[Service]\nEnvironment=A=1 \\\n# c\n ; d\n B=1\n", variables: []string{"A=1", "B=1"}},
	{name: "a comment is not continued", text: "[Service]\n# c \\\nEnvironment=A=1\n", variables: []string{"A=1"}},
	{name: "a blank line ends a continued one", text: "[Service]\nEnvironment=A=1 \\\n\nEnvironment=B=1\n", variables: []string{"A=1", "B=1"}},
	{name: "an escaped backslash", text: "[Service]\nSyslogIdentifier=a\\\\\nEnvironment=B=1\n", variables: []string{"B=1"}},
	{name: "a backslash at the end", text: "[Service]\nEnvironment=A=1 \\\n", variables: []string{"A=1"}},
	{name: "a long line", text: "[Service]\nEnvironment=A=" + strings.Repeat("a", 9000) + "\n", variables: []string{"A=" + strings.Repeat("a", 9000)}},

	{name: "text after a header", text: "[Service]\nEnvironment=A=1\n[Service] # SECRET\nEnvironment=B=1\n", variables: []string{"A=1"}, isBroken: true},
	{name: "an open header", text: "[Service\nEnvironment=A=1\n", isBroken: true},
	{name: "an open header before a whole one", text: "[Unit\n[Service]\nEnvironment=A=1\n", isBroken: true},
}

var savings = map[string]func(string) string{
	"LF":                  func(s string) string { return s },
	"CRLF":                func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":                  func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"BOM":                 func(s string) string { return blob.BOM + s },
	"blank lines":         func(s string) string { return "\n\n" + s + "\n\n" },
	"no final line break": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

func TestDropInsAreReadAsSystemdReadsThem(t *testing.T) {
	for _, c := range dropIns {
		for way, save := range savings {
			t.Run(c.name+"/"+way, func(t *testing.T) {
				unit, err := systemd.ParseUnit(save(c.text))
				if (err != nil) != c.isBroken {
					t.Errorf("the error is %v", err)
				}
				if got := unit.Variables(); !slices.Equal(got, c.variables) {
					t.Errorf("the variables are %q, not %q", got, c.variables)
				}
				why := ""
				if ignored := unit.Ignored(); len(ignored) > 0 {
					why = ignored[0].WhyIgnored()
				}
				if (why == "") != (c.ignored == "") || !strings.Contains(why, c.ignored) {
					t.Errorf("the reason for skipping a line is %q, not %q", why, c.ignored)
				}
				if err != nil {
					why += err.Error()
				}
				if strings.Contains(why, "SECRET") {
					t.Errorf("%q quotes the file", why)
				}
			})
		}
	}
}

func TestAppendedLinesContinueASection(t *testing.T) {
	unit, err := systemd.ParseAppended(systemd.Service, "Environment=A=1\n[Unit]\nEnvironment=B=1\n")
	if got := unit.Variables(); err != nil || !slices.Equal(got, []string{"A=1"}) {
		t.Errorf("the variables are %q (%v)", got, err)
	}
}

func TestCommandsAndFilesCountOnlyInService(t *testing.T) {
	unit, err := systemd.ParseUnit("[Service]\nEnvironmentFile=-/a\nExecStart=\nExecStart=/bin/k --v=2 \\\n $ARGS\n[Unit]\nEnvironmentFile=/b\nExecStart=/bin/k --v=3\n")
	if err != nil {
		t.Fatal(err)
	}
	if files := unit.EnvironmentFiles(); !slices.Equal(files, []string{"/a"}) {
		t.Errorf("the files are %q", files)
	}
	if args, uses, ok := unit.Command(); !ok || args != "--v=2" || !slices.Equal(uses, []string{"ARGS"}) {
		t.Errorf("the command has %q and %q", args, uses)
	}
}
