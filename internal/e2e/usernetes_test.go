//go:build linux

package e2e_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/usernetes"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func bundle(t *testing.T, name string, firstPort int, layers ...string) value.Value {
	t.Helper()
	own := fmt.Sprintf("{name: %s, kubernetes_version: 1.34.3, ports: {api_server: %d, etcd: %d, kubelet: %d, flannel: %d}}", name, firstPort+1, firstPort+2, firstPort+3, firstPort+4)
	return testkit.Config(t, usernetes.Schema(), append([]string{own}, layers...)...)
}

// checkout is a stand-in for Usernetes with a bundle's files over it, and a stand-in container engine.
type checkout struct{ dir, bin string }

func newCheckout(t *testing.T, dir string, files value.Value, engine string) checkout {
	t.Helper()
	c := checkout{dir, t.TempDir()}
	if err := os.CopyFS(dir, os.DirFS("testdata/usernetes")); err != nil {
		t.Fatal(err)
	}
	for name, content := range files.Fields {
		testkit.WriteFile(t, dir+"/"+name, content.Text)
	}
	testkit.WriteFile(t, c.bin+"/engine", "#!/bin/bash\nset -e\n"+engine)
	if err := os.Symlink(sandbox.Tool(t, "compose", "bin", "docker-compose"), c.bin+"/docker-compose"); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c checkout) command(args ...string) *exec.Cmd {
	cmd := exec.Command("env", args...)
	cmd.Dir, cmd.Env = c.dir, []string{"PATH=" + c.bin + ":" + sandbox.Path, "HOME=" + c.bin, "TMPDIR=" + c.bin}
	return cmd
}

func (c checkout) u7s(args ...string) *exec.Cmd {
	return c.command(append([]string{"bash", "u7s"}, args...)...)
}

// recorder is an engine that runs nothing. It keeps its calls, and the compose config of each project, in $HOME.
const recorder = `step=$1
[ "$1" != exec ] || step=${*: -1}
[[ $step != setup || $2 = -T ]] # Docker would refuse a terminal
echo "$COMPOSE_PROJECT_NAME $PORT_KUBE_APISERVER $PORT_ETCD $PORT_KUBELET $PORT_FLANNEL $step" >>~/calls
state=~/$COMPOSE_PROJECT_NAME-$NODE_NAME
case $step in
up) echo "$*" >"$state.how"; docker-compose config --format json >"$state.up"; cp Dockerfile "$state.built" ;;
down) rm -f "$state.up" "$state.done" ;;
running) test -e "$state.up" ;;
done) touch "$state.done" ;;
joined) test -e "$state.done" ;;
credentials) echo "kubeadm join a --token t --discovery-token-ca-cert-hash h" ;;
esac
`

func TestUsernetesEntryScript(t *testing.T) {
	t.Parallel()
	out := cli.Render(t, "tofu", "nodeconfig_usernetes_bundle", bundle(t, "alice", 24000, "node: [{hostname: a, host_ip: 192.0.2.2, role: control_plane, subnet: 10.101.1.0/24}]"))[0]
	files := out.Get("nodes", "a", "files")
	for _, content := range files.Fields {
		if strings.HasPrefix(content.Text, "#!") {
			shellcheck(t, content.Text)
		}
	}
	c := newCheckout(t, t.TempDir(), files, recorder)

	tcp, err := net.Listen("tcp", "127.0.0.1:24002")
	udp, udpErr := net.ListenPacket("udp", "127.0.0.1:24004")
	if err != nil || udpErr != nil {
		t.Fatal(err, udpErr)
	}
	refusal, _ := c.u7s("up").CombinedOutput()
	testkit.Contains(t, string(refusal), "already in use on this host: 24002/tcp 24004/udp", "!engine up")
	_, _ = tcp.Close(), udp.Close()

	testkit.Output(t, c.u7s("up"))
	expect(t, testkit.JSON(t, testkit.ReadFile(t, c.bin+"/usernetes-alice-u7s-a.up")).Get, `{name: usernetes-alice, services/node/hostname: u7s-a,
  services/node/networks/default/ipv4_address: 10.101.1.100}`)
	equal(t, "the Dockerfile that is built", testkit.ReadFile(t, c.bin+"/usernetes-alice-u7s-a.built"),
		strings.Replace(testkit.ReadFile(t, "testdata/usernetes/Dockerfile"), "registry.test/node:v1.0.0", "docker.io/kindest/node:v1.34.3", 1))
	testkit.Output(t, c.u7s("up"))
	testkit.Output(t, c.command("PORT_ETCD=1", "make", "install-flannel")) // by hand, in a shell with another tenant's variable
	testkit.Output(t, c.u7s("down"))
	calls := testkit.ReadFile(t, c.bin+"/calls")
	testkit.Contains(t, calls, " up\n", " setup\n", "kubeadm init", " done\n", "sync-external-ip", "install-flannel", " watch\n", " up\n", "install-flannel", "install-flannel", " down\n")
	if strings.Count(calls, "kubeadm init") != 1 || strings.Count(calls, "usernetes-alice 24001 24002 24003 24004 ") != strings.Count(calls, "\n") {
		t.Errorf("init ran twice, or a call lacks the ports:\n%s", calls)
	}
}

