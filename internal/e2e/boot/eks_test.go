//go:build linux

package boot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const afterKubeletUnit = "nodeconfig-after-kubelet.service"

// eksImage is Debian with the order of units that both of Amazon's images have. Each stand-in writes its name to /var/log/order.
var eksImage = []boot.Change{boot.Files("testdata/eks"), boot.Chroot(`
rm /usr/lib/systemd/system/kubelet.service.d/*
systemctl --quiet disable kubelet containerd
# With these two, nodeadm's units would make a cycle, which systemd breaks by dropping a job.
sed -i '/^Before=sysinit.target/d' /usr/lib/systemd/system/cloud-init.service
sed -i '/^After=/s/multi-user.target//' /usr/lib/systemd/system/cloud-final.service`)}

var al2023Image = slices.Concat(eksImage, []boot.Change{
	boot.Files("testdata/al2023"),
	boot.Chroot("systemctl --quiet enable nodeadm-config nodeadm-run"),
})

func al2Image(t *testing.T) []boot.Change {
	t.Helper()
	return slices.Concat(eksImage, []boot.Change{
		boot.Files("testdata/al2"),
		boot.File("/etc/eks/configure.sh", testkit.ReadFile(t, "../images/al2-bootstrap.sh")),
		boot.File("/etc/eks/containerd/containerd-config.toml", testkit.ReadFile(t, "../images/al2.toml")),
	})
}

var eksCluster = fmt.Sprintf(`
cluster {
  name                  = "prod"
  endpoint              = "https://eks.example.com"
  service_cidr          = "172.20.0.0/16"
  certificate_authority = %q
}
`, certs.SampleCA)

// eksNode is one way to boot on EKS.
type eksNode struct {
	name, inputs string
	image        []boot.Change
	// appended is a script that EKS adds to the user data.
	appended string
	// firstBoot is what runs, with the scripts of orderedScripts. laterBoots is what each reboot adds.
	firstBoot, laterBoots string
}

func eksNodes(t *testing.T) []eksNode {
	t.Helper()
	const al2 = "target = \"al2\"\nkubernetes_version = \"1.32\"\n"
	return []eksNode{
		{
			name: "al2023", inputs: "target = \"al2023\"\nkubernetes_version = \"1.34\"\n" + eksCluster, image: al2023Image,
			firstBoot: "nodeadm-config early z a nodeadm-run kubelet after-z after-a", laterBoots: "nodeadm-config nodeadm-run kubelet",
		},
		{
			name: "al2", inputs: al2 + eksCluster, image: al2Image(t),
			firstBoot: "early z a bootstrap kubelet after-z after-a", laterBoots: "kubelet",
		},
		{
			name: "al2-managed", inputs: al2 + "bootstrapped_by = \"eks\"\n", image: al2Image(t),
			appended:  "#!/bin/bash\n/etc/eks/bootstrap.sh prod\n",
			firstBoot: "early z a bootstrap kubelet after-z after-a", laterBoots: "kubelet",
		},
	}
}

func (e eksNode) start(t *testing.T, inputs string) *boot.Node {
	t.Helper()
	userData := boot.Render(t, e.inputs+inputs)
	if e.appended != "" {
		const boundary = "--nodeconfig"
		parts, closed := strings.CutSuffix(strings.TrimSpace(userData), boundary+"--")
		if !closed {
			t.Fatalf("the last boundary is missing in:\n%s", userData)
		}
		userData = parts + boundary + "\nContent-Type: text/x-shellscript\n\n" + e.appended + "\n" + boundary + "--\n"
	}
	return boot.Start(t, boot.Host{Name: e.name, UserData: userData, Changes: e.image})
}

// script is the HCL of one script block.
func script(phase, name, content string) string {
	return fmt.Sprintf("\nscript {\n  phase = %q\n  name = %q\n  content = %q\n}\n", phase, name, content)
}

// noted is a script block that writes its name to /var/log/order.
func noted(phase, name string) string { return script(phase, name, "echo "+name+" >>/var/log/order") }

