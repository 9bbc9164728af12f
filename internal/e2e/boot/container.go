//go:build linux

package boot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
)

const (
	// rebooted is the exit status with which systemd-nspawn asks to be started again.
	rebooted = 133
	// A container's root is an id that the host does not use, so the kernel keeps it from the host's
	// sysctls, modules and cgroup controllers. Each has a range of its own, since some limits are by user.
	idsEach      = 1 << 16
	firstIDRange = 1024
)

// container is a node under systemd-nspawn.
type container struct {
	Host
	// supervisor is the process id of this boot's systemd-nspawn.
	supervisor atomic.Int64
}

// mount gives /var a file system of its own. On the host's, the kubelet would evict every pod once
// that is 85% full (kubernetes: pkg/kubelet/eviction/defaults_linux.go). A control plane uses under 1 GiB.
func (c *container) mount(t testing.TB, root string) {
	t.Helper()
	dir := root + "/var"
	must(t, os.MkdirAll(dir, 0o755))
	must(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=4g,mode=755"))
	t.Cleanup(func() { must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
}

func (c *container) changes(testing.TB) []Change {
	return append(c.identity("host0"), Files("testdata/container"), hostKernelConfig, Chroot(`
systemctl --quiet disable ssh
systemctl --quiet mask sys-kernel-debug.mount sys-kernel-tracing.mount
# To a container, the host's modules are as good as built in.
modules=/lib/modules/$(uname -r)
mkdir -p "$modules"
printf 'kernel/%s.ko\n' br_netfilter nf_conntrack overlay >"$modules/modules.builtin"
depmod 2>/dev/null`))
}

// hostKernelConfig is for kubeadm's preflight, on a host that has no /proc/config.gz.
func hostKernelConfig(t testing.TB, root string) {
	t.Helper()
	must(t, run("sh", "-ec", `config=/boot/config-$(uname -r); [ ! -e "$config" ] || cp "$config" "$1/boot/"`, "-", root))
}

func (c *container) start(t testing.TB, root string, console *os.File) {
	t.Helper()
	nspawn := sandbox.Tool(t, "boot-host/usr/bin/systemd-nspawn")
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for ctx.Err() == nil {
			err := c.boot(ctx, nspawn, root, console)
			exit, exited := errors.AsType[*exec.ExitError](err)
			if ctx.Err() == nil && (!exited || exit.ExitCode() != rebooted) {
				t.Errorf("%s stopped: %v", c.Name, err)
				return
			}
		}
	}()
	t.Cleanup(func() {
		stop()
		<-stopped
	})
}

// boot runs the container until it reboots or stops.
func (c *container) boot(ctx context.Context, nspawn, root string, console *os.File) error {
	// Each boot has new cgroups, since one that has handed its controllers down takes no process.
	var cgroups []string
	for _, tree := range cgroupTrees() {
		dir, err := os.MkdirTemp(tree, filepath.Base(os.TempDir())+"-")
		if err == nil {
			err = os.Chmod(dir, 0o755)
		}
		if err != nil {
			return err
		}
		cgroups = append(cgroups, dir)
	}
	const enterCgroups = `for dir in $CGROUPS; do echo $$ >"$dir/cgroup.procs"; done; exec "$@"`
	cmd := exec.CommandContext(ctx, "sh", "-ec", enterCgroups, "-", nspawn,
		"--quiet", "--boot", "--directory="+root, fmt.Sprint("--machine=node", c.number()), "--network-bridge="+bridge,
		fmt.Sprintf("--private-users=%d:%d", (firstIDRange+c.number())*idsEach, idsEach), "--private-users-ownership=chown",
		"--capability=all", "--system-call-filter=@keyring bpf", // for runc
		"--register=no", "--keep-unit", "--settings=no", "--resolv-conf=off", "--timezone=off", "--link-journal=no", "--console=read-only")
	cmd.Env = append(os.Environ(),
		"CGROUPS="+strings.Join(cgroups, " "),
		"LD_LIBRARY_PATH="+tool("boot-host/usr/lib/x86_64-linux-gnu/systemd"),
		"SYSTEMD_NSPAWN_UNIFIED_HIERARCHY="+strconv.FormatBool(unifiedCgroups()))
	cmd.Stdout, cmd.Stderr = console, console
	cmd.Cancel, cmd.WaitDelay = c.cutPower, time.Minute
	if err := cmd.Start(); err != nil {
		return err
	}
	c.supervisor.Store(int64(cmd.Process.Pid))
	return cmd.Wait()
}

// systemd finds the container's first process. Until that has this name, its root may still be the host's.
func (c *container) systemd() (int, error) {
	out, err := output(exec.Command("pgrep", "--exact", "--parent", fmt.Sprint(c.supervisor.Load()), "systemd"))
	if err != nil {
		return 0, fmt.Errorf("%s is not running: %w", c.Name, err)
	}
	return strconv.Atoi(strings.TrimSpace(out))
}

// cutPower ends the container's processes, and so systemd-nspawn.
func (c *container) cutPower() error {
	pid, err := c.systemd()
	if err != nil {
		return err
	}
	return syscall.Kill(pid, syscall.SIGKILL)
}

func (c *container) shell(ctx context.Context) (*exec.Cmd, error) {
	pid, err := c.systemd()
	if err != nil {
		return nil, err
	}
	// A shutdown stops every process. nsenter would then stop itself and never reap its child, which holds the reboot up, so a shell forks.
	cmd := exec.CommandContext(ctx, "nsenter", fmt.Sprint("--target=", pid), "--all", "--root", "--wd", "--no-fork", "/bin/bash", "-c", "/bin/bash; exit")
	cmd.Env = []string{}
	cmd.WaitDelay = time.Second
	return cmd, nil
}
