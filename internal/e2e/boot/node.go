//go:build linux

package boot

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// Host is a machine that has not booted yet.
type Host struct {
	// Name is its host name.
	Name string
	// Address is a new one unless it is given.
	Address  netip.Addr
	UserData string
	// VM makes it a QEMU guest, which is some ten times slower than a container. Only that has a kernel
	// of its own: cgroups for pods, modules, swap, and the sysctls outside net.
	VM bool
	// Disk is the root folder to start from. The default is the common one.
	Disk    string
	Changes []Change
}

// number is the last of its address.
func (h Host) number() int { return int(h.Address.As4()[3]) }

// machine is a container or a guest.
type machine interface {
	// mount readies the root folder, which is still empty.
	mount(t testing.TB, root string)
	// changes fit the common disk to this kind of machine.
	changes(t testing.TB) []Change
	// start boots a root folder. The machine comes back from its reboots, and stops when the test ends.
	start(t testing.TB, root string, console *os.File)
	// shell is a bash on the machine that reads its standard input.
	shell(ctx context.Context) (*exec.Cmd, error)
}

// Node is a host that is running. Its logs are shown if its test fails.
type Node struct {
	Host
	machine machine
	dir     string
}

// Start switches a host on, and does not wait for it.
func Start(t testing.TB, h Host) *Node {
	t.Helper()
	if !h.Address.IsValid() {
		h.Address = NewAddress()
	}
	n := &Node{Host: h, machine: &container{Host: h}, dir: t.TempDir()}
	if h.VM {
		n.machine = &guest{Host: h, dir: n.dir}
	}
	root := n.dir + "/root"
	n.machine.mount(t, root)
	must(t, run("cp", "-aT", "--reflink=auto", cmp.Or(h.Disk, scratch("disk")), root))
	for _, change := range slices.Concat(n.machine.changes(t), h.Changes) {
		change(t, root)
	}
	console, err := os.Create(n.dir + "/console")
	must(t, err)
	t.Cleanup(func() { must(t, console.Close()) })
	n.machine.start(t, root, console)
	t.Cleanup(func() {
		if t.Failed() {
			n.ShowLogs(t)
		}
	})
	return n
}

// Try runs a bash script as root, and returns its output less the space around it.
func (n *Node) Try(script string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience())
	defer cancel()
	cmd, err := n.machine.shell(ctx)
	if err != nil {
		return "", err
	}
	// The braces have bash read it all first, so that no command in it takes the rest as input.
	cmd.Stdin = strings.NewReader("set -euo pipefail\nexport HOME=/root PATH=/usr/local/bin:" + sandbox.Path + "\n{\n" + script + "\n} </dev/null\n")
	out, err := output(cmd)
	if err != nil {
		err = errors.Join(errors.New(n.Name+" ran: "+script), err)
	}
	return strings.TrimSpace(out), err
}

// Run is Try for a script that has to succeed.
func (n *Node) Run(t testing.TB, script string) string {
	t.Helper()
	out, err := n.Try(script)
	must(t, err)
	return out
}

// Await runs a script until it succeeds, through any reboots, and returns its output.
func (n *Node) Await(t testing.TB, script string) (out string) {
	t.Helper()
	Await(t, n.Name, func() (err error) {
		out, err = n.Try(script)
		return err
	})
	return out
}

// CloudInit waits until cloud-init has ended in this boot, and returns its errors.
func (n *Node) CloudInit(t testing.TB) []string {
	t.Helper()
	// The loop is on the node, since each login is dear under emulation.
	result := n.Await(t, `until [ -s /run/cloud-init/result.json ]; do sleep 1; done; cat /run/cloud-init/result.json`)
	return testkit.JSON(t, result).Get("v1", "errors").Texts()
}

// Provisioned is CloudInit for a boot that has to succeed.
func (n *Node) Provisioned(t testing.TB) {
	t.Helper()
	if failures := n.CloudInit(t); len(failures) > 0 {
		t.Fatalf("cloud-init on %s reports %q", n.Name, failures)
	}
}

// BootID differs in each boot.
func (n *Node) BootID(t testing.TB) string {
	t.Helper()
	return n.Await(t, "cat /proc/sys/kernel/random/boot_id")
}

// Reboot shuts nodes down cleanly, all at once, and returns when each is in its next boot.
func Reboot(t testing.TB, nodes ...*Node) {
	t.Helper()
	ids := make([]string, len(nodes))
	for i, n := range nodes {
		ids[i] = n.BootID(t)
		// From a timer, so that this command ends first.
		n.Run(t, "systemd-run --quiet --on-active=1 --timer-property=AccuracySec=1 systemctl reboot")
	}
	for i, n := range nodes {
		n.Await(t, "grep -vx "+ids[i]+" /proc/sys/kernel/random/boot_id")
	}
}

// ShowLogs puts the ends of the node's logs in the test's, or its console if it does not answer.
func (n *Node) ShowLogs(t testing.TB) {
	t.Helper()
	logs, err := n.Try(testkit.ReadFile(t, "testdata/logs.sh"))
	if err != nil {
		logs = testkit.Output(t, exec.Command("tail", "-n", "60", n.dir+"/console"))
	}
	t.Logf("the logs of %s:\n%s", n.Name, logs)
}

// Put writes a file that only root can read.
func (n *Node) Put(t testing.TB, path, content string) {
	t.Helper()
	n.Run(t, shell.WriteFile(path, content, "0700"))
}

// Apply gives a host script to bash on its standard input, as ssh would, and returns all that it prints and its exit status.
func (n *Node) Apply(t testing.TB, script string, options ...string) (out string, status int) {
	t.Helper()
	n.Put(t, "/root/host.sh", script)
	out = n.Run(t, "cat /root/host.sh | bash -s -- "+shell.Join(options...)+" 2>&1 && echo 0 || echo $?")
	last := strings.LastIndexByte(out, '\n') + 1
	status, err := strconv.Atoi(out[last:])
	must(t, err)
	return out[:last], status
}