// orderedScripts are in neither the order of their phases nor that of their names.
var orderedScripts = noted("after_kubelet", "after-z") + noted("after_kubelet", "after-a") + noted("before_kubelet", "z") + noted("before_kubelet", "a") +
	noted("before_runtime", "early")

// settle waits until cloud-init has succeeded and systemd has nothing more to start.
func settle(t *testing.T, n *boot.Node) {
	t.Helper()
	n.Provisioned(t)
	n.Await(t, `test -z "$(systemctl list-jobs --no-legend)"`)
}

const eksSettings = `
sysctls = { "net.core.somaxconn" = 5000 }
file {
  path    = "/etc/lab/greeting"
  mode    = "0640"
  content = "héllo"
}
`

// al2Settings reach drop-ins. On AL2023 they are nodeadm's business.
const al2Proxy = "http://u:" + boot.Secret + "%25@proxy.example.com:3128"

const al2Settings = `
proxy {
  https    = "` + al2Proxy + `"
  no_proxy = ["*"]
}
runtime {
  rlimit {
    name = "memlock"
    soft = 32768
    hard = 49152
  }
}
`

func TestEKSScriptsAndUnits(t *testing.T) {
	t.Parallel()
	for _, e := range eksNodes(t) {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			isAL2 := e.name != "al2023"
			inputs := orderedScripts + eksSettings
			if isAL2 {
				inputs += al2Settings
			}
			n := e.start(t, inputs)
			check := func(order string) {
				settle(t, n)
				expect(t, n, "xargs </var/log/order", order)
				expect(t, n, "systemctl is-active containerd kubelet", "active\nactive")
				expect(t, n, "systemctl list-units --failed --no-legend 'nodeconfig*' 'cloud*' 'nodeadm*'", "")
				expect(t, n, "journalctl --boot --quiet | sed -n '/ordering cycle/p'", "")
				expect(t, n, "sysctl -n net.core.somaxconn", "5000")
				expect(t, n, "stat -c %a /etc/lab/greeting; cat /etc/lab/greeting", "640\nhéllo")
				if isAL2 {
					expectProxy(t, n, al2Proxy)
					expect(t, n, `awk '/locked memory/ { print $4, $5 }' /proc/"$(pidof containerd)"/limits`, "32768 49152")
				}
			}
			check(e.firstBoot)
			expect(t, n, "systemctl is-active "+afterKubeletUnit, "active")
			boot.Reboot(t, n)
			check(e.firstBoot + " " + e.laterBoots)
		})
	}
}

// slowDisk takes longer to flush than the host takes to shut down.
var slowDisk = boot.File("/usr/local/bin/sync", "#!/bin/sh\n[ $# != 0 ] || sleep 4\n")

func TestEKSScriptsMayReboot(t *testing.T) {
	t.Parallel()
	inputs := eksSettings + noted("after_kubelet", "after")
	for _, phase := range []string{"before_runtime", "before_kubelet"} {
		inputs += script(phase, phase, "echo "+phase+" >>/var/log/order; echo -n ! >>/etc/lab/greeting; reboot") + noted(phase, phase+"_2")
	}
	for _, e := range eksNodes(t) {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			e.image = append(slices.Clip(e.image), slowDisk)
			n := e.start(t, inputs)
			n.Await(t, "grep -x after /var/log/order")
			settle(t, n)
			expect(t, n, "grep -v 'nodeadm\\|bootstrap' /var/log/order | xargs", "before_runtime before_runtime_2 before_kubelet before_kubelet_2 kubelet after")
			expect(t, n, "journalctl --list-boots --quiet | wc -l", "3")
			expect(t, n, "sysctl -n net.core.somaxconn; cat /etc/lab/greeting", "5000\nhéllo!!")
		})
	}
}

func TestStepsOutlastAnExistingScriptThatReboots(t *testing.T) {
	t.Parallel()
	const existing = `existing_user_data = "#!/bin/bash\necho theirs >>/var/log/order\nreboot\nsleep 600\n"`
	n := eksNodes(t)[0].start(t, existing+eksSettings)
	n.Await(t, "grep -x kubelet /var/log/order")
	expect(t, n, "grep -v nodeadm /var/log/order | xargs; sysctl -n net.core.somaxconn", "theirs kubelet\n5000")
}
