//go:build linux

package boot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// pullsByCommand is a mirror, and the same host as a registry, whose password only the node has.
func pullsByCommand(mirror *boot.Mirror, commands string) string {
	return fmt.Sprintf(`
trusted_cas = [%[1]q]
proxy {
  https    = %[2]q
  no_proxy = ["localhost", "127.0.0.1", "192.0.2.0/24", "10.96.0.0/12", "10.244.0.0/16", "registry.k8s.io"]
}
runtime {
  registry_mirror {
    registry  = "docker.io"
    endpoints = ["https://%[3]s"]
    fallback  = false
  }
  registry_auth {
    registry = %[3]q
    username = %[4]q
  }
}
at_boot = {
  "runtime.registry_auth[\"%[3]s\"].password" = "cat /root/password"
  %[5]s
}`, mirror.Certificate, mirror.Proxy, mirror.Host, mirror.Username, commands)
}

const workerCommands = `
"kubeadm.token"             = "cat /root/token"
"kubeadm.advertise_address" = "ip -o -4 route get 192.0.2.1 | sed -E 's/.* src ([^ ]+).*/\\1/'"
"kubeadm.node_name"         = "hostname | tr a-z A-Z"
"labels[\"example.com/rack\"]" = "echo run >>/var/log/runs; echo r7"`

func TestWorkerJoinsWithValuesFromCommands(t *testing.T) {
	t.Parallel()
	c, mirror := boot.NewCluster(t), boot.StartMirror(t)
	plane := c.Start(t, boot.Member{Role: boot.Init})
	// The token comes only later, so that the first attempt fails.
	n := c.Start(t, boot.Member{Role: boot.Worker, AtBoot: true, Inputs: pullsByCommand(mirror, workerCommands), Changes: []boot.Change{boot.File("/root/password", mirror.Password+"\n")}})
	n.Await(t, "grep 'kubeadm.token has no value' /var/log/nodeconfig.log")
	expect(t, n, "ls /etc/kubernetes/kubelet.conf 2>/dev/null || echo alone", "alone")
	n.Run(t, "echo "+boot.Token+" >/root/token")

	plane.Provisioned(t)
	kubectl := boot.Admin(t, plane)
	check := func() {
		for _, image := range []string{"docker.io/library/busybox:1", mirror.Host + "/busybox:1"} {
			before := mirror.Requests()
			kubectl.Pod(t, n, image)
			if mirror.Requests() == before {
				t.Errorf("the pull of %s did not have the password", image)
			}
		}
		object := kubectl.Node(t, n)
		equal(t, "the label", object.Get("metadata", "labels", "example.com/rack").Text, "r7")
		equal(t, "the address", n.Run(t, `grep -o 'node-ip=[0-9.]*' /var/lib/kubelet/kubeadm-flags.env`), "node-ip="+n.Address.String())
		expect(t, n, "cat /var/log/runs", "run")
		for _, secret := range []string{mirror.Password[:20], boot.Token, boot.Secret} {
			expectSecret(t, n, secret)
		}
	}
	check()

	// A changed password reaches containerd, and a pod that runs meanwhile keeps its container.
	pod := kubectl.Pod(t, n, "docker.io/library/busybox:1")
	container := func() string {
		return kubectl.Await(t, "get", "pod", pod, "--output=jsonpath={.status.containerStatuses[0].containerID} {.status.phase}")
	}
	before, daemon := container(), n.Run(t, "pidof containerd")
	n.Run(t, "mv /root/password /root/right; echo r0tated >/root/password; systemctl start "+renewal)
	expect(t, n, "containerd config dump | grep -o r0tated; test $(pidof containerd) != "+daemon, "r0tated")
	n.Run(t, "mv /root/right /root/password; systemctl start "+renewal)
	check()
	equal(t, "the pod's container", container(), before)

	boot.Reboot(t, n)
	check()

	// A host script fetches a value again only for a new command.
	hostScript := func(commands string) string {
		return boot.HostScript(t, c.Inputs(boot.Member{Role: boot.Worker, AtBoot: true, Inputs: pullsByCommand(mirror, commands)}))
	}
	applies(t, n, hostScript(workerCommands), "--check")
	n.Run(t, "rm /root/token")
	changed := hostScript(strings.Replace(workerCommands, "r7", "r8", 1))
	testkit.Contains(t, applies(t, n, changed), "!restarting")
	equal(t, "the label", kubectl.Node(t, n).Get("metadata", "labels", "example.com/rack").Text, "r8")
	applies(t, n, changed, "--check")
}