const site = `
prebuilt_image: r.test/usernetes:1
proxy: {https: "http://proxy.test:3128"}
volume: [{host_path: /scratch, path: /mnt/scratch, read_only: true}]
devices: [/dev/fuse]`

func TestUsernetesContainerGetsWhatTheSiteNeeds(t *testing.T) {
	t.Parallel()
	const plane = "node: [{hostname: a, host_ip: 192.0.2.2, role: control_plane}]"
	start := func(layer string) (state string) {
		files := testkit.Outputs(t, usernetes.Build(bundle(t, "alice", 24100, plane, layer))).Get("nodes", "a", "files")
		c := newCheckout(t, t.TempDir(), files, recorder)
		testkit.Output(t, c.u7s("up"))
		return c.bin + "/usernetes-alice-u7s-a"
	}
	state := start(site)
	equal(t, "the engine's call", testkit.ReadFile(t, state+".how"), "up --no-build -d\n")
	testkit.Contains(t, testkit.JSON(t, testkit.ReadFile(t, state+".up")).Get("services", "node").JSON(),
		`"image":"r.test/usernetes:1"`, `"source":"/scratch"`, `"/usernetes"`)
	testkit.Contains(t, testkit.ReadFile(t, state+".up"), "/dev/fuse")

	state = start(`{proxy: {https: "http://proxy.test:3128"}, trusted_cas: [` + testkit.Quote(testkit.NewCA(t).Cert) + "]}")
	expect(t, testkit.JSON(t, testkit.ReadFile(t, state+".up")).Get, `{services/node/build/args/HTTPS_PROXY: "http://proxy.test:3128", services/node/environment/HTTPS_PROXY: ""}`)
	testkit.Contains(t, testkit.ReadFile(t, state+".built"), "FROM", "COPY nodeconfig/cas.crt", "update-ca-certificates")
}

func TestUsernetesWaitsEnd(t *testing.T) {
	t.Parallel()
	files := testkit.Outputs(t, usernetes.Build(bundle(t, "alice", 24200, "{job_slots: 2, job_port_step: 10}"))).Get("files")
	for _, wait := range []struct{ engine, options, says string }{
		{recorder, "--rank 0", "gave up waiting for the other ranks"},
		{recorder, "--rank 1 --slot 0", "gave up waiting for the control plane's join file"},
		{`[ "${*: -1}" != complete ]` + "\n" + recorder, "--rank 0 --slot 0", "gave up waiting for 2 nodes"},
		{`[ "$1" != up ] || sleep 600` + "\n" + recorder, "--rank 0 --slot 0", "make nodeconfig-up has not ended"},
	} {
		c := newCheckout(t, t.TempDir(), files, wait.engine)
		out, err := c.u7s(strings.Fields("run --job 1 --nodes 2 --control-plane 192.0.2.2 --host-ip 192.0.2.2 --timeout 5 " + wait.options + " -- true")...).CombinedOutput()
		testkit.Contains(t, string(out), wait.says)
		if left, _ := filepath.Glob(c.bin + "/*.up"); err == nil || left != nil {
			t.Errorf("after %q the error is %v, and %v is left", wait.says, err, left)
		}
	}
}

