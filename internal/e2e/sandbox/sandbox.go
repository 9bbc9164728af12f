//go:build linux

// Package sandbox runs a test binary in private user, network, mount and process namespaces, as an
// unprivileged user. Real kubelets and cloud-init can then change nothing on the host, reach no
// network, and leave no process behind.
package sandbox

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const (
	rootVariable = "NODECONFIG_SANDBOX_ROOT"
	// firstID starts a range of ids that no account on the host has.
	firstID = 3000000
	// Path has the system's programs. Tests add the tools that they need.
	Path = "/usr/sbin:/usr/bin:/sbin:/bin"
)

// Main runs the tests inside the sandbox. prepare, if not nil, runs first and outside it, with the
// folder that the tests will see as their temporary one.
func Main(m *testing.M, prepare func(root, work string) error) {
	var err error
	if os.Getenv(rootVariable) == "" {
		err = outside(prepare)
	} else if err = inside(); err == nil {
		os.Exit(m.Run())
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(max(failed.ExitCode(), 1))
	}
	if err != nil {
		log.Fatalf("sandbox: %v", err)
	}
}

// Root is the checkout.
func Root() string { return os.Getenv(rootVariable) }

// Tool is the path of a file that tools/install.sh installs. A missing tool fails the test.
func Tool(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(append([]string{Root(), ".tools"}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run make tools", err)
	}
	return path
}

func outside(prepare func(root, work string) error) error {
	root, err := os.Getwd()
	for ; err == nil && root != "/"; root = filepath.Dir(root) {
		if _, missing := os.Stat(filepath.Join(root, "go.mod")); missing == nil {
			break
		}
	}
	// Not TMPDIR: socket paths must stay short, and the sandbox's user must be able to reach it.
	work, tmpErr := os.MkdirTemp("/tmp", "nc")
	err = errors.Join(err, tmpErr)
	if err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // the tests' result matters more
	if err := os.Chmod(work, 0o777); err != nil {
		return err
	}
	if prepare != nil {
		if err := prepare(root, work); err != nil {
			return fmt.Errorf("preparing: %v", err) //nolint:errorlint // not the tests' own exit status
		}
	}
	cwd, _ := os.Getwd()
	// The log for go test's cache lies where the sandbox cannot write.
	args := slices.DeleteFunc(slices.Clone(os.Args[1:]), func(a string) bool { return strings.HasPrefix(a, "-test.testlogfile") })
	cmd := exec.Command("/proc/self/exe", args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = []string{
		rootVariable + "=" + root, "PWD=" + cwd, "TMPDIR=" + work, "HOME=" + work, "PATH=" + Path,
		"AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1",
	}
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "NODECONFIG_") || name == "TF_ACC" || name == "GOGC" {
			cmd.Env = append(cmd.Env, v)
		}
	}
	cmd.SysProcAttr = namespaces()
	runtime.LockOSThread() // Pdeathsig follows the thread
	return cmd.Run()
}

func namespaces() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	if os.Getuid() == 0 { // a namespace that mapped the real root would keep root's rights to files
		ids := []syscall.SysProcIDMap{{HostID: firstID, Size: 65536}}
		attr.UidMappings, attr.GidMappings, attr.GidMappingsEnableSetgroups = ids, ids, true
		attr.Credential = &syscall.Credential{}
	}
	return attr
}

// A checkout under a folder that only root may enter is reached from the working directory instead.
const setup = `set -e
mount --make-rprivate /
mount -t proc proc /proc
if [ -n "$CLOSED" ]; then
  mount -t tmpfs tmpfs "$CLOSED"
  mkdir -p "$ROOT"
  mount --no-canonicalize --rbind "$RELATIVE" "$ROOT"
fi
for dir in /run /var/lib /var/log /sys/class/dmi /sys/hypervisor; do
  case "$ROOT/" in "$dir"/*) continue ;; esac
  [ ! -d $dir ] || mount -t tmpfs tmpfs $dir
done
mkdir /run/etc
cp -RP /etc/passwd /etc/group /etc/os-release /etc/alternatives /etc/ld.so.cache /etc/nsswitch.conf /run/etc/
echo 127.0.0.1 localhost >/run/etc/hosts
echo nameserver 127.0.0.1 >/run/etc/resolv.conf
echo 0123456789abcdef0123456789abcdef >/run/etc/machine-id
mount --bind /run/etc /etc
: >/run/empty
[ ! -e /dev/kmsg ] || mount --bind /run/empty /dev/kmsg
echo Filename >/run/swaps
[ ! -e /proc/swaps ] || mount --bind /run/swaps /proc/swaps
ip link set lo up
`

func inside() error {
	closed := ""
	for dir := Root(); dir != "/"; dir = filepath.Dir(dir) {
		if syscall.Access(dir, 1) != nil {
			closed = dir
		}
	}
	relative, err := filepath.Rel(os.Getenv("PWD"), Root())
	if err != nil {
		return err
	}
	cmd := exec.Command("sh", "-c", setup)
	cmd.Env = append(os.Environ(), "CLOSED="+closed, "ROOT="+Root(), "RELATIVE="+relative)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s(the tests need user namespaces, and a checkout that every user can read)", out)
	}
	return os.Chdir(os.Getenv("PWD"))
}
