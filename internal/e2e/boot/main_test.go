//go:build linux

package boot_test

import (
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
)

func TestMain(m *testing.M) { boot.Main(m) }

// expect compares what a script prints on a node.
func expect(t *testing.T, n *boot.Node, script, want string) {
	t.Helper()
	equal(t, "on "+n.Name+", `"+script+"`", n.Run(t, script), want)
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %q, not %q", what, got, want)
	}
}

// expectProxy reads the environment of the daemons that are running.
func expectProxy(t *testing.T, n *boot.Node, url string) {
	t.Helper()
	for _, unit := range []string{"containerd", "kubelet"} {
		environment := fmt.Sprintf(`tr '\0' '\n' </proc/"$(systemctl show --value --property=MainPID %s)"/environ`, unit)
		expect(t, n, environment+" | grep ^HTTPS_PROXY=", "HTTPS_PROXY="+url)
	}
	expectSecret(t, n, boot.Secret)
}

// expectSecret fails if a log, systemd or a file that any user can read has a text.
func expectSecret(t *testing.T, n *boot.Node, text string) {
	t.Helper()
	const asNobody = "setpriv --reuid=65534 --regid=65534 --clear-groups "
	grep := "grep -aHF " + shell.Quote(text)
	shown := "{ journalctl --quiet; systemctl show; systemctl show '*'; } | " + grep + "; " + grep + " /var/log/*.log; " +
		"find /etc /run /var/lib/nodeconfig -xdev -type f -exec " + asNobody + grep + " {} +"
	expect(t, n, asNobody+"id -u", "65534")
	expect(t, n, "( set +e; "+shown+"; true ) 2>/dev/null", "")
}

// long marks a scenario that the default run has no time for.
func long(t *testing.T) {
	t.Helper()
	if !boot.WithLong {
		t.Skip("LONG=1 runs this")
	}
}