// podman-compose 1.0 crashes where two files give a key different types.
func TestUsernetesOverrideKeepsEveryType(t *testing.T) {
	t.Parallel()
	var compare func(path string, theirs, ours value.Value)
	compare = func(path string, theirs, ours value.Value) {
		if !theirs.IsNull() && theirs.Kind != ours.Kind {
			t.Errorf("%s is %s in the override, and %s in the stand-in for Usernetes' file", path, ours.JSON(), theirs.JSON())
			return
		}
		for key, v := range ours.Fields {
			compare(path+"/"+key, theirs.Get(key), v)
		}
	}
	theirs := testkit.YAML(t, testkit.ReadFile(t, "testdata/usernetes/docker-compose.yaml"))
	for _, layer := range []string{"job_slots: 1", "{node_image: r.test/node:1, container_engine: podman}", site} {
		files := testkit.Outputs(t, usernetes.Build(bundle(t, "alice", 24000, layer))).Get("files")
		compare("", theirs, testkit.YAML(t, files.Get("docker-compose.override.yaml").Text))
	}
}

const printPlane = `printf '%s\n' "$@" | sed -n '/^--control-plane$/{n;p}'`

func TestUsernetesJobsTakeNoLoopbackAddress(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, t.TempDir(), testkit.Outputs(t, usernetes.Build(bundle(t, "alice", 24000))).Get("files"), recorder)
	for name, text := range map[string]string{
		"getent": `[ -n "$NAME" ] && echo "$NAME STREAM a"`,
		"ip": `case $* in
*route*) [ -n "$ROUTE" ] && echo "192.0.2.1 dev eth1 src $ROUTE uid 1000" ;;
*) for address in $OWN; do echo "2: eth0    inet $address/24 scope global eth0"; done ;;
esac`,
		"srun": printPlane,
		"flux": printPlane,
	} {
		testkit.WriteFile(t, c.bin+"/"+name, "#!/bin/bash\n"+text+"\n")
	}
	for _, host := range []struct{ name, route, own, want string }{
		{"192.0.2.5", "192.0.2.6", "192.0.2.7", "192.0.2.5"},
		{"127.0.1.1", "192.0.2.6", "192.0.2.7", "192.0.2.6"},
		{"127.0.1.1", "", "192.0.2.7 192.0.2.8", "192.0.2.7"},
		{"", "192.0.2.6", "", "192.0.2.6"},
		{"127.0.1.1", "", "", "u7s: this host has only loopback addresses"},
	} {
		for _, script := range []string{"slurm.sh", "flux.sh"} {
			out, err := c.command("CHECKOUT="+c.dir, "SLURM_JOB_ID=1", "SLURM_JOB_NUM_NODES=1", "NAME="+host.name, "ROUTE="+host.route, "OWN="+host.own, "bash", sandbox.Root()+"/examples/batch/"+script, "true").CombinedOutput()
			if got, _, _ := strings.Cut(string(out), "\n"); got != host.want || (err != nil) != strings.HasPrefix(got, "u7s:") {
				t.Errorf("%s on %+v: %v\n%s", script, host, err, out)
			}
		}
	}
	for _, pair := range [][2]string{{"127.0.1.1", "192.0.2.2"}, {"192.0.2.2", "127.0.0.1"}} {
		refusal, _ := c.u7s("up", "--job", "1", "--rank", "0", "--nodes", "1", "--control-plane", pair[0], "--host-ip", pair[1]).CombinedOutput()
		testkit.Contains(t, string(refusal), "no node can reach a loopback address", "!engine up")
	}
}

