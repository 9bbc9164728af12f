//go:build linux

package boot

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const (
	qemuRoot = "boot-qemu/root"
	// The last two spare the emulator some work.
	kernelArguments = "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off cryptomgr.notests"
)

// guest is a node under QEMU, with Debian's kernel. It is always emulated, which works on any host.
type guest struct {
	Host
	dir string
}

func (g *guest) key() string { return g.dir + "/key" }

// mount has nothing to do, since start makes a disk image of the folder.
func (g *guest) mount(testing.TB, string) {}

func (g *guest) changes(t testing.TB) []Change {
	t.Helper()
	must(t, run(sandbox.Tool(t, "boot-qemu/bin/ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", g.key()))
	kernel := func(t testing.TB, root string) { // kubeadm's preflight reads the config
		t.Helper()
		must(t, run("sh", "-ec", `cd "$1"; cp -a --parents usr/lib/modules boot/config-* "$2"`, "-", tool(qemuRoot), root))
	}
	return append(g.identity("eth0"), kernel,
		File("/etc/fstab", "/dev/vda / ext4 defaults 0 0\n"),
		File("/root/.ssh/authorized_keys", testkit.ReadFile(t, g.key()+".pub")))
}

func (g *guest) start(t testing.TB, root string, console *os.File) {
	t.Helper()
	disk, tap := g.dir+"/disk", fmt.Sprint("tap", g.number())
	must(t, run(tool("boot-qemu/bin/mke2fs"), "-q", "-t", "ext4", "-d", root, disk, "12G"))
	must(t, run("ip", "tuntap", "add", tap, "mode", "tap"))
	must(t, run("ip", "link", "set", tap, "up", "master", bridge))
	cmd := exec.Command(tool("boot-qemu/bin/qemu-system-x86_64"),
		"-accel", "tcg", "-smp", "2", "-m", "3072", "-nodefaults", "-display", "none", "-serial", "stdio",
		"-L", tool(qemuRoot+"/usr/share/qemu"), "-L", tool(qemuRoot+"/usr/share/seabios"),
		"-kernel", tool(qemuRoot+"/boot/kernel"), "-initrd", tool(qemuRoot+"/boot/initrd"), "-append", kernelArguments,
		"-drive", "if=virtio,format=raw,cache=unsafe,file="+disk, "-device", "virtio-rng-pci",
		"-netdev", "tap,id=lab,script=no,downscript=no,ifname="+tap,
		"-device", fmt.Sprintf("virtio-net-pci,netdev=lab,romfile=,mac=52:54:00:00:00:%02x", g.number()))
	cmd.Stdout, cmd.Stderr = console, console
	must(t, cmd.Start())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := cmd.Wait(); t.Context().Err() == nil {
			t.Errorf("%s stopped: %v", g.Name, err)
		}
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have stopped
		<-stopped
		must(t, run("ip", "link", "delete", tap))
	})
}

var sshOptions = []string{
	"BatchMode=yes", "LogLevel=ERROR", "ConnectTimeout=60",
	"ServerAliveInterval=20",                                   // so that a session ends after a sudden reboot
	"KexAlgorithms=curve25519-sha256",                          // the default is slow under emulation
	"StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", // the guest makes its key at its first boot
}

func (g *guest) shell(ctx context.Context) (*exec.Cmd, error) {
	args := []string{"-F", "none", "-i", g.key()}
	for _, option := range sshOptions {
		args = append(args, "-o", option)
	}
	return exec.CommandContext(ctx, tool("boot-qemu/bin/ssh"), append(args, "root@"+g.Address.String(), "bash")...), nil
}