// renewal is the service that the timer starts.
const renewal = "nodeconfig-logins.service"

const eksCommands = `
runtime {
  registry_auth {
    registry = "a.example.com"
    username = "u"
  }
  registry_auth {
    registry = "b.example.com"
    username = "u"
    password = "typ3d-secret"
  }
}
file {
  path    = "/etc/lab/agent.conf"
  content = "password = fil3-secret"
}
at_boot = {
  "labels.rack"                                  = "cat /root/rack"
  "runtime.registry_auth.a.example.com.password" = "cat /root/password"
}
`

const al2023Variables = `
al2023 {
  environment = { containerd = { API_TOKEN = "v4riable secret" } }
}
`

// withNodeadmFiles has the stand-in write the NodeConfig's flags and containerd settings in each boot.
func withNodeadmFiles(t *testing.T, e eksNode, inputs string) eksNode {
	t.Helper()
	if e.name == "al2023" {
		spec := nodeadm.Read(t, boot.Render(t, e.inputs+inputs)).Spec
		e.image = append(slices.Clip(e.image),
			boot.File("/etc/lab/nodeadm/containerd/config.toml", spec.Get("containerd", "config").Text),
			boot.File("/etc/lab/nodeadm/eks/what-nodeadm-logs.json", spec.JSON()),
			boot.File("/etc/lab/nodeadm/eks/kubelet/environment", "NODEADM_KUBELET_ARGS="+strings.Join(spec.Get("kubelet", "flags").Texts(), " ")))
	}
	return e
}

func TestEKSValuesFromCommands(t *testing.T) {
	t.Parallel()
	for _, e := range eksNodes(t) {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			inputs := eksCommands + guarded("optional", "false", false) + guarded("required", "true", true)
			if e.name == "al2023" {
				inputs += al2023Variables
			}
			e = withNodeadmFiles(t, e, inputs)
			e.image = append(slices.Clip(e.image), boot.File("/root/rack", "r7\n"), boot.File("/root/password", "tr0ub4dor\n"))
			n := e.start(t, inputs)
			check := func(password string) {
				settle(t, n)
				expect(t, n, "systemctl is-active containerd kubelet", "active\nactive")
				expect(t, n, "cat /run/kubelet-flags", "--node-labels=rack=r7")
				expect(t, n, "containerd config dump | sed -n 's/^ *password = //p' | xargs", password+" typ3d-secret")
				expect(t, n, "systemctl is-active nodeconfig-logins.timer", "active")
				if e.name == "al2023" {
					expect(t, n, `tr '\0' '\n' </proc/"$(pidof containerd)"/environ | grep ^API_TOKEN`, "API_TOKEN=v4riable secret")
				}
				for _, secret := range []string{password, "typ3d-secret", "fil3-secret", "v4riable"} {
					expectSecret(t, n, secret)
				}
			}
			check("tr0ub4dor")
			n.Run(t, "echo r0tated >/root/password; systemctl start "+renewal)
			check("r0tated")
			// The label is fetched once, and the login in each boot.
			n.Run(t, "rm /root/rack; echo wh1le-off >/root/password")
			boot.Reboot(t, n)
			check("wh1le-off")
		})
	}
}

func guarded(name, content string, required bool) string {
	return fmt.Sprintf("\nscript {\n  name = %q\n  content = %q\n  required = %t\n}\n", name, content, required)
}

// On AL2023 and in a managed group, the kubelet is started whatever has become of the user data.
func TestEKSKubeletStaysDownAfterAFailure(t *testing.T) {
	t.Parallel()
	failures := map[string]string{
		"the required script harden failed": script("before_kubelet", "harden", "false"),
		"no_such_module":                    `kernel_modules = ["no_such_module"]`,
		`labels["rack"] has no value`:       `at_boot = { "labels.rack" = "false" }`,
	}
	for _, e := range eksNodes(t) {
		for line, inputs := range failures {
			t.Run(e.name+"/"+line, func(t *testing.T) {
				t.Parallel()
				n := e.start(t, inputs)
				if len(n.CloudInit(t)) == 0 {
					t.Error("cloud-init reports no error")
				}
				testkit.Contains(t, n.Run(t, "cat /var/log/cloud-init-output.log"), line)
				n.Await(t, `test -z "$(systemctl list-jobs --no-legend)"`)
				if e.name != "al2" { // there only the failed script would have started it
					n.Run(t, "! systemctl start kubelet")
				}
				expect(t, n, "grep -s ^kubelet /var/log/order || echo never ran", "never ran")
			})
		}
	}
}