func TestUsernetesJobsShareNothing(t *testing.T) {
	t.Parallel()
	out := cli.Render(t, "terraform", "nodeconfig_usernetes_bundle", bundle(t, "alice", 25000, "{job_slots: 2, job_port_step: 100}"))[0]
	c, share := newCheckout(t, t.TempDir(), out.Get("files"), recorder), t.TempDir()
	job := func(verb, id, slot, rank string) *exec.Cmd {
		return c.u7s(verb, "--job", id, "--slot", slot, "--rank", rank, "--nodes", "2", "--control-plane", "192.0.2.2", "--host-ip", "192.0.2."+rank+"2", "--share", share)
	}
	seen := map[string]bool{}
	// Flux's ids can differ by case alone.
	for slot, id := range []string{"fAb", "faB"} {
		for _, rank := range []string{"0", "1"} {
			_, folder, _ := strings.Cut(testkit.Output(t, job("up", id, fmt.Sprint(slot), rank)), " is up in ")
			project := strings.TrimSuffix(strings.TrimSpace(folder)[len(c.bin)+1:], "-"+rank)
			compose := testkit.JSON(t, testkit.ReadFile(t, c.bin+"/"+project+"-u7s-rank"+rank+".up"))
			own := []string{folder, compose.Get("name").Text + rank, compose.Get("networks", "default", "ipam").JSON()}
			for _, port := range compose.Get("services", "node", "ports").Items {
				name := port.Get("published").Text + "/" + port.Get("protocol").Text
				own = append(own, name+rank)
				if !slices.Contains(out.Get("host_ports").Texts(), name) {
					t.Errorf("%s is not in host_ports", name)
				}
			}
			for _, thing := range own {
				if seen[thing] {
					t.Errorf("%s is shared", thing)
				}
				seen[thing] = true
			}
		}
	}
	// A worker takes the newest join file, whatever an earlier attempt left.
	stale, _ := filepath.Glob(c.bin + "/usernetes-alice-fab-*-1")
	testkit.WriteFile(t, stale[0]+"/join-credentials", "expired")
	if err := os.Remove(strings.TrimSuffix(stale[0], "-1") + "-u7s-rank1.done"); err != nil {
		t.Fatal(err)
	}
	testkit.Output(t, job("up", "fAb", "0", "1"))
	testkit.Output(t, job("up", "faB", "1", "1"))
	testkit.Contains(t, testkit.ReadFile(t, stale[0]+"/join-credentials"), "--token t")
	refusal, _ := job("up", "third", "2", "0").CombinedOutput()
	testkit.Contains(t, string(refusal), "past job_slots")
	for _, id := range []string{"third", "fAb", "fAb"} {
		testkit.Output(t, job("down", id, "0", "0"))
	}
	if left, _ := filepath.Glob(share + "/*.jo*"); len(left) != 2 {
		t.Errorf("the shared folder has %v, not only the other job's file and folder", left)
	}
}

func TestUsernetesFailedTenantIsReportedAndStopsNoOther(t *testing.T) {
	t.Parallel()
	m := machine.New(t, "host", machine.Options{})
	m.Record("loginctl")
	m.Write("/usr/local/bin/useradd", "#!/bin/bash\necho \"${*: -1}:x:0:0::/root:/bin/bash\" >>/etc/passwd\n") // the machine has one id
	m.Write("/usr/local/bin/runuser", "#!/bin/bash\nexec \"${@:4}\"\n")
	m.Run(`mkdir -p /upstream/init-host; cd /upstream; touch init-host/init-host.root{,less}.sh
git init -q -b main; git add .; git -c user.name=test -c user.email=test@example.com commit -qm test`)
	userData := "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n"
	for i, own := range []string{"{name: alice, revision: missing}", "{name: bob, revision: main}"} {
		const host = "{source: /upstream, container_engine: podman, node: [{hostname: a, host_ip: 192.0.2.2, role: control_plane}]}"
		out := testkit.Outputs(t, usernetes.Build(bundle(t, "any", 24000+10*i, host, own))).Get("nodes", "a")
		shellcheck(t, out.Get("host_script").Text)
		userData += "\n--B\nContent-Type: text/cloud-config\n\n" + out.Get("user_data").Text
	}
	if m.CloudInit(userData+"\n--B--\n") == nil {
		t.Error("cloud-init reports no error, though alice's revision does not exist")
	}
	testkit.Contains(t, m.Read("/var/log/systemctl.log"), "restart usernetes-bob", "!usernetes-alice")
}

