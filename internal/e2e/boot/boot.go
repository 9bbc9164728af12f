//go:build linux

// Package boot starts whole nodes from user data, with real systemd, cloud-init, containerd and
// Kubernetes. A node is a systemd-nspawn container or a QEMU guest. All of them share one private
// network that has no route out, and end with the test binary. `make boot` runs it, as root.
package boot

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
)

// What the variables of `make boot` add.
var (
	WithQEMU        = os.Getenv("NODECONFIG_BOOT_QEMU") != ""
	WithSecondPlane = os.Getenv("NODECONFIG_BOOT_SECOND_PLANE") != ""
	WithLong        = os.Getenv("NODECONFIG_BOOT_LONG") != ""
	WithPodman      = os.Getenv("NODECONFIG_BOOT_PODMAN") != ""
)

// Main runs the tests in the lab if NODECONFIG_BOOT is set, and otherwise runs nothing.
func Main(m *testing.M) {
	if os.Getenv("NODECONFIG_BOOT") == "" {
		return
	}
	if sandbox.Root() == "" {
		if err := outside(); err != nil {
			log.Fatalf("boot: %v", err)
		}
		return
	}
	for _, step := range []func() error{buildNetwork, buildDisk, serveImages} {
		if err := step(); err != nil {
			log.Fatalf("boot: %v", err)
		}
	}
	m.Run()
}

// outside builds the provider, and starts the test binary again as the first process of new namespaces.
func outside() (err error) {
	if os.Getuid() != 0 {
		return errors.New("booting nodes needs root")
	}
	if _, err := os.Stat("/proc/sys/net/bridge"); err != nil {
		return errors.New("container nodes cannot load modules, so run modprobe br_netfilter on this host")
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		return err
	}
	syscall.Umask(0o022)
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	work, err := os.MkdirTemp("/tmp", "nodeconfig-boot") // not TMPDIR: socket paths must stay short
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, removeCgroups(filepath.Base(work)+"-*"), os.RemoveAll(work)) }()
	if err := cli.Prepare(root, work); err != nil {
		return fmt.Errorf("building the provider: %w", err)
	}

	cmd := exec.CommandContext(interrupted, "/proc/self/exe", os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// The first variable is how package sandbox finds the tools.
	cmd.Env = []string{"NODECONFIG_SANDBOX_ROOT=" + root, "TMPDIR=" + work, "HOME=" + work, "PATH=" + sandbox.Path, "CHECKPOINT_DISABLE=1"}
	for _, v := range os.Environ() {
		if strings.HasPrefix(v, "NODECONFIG_BOOT") {
			cmd.Env = append(cmd.Env, v)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWNET | syscall.CLONE_NEWPID,
		Unshareflags: syscall.CLONE_NEWNS, // Go makes the mounts private only with this field
		Pdeathsig:    syscall.SIGKILL,
	}
	runtime.LockOSThread() // Pdeathsig follows the thread
	return cmd.Run()
}

// tool is the path of something that tools/install.sh installs.
func tool(path string) string { return filepath.Join(sandbox.Root(), ".tools", path) }

// scratch is a path in the folder that is removed after the run.
func scratch(path string) string { return filepath.Join(os.TempDir(), path) }

// output runs a command. An error has all that it printed.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, out, stderr.String())
	}
	return string(out), err
}

func run(name string, args ...string) error {
	_, err := output(exec.Command(name, args...))
	return err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
