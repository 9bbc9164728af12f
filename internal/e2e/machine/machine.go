//go:build linux

// Package machine is a stand-in host inside the sandbox: a private root, host name and process
// table, on which real cloud-init, kubeadm, containerd and kubelets run.
package machine

import (
	"bufio"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

var (
	//go:embed boot.sh
	bootScript string
	//go:embed systemctl
	systemctl string
)

// Machine lives until its test ends.
type Machine struct {
	t    testing.TB
	Name string
	Options
	// PID is a process in the machine's namespaces.
	PID int
	env []string
}

// Options say how a machine differs from the usual one.
type Options struct {
	// OwnNetwork gives it an empty network namespace in place of the sandbox's.
	OwnNetwork bool
	// Containerd is the release on its path.
	Containerd Containerd
}

// New boots a machine.
func New(t testing.TB, name string, o Options) *Machine {
	t.Helper()
	debian := sandbox.Tool(t, "debian")
	path := []string{"/usr/local/bin", sandbox.Path, sandbox.Tool(t, "kubernetes-1.34", "bin"), debian + "/usr/bin", debian + "/usr/sbin"}
	if o.Containerd != Containerd16 {
		path = append([]string{filepath.Dir(o.Containerd.Binary(t))}, path...)
	}
	args := []string{"--mount", "--uts", "--pid", "--fork", "--kill-child"}
	if o.OwnNetwork {
		args = append(args, "--net")
	}
	cmd := exec.Command("unshare", append(args, "bash", "-c", bootScript, "boot", t.TempDir(), name, sandbox.Root())...)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil || !bufio.NewScanner(out).Scan() {
		t.Fatalf("the machine did not boot: %v", err)
	}
	m := &Machine{t: t, Name: name, Options: o, PID: cmd.Process.Pid, env: []string{
		"PATH=" + strings.Join(path, ":"), "HOME=/root", "KUBECONFIG=/etc/kubernetes/admin.conf", "PYTHONPATH=" + debian + "/usr/lib/python3/dist-packages",
	}}
	t.Cleanup(func() {
		if t.Failed() {
			logs, _ := m.Command("tail -n 8 /var/log/*.log | cut -c1-250").CombinedOutput()
			t.Logf("the logs of %s:\n%s", name, logs)
		}
		_ = cmd.Process.Kill() // its whole process table ends with it
		_ = cmd.Wait()
	})
	m.Write("/usr/local/bin/systemctl", systemctl)
	return m
}

// Enter is the command line that runs a program on the machine.
func (m *Machine) Enter() []string {
	return append([]string{"nsenter", fmt.Sprint("--target=", m.PID), "--mount", "--uts", "--net", fmt.Sprintf("--pid=/proc/%d/ns/pid_for_children", m.PID), "env", "-i"}, m.env...)
}

// Command prepares a bash script.
func (m *Machine) Command(script string) *exec.Cmd {
	enter := m.Enter()
	return exec.Command(enter[0], append(enter[1:], "bash", "-euo", "pipefail", "-c", script)...)
}

// Run returns the output of a script that has to succeed.
func (m *Machine) Run(script string) string {
	m.t.Helper()
	return testkit.Output(m.t, m.Command(script))
}

// Path is where the test sees one of the machine's files.
func (m *Machine) Path(name string) string {
	return filepath.Join(fmt.Sprintf("/proc/%d/root", m.PID), name)
}

// Write makes a file that can be run.
func (m *Machine) Write(name, content string) { testkit.WriteFile(m.t, m.Path(name), content) }

// Read fails the test if the file is missing.
func (m *Machine) Read(name string) string {
	m.t.Helper()
	return testkit.ReadFile(m.t, m.Path(name))
}

// Record replaces programs with one that appends its name and arguments to /var/log/calls.
func (m *Machine) Record(programs ...string) {
	for _, name := range programs {
		m.Write("/usr/local/bin/"+name, "#!/bin/bash\necho \"${0##*/} $*\" >>/var/log/calls\n")
	}
}

const cloudConfig = `datasource_list: [NoCloud]
network: {config: disabled}
system_info: {distro: debian}
output: {all: ">> /var/log/cloud-init-output.log"}
cloud_init_modules: [bootcmd, write-files]
cloud_config_modules: [runcmd]
cloud_final_modules: [write-files-deferred, scripts-user]
`

// CloudInit boots real cloud-init on user data, and returns its errors.
func (m *Machine) CloudInit(userData string) []string {
	m.t.Helper()
	m.Write("/etc/cloud/cloud.cfg", cloudConfig)
	m.Write("/var/lib/cloud/seed/nocloud/meta-data", "instance-id: "+m.Name+"\n")
	m.Write("/var/lib/cloud/seed/nocloud/user-data", userData)
	m.Run(`for stage in "init --local" init "modules --mode config" "modules --mode final"; do
  /usr/bin/python3 "$(command -v cloud-init)" $stage >>/var/log/cloud-init-output.log 2>&1 || true
done`)
	return testkit.JSON(m.t, m.Read("/var/lib/cloud/data/result.json")).Get("v1", "errors").Texts()
}

// The native snapshotter and these switches let containerd live in a user namespace.
const containerdConfig = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "127.0.0.1:5000/pause:3"
disable_apparmor = true
restrict_oom_score_adj = true
containerd.snapshotter = "native"
`

// StartContainerd gives the machine a running containerd, and a network config that makes a node Ready.
func (m *Machine) StartContainerd() {
	m.t.Helper()
	m.Write("/etc/containerd/config.toml", containerdConfig)
	m.Write("/etc/cni/net.d/10-test.conflist", `{"cniVersion": "1.0.0", "name": "test", "plugins": [{"type": "loopback"}]}`)
	m.Run("systemctl restart containerd")
}

// Link joins a machine that has its own network to the sandbox's by a cable. subnet is the first
// three numbers of its addresses: the sandbox has .1, and the machine .100 and a default route.
func (m *Machine) Link(subnet string) {
	m.t.Helper()
	cable := fmt.Sprint("v", m.PID)
	testkit.Output(m.t, exec.Command("sh", "-ec", fmt.Sprintf("ip link add %[1]s type veth peer name eth0 netns %[2]d; ip address add %[3]s.1/24 dev %[1]s; ip link set %[1]s up", cable, m.PID, subnet)))
	m.Run(fmt.Sprintf("ip link set lo up; ip address add %[1]s.100/24 dev eth0; ip link set eth0 up; ip route add default via %[1]s.1; echo %[1]s.100 %[2]s >>/etc/hosts", subnet, m.Name))
}