// forward does for one published port what a rootless engine does.
func forward(t *testing.T, from, to string) {
	t.Helper()
	listener, err := net.Listen("tcp", from)
	if err != nil {
		t.Error(err)
		return
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for in, err := listener.Accept(); err == nil; in, err = listener.Accept() {
			go func() {
				defer in.Close() //nolint:errcheck // either end may have gone
				if out, err := net.Dial("tcp", to); err == nil {
					go func() { _, _ = io.Copy(out, in); _ = out.Close() }()
					_, _ = io.Copy(in, out)
				}
			}()
		}
	}()
}

// rootless is a node in its own network namespace. Nothing routes between nodes: each is reached
// only through the ports that its compose file publishes on its host's address.
func rootless(t *testing.T, outputs value.Value) (*machine.Machine, checkout) {
	t.Helper()
	env := outputs.Get("env")
	hostIP := env.Get("HOST_IP").Text
	addAddress(t, hostIP)
	m := machine.New(t, env.Get("NODE_NAME").Text, machine.Options{OwnNetwork: true, Containerd: machine.Containerd24})
	m.Link(strings.TrimSuffix(env.Get("NODE_SUBNET").Text, ".0/24"))
	m.StartContainerd()
	m.Write("/etc/default/kubelet", "KUBELET_EXTRA_ARGS='--cloud-provider=external --node-labels=usernetes/host-ip="+hostIP+"'\n")
	m.Write("/usr/local/bin/kubeadm", "#!/bin/bash\n[[ $1 != init && $1 != join ]] || set -- \"$@\" --skip-phases=preflight\nexec "+sandbox.Tool(t, "kubernetes-1.34", "bin", "kubeadm")+" \"$@\"\n")
	c := newCheckout(t, t.TempDir(), outputs.Get("files"), `case $1 in
up) docker-compose config --format json >~/up.new; mv ~/up.new ~/up; until [ -e ~/published ]; do sleep 0.1; done ;;
exec)
  test -e ~/published
  variables=()
  while shift; [ "$1" != node ]; do [[ $1 = -* ]] || variables+=("$1"); done
  exec `+shell.Join(m.Enter()...)+` env -C /usernetes "${variables[@]}" "${@:2}" ;;
esac
`)
	m.Run("ln -s " + c.dir + " /usernetes")
	// Both hosts' addresses are in one namespace, so each sees only its own listeners.
	testkit.WriteFile(t, c.bin+"/ss", "#!/bin/bash\nexec /usr/bin/ss \"$1\" \"$2\" \"$3 and src "+hostIP+"\"\n")
	return m, c
}

func publish(t *testing.T, c checkout, hostIP string) {
	t.Helper()
	testkit.Eventually(t, "make up", func() bool { _, err := os.Stat(c.bin + "/up"); return err == nil || t.Failed() })
	service := testkit.JSON(t, testkit.ReadFile(t, c.bin+"/up")).Get("services", "node")
	for _, port := range service.Get("ports").Items {
		if port.Get("protocol").Text == "tcp" {
			forward(t, hostIP+":"+port.Get("published").Text, service.Get("networks", "default", "ipv4_address").Text+":"+port.Get("target").Text)
		}
	}
	testkit.WriteFile(t, c.bin+"/published", "")
}

func TestUsernetesTwoTenantsSideBySide(t *testing.T) {
	ca := testkit.NewCA(t)
	common := `
labels: {site: a}
kubelet: {max_pods: 42, flags: ["--cert-dir=/var/lib/$HOST_IP"]}
runtime:
  registry_mirror: [{registry: docker.io, endpoints: [mirror.test]}]
  extra_config: "[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.options]\nSystemdCgroup = false"
node:
  - {hostname: node002, host_ip: 192.0.2.2, role: control_plane}
  - {hostname: node004, host_ip: 192.0.2.4, labels: {pool: gpu}, taint: [{key: gpu, effect: NoSchedule}]}`
	outputs := cli.Render(t, "tofu", "nodeconfig_usernetes_bundle",
		bundle(t, "alice", 26000, sandboxedKubelet, common, fmt.Sprintf("{token: abcdef.0123456789abcdef, ca_cert: %s, ca_key: %s}", testkit.Quote(ca.Cert), testkit.Quote(ca.Key))),
		bundle(t, "bob", 27000, sandboxedKubelet, common, "{control_plane_taint: false, shared_dir: "+t.TempDir()+"}"))
	var machines []*machine.Machine
	var running sync.WaitGroup
	for _, out := range outputs {
		for _, name := range []string{"node002", "node004"} {
			m, c := rootless(t, out.Get("nodes", name))
			machines = append(machines, m)
			// The control plane is done before its worker starts, as it is for a host that is added later.
			running.Go(func() {
				if log, err := c.command("timeout", "240", "bash", "u7s", "up").CombinedOutput(); err != nil {
					t.Errorf("u7s up on %s: %v\n%s", name, err, log)
				}
			})
			publish(t, c, out.Get("nodes", name, "env", "HOST_IP").Text)
			running.Wait()
		}
	}
	if t.Failed() {
		return
	}
	for i, out := range outputs {
		plane, worker, env := machines[2*i], machines[2*i+1], out.Get("env")
		port := "status/daemonEndpoints/kubeletEndpoint/Port: " + env.Get("PORT_KUBELET").Text
		own := []string{"node-role.kubernetes.io/control-plane:NoSchedule"}[i:]
		plane.Run("(setsid /etc/nodeconfig-finish >/var/log/finish.log 2>&1 &)") // as its unit would
		testkit.Eventually(t, "the worker's address", func() bool {
			return !strings.Contains(plane.Run("kubectl --kubeconfig=/etc/kubernetes/admin.conf get node u7s-node004 -ojsonpath={.spec.taints}"), "uninitialized")
		})
		// /configz goes from the API server to the host's address, and through the published port.
		expectNode(t, plane, "u7s-node002", "{metadata/labels/site: a, metadata/labels/pool: null, "+port+"}", "{maxPods: 42, failSwapOn: false}", own...)
		expectNode(t, plane, "u7s-node004", "{metadata/labels/site: a, metadata/labels/pool: gpu, "+port+"}", "{maxPods: 42, failSwapOn: false}", "gpu:NoSchedule")
		equal(t, "flannel's port and nodes", plane.Read("/run/flannel"), env.Get("PORT_FLANNEL").Text+" 1\n")
		for _, m := range []*machine.Machine{plane, worker} {
			testkit.Contains(t, m.Read("/var/lib/kubelet/kubeadm-flags.env"), "--cert-dir=/var/lib/$HOST_IP")
			testkit.Contains(t, m.Run("containerd config dump; cat /etc/containerd/certs.d/docker.io/hosts.toml"), "config_path = '/etc/containerd/certs.d'", "mirror.test")
		}
		etcd, err := net.Dial("tcp", "192.0.2.2:"+env.Get("PORT_ETCD").Text)
		if err != nil || etcd.Close() != nil {
			t.Error(err)
		}
		plane.Run("ss -Hltn | grep -q :" + env.Get("PORT_ETCD").Text)
		worker.Run("touch -d '+1 hour' /var/lib/nodeconfig/first-attempt")
		older, _ := worker.Command("bash /usernetes/nodeconfig/inside.sh fresh").CombinedOutput()
		testkit.Contains(t, string(older), "kubectl delete node u7s-node004")
		refusal, _ := plane.Command("bash /usernetes/nodeconfig/inside.sh setup").CombinedOutput()
		testkit.Contains(t, string(refusal), "has joined, and is not reset", "![reset]")
	}
	host := machine.New(t, "vxlan", machine.Options{OwnNetwork: true})
	vxlan := func(name string, out value.Value) string {
		return fmt.Sprintf("ip link add %[1]s type vxlan id 1 dstport %[2]s; ip link set %[1]s up", name, out.Get("env", "PORT_FLANNEL").Text)
	}
	host.Run(vxlan("alice", outputs[0]) + "; " + vxlan("bob", outputs[1]))
	if host.Command(vxlan("again", outputs[0])).Run() == nil {
		t.Error("a third device came up on a tenant's port, so the first two prove nothing")
	}
}
