//go:build linux

package boot_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
)

const prepareHost = "prepare_host = true"

const softLimit = `
runtime {
  rlimit {
    name = "nofile"
    soft = 2048
    hard = 4096
  }
}`

// openFilesLimit prints the soft and hard limit of a pod's first process. A process that exec adds can have
// the wrong soft limit: runc 1.1.5 sets it while Go's runtime in the child raises it
// (setnsProcess.start in runc's libcontainer/process_linux.go).
const openFilesLimit = `awk '/open files/ { print $4, $5 }' /proc/1/limits`

const guestSettings = `
kernel_modules = ["dummy"]
kubelet {
  protect_kernel_defaults = true
}`

// swapOn fills the file, since the disk would keep zeros as holes.
const swapOn = `
(umask 077 && perl -e 'print "x" x 2**25' >/swap)
mkswap --quiet /swap
echo '/swap none swap defaults 0 0' >>/etc/fstab`

const systemdDriver = `containerd config dump | awk '/SystemdCgroup/ { print $3 }'`

// stockHosts are workers whose hosts nobody has prepared.
var stockHosts = []struct {
	name   string
	member boot.Member
	// onHost and inPod have scripts, and what they must print.
	onHost, inPod map[string]string
}{
	{
		name:   "Debian's containerd config",
		member: boot.Member{Kubeadm: prepareHost, Changes: []boot.Change{boot.StockContainerd}},
		onHost: map[string]string{systemdDriver: "true"},
	},
	{
		name:   "Docker's containerd config",
		member: boot.Member{Kubeadm: prepareHost, Changes: []boot.Change{boot.File("/etc/containerd/config.toml", "disabled_plugins = [\"cri\"]\n")}},
		onHost: map[string]string{systemdDriver: "true"},
	},
	{
		name: "no containerd",
		member: boot.Member{
			Kubeadm: prepareHost,
			Inputs:  script("before_runtime", "install", "dpkg --install /opt/containerd.deb") + softLimit,
			Changes: []boot.Change{boot.Chroot("dpkg --purge containerd; rm -rf /etc/containerd")},
		},
		onHost: map[string]string{systemdDriver: "true"},
		inPod:  map[string]string{openFilesLimit: "2048 4096"},
	},
	{
		name:   "disabled units and a soft limit",
		member: boot.Member{Inputs: softLimit, Changes: []boot.Change{boot.Chroot("systemctl --quiet disable kubelet containerd")}},
		onHost: map[string]string{"systemctl is-enabled kubelet containerd": "enabled\nenabled", "sysctl -n net.ipv4.ip_forward": "1"},
		inPod:  map[string]string{openFilesLimit: "2048 4096"},
	},
	{
		name:   "swap on",
		member: boot.Member{VM: true, Kubeadm: prepareHost, Inputs: guestSettings, Changes: []boot.Change{boot.Chroot(swapOn)}},
		onHost: map[string]string{
			"journalctl --dmesg --boot=1 | grep -o 'k swap on /swap'": "k swap on /swap",
			"swapon --show --noheadings":                              "",
			"ls -d /sys/module/{br_netfilter,dummy}":                  "/sys/module/br_netfilter\n/sys/module/dummy",
			"sysctl -n net.bridge.bridge-nf-call-iptables":            "1",
			"sysctl -n vm.overcommit_memory kernel.panic{,_on_oops}":  "1\n10\n1",
		},
	},
}

func TestStockHosts(t *testing.T) {
	long(t)
	c := boot.NewCluster(t)
	plane := c.Start(t, boot.Member{Role: boot.Init})
	plane.Provisioned(t)
	kubectl := boot.Admin(t, plane)
	// A spec of the provider's must give a pod no more and no less than containerd's own.
	const confinement = `grep -E '^(Cap|NoNewPrivs|Seccomp)' /proc/self/status; awk '{ print $2, $3, substr($4, 1, 2) }' /proc/mounts | sort; ls /dev`
	usual := kubectl.Await(t, "exec", kubectl.Pod(t, plane, boot.Busybox), "--", "sh", "-c", confinement)
	for _, host := range stockHosts {
		t.Run(host.name, func(t *testing.T) {
			if host.member.VM && !boot.WithQEMU {
				t.Skip("QEMU=1 runs this")
			}
			host.member.Role = boot.Worker
			n := c.Start(t, host.member)
			check := func() {
				n.Provisioned(t)
				pod := kubectl.Pod(t, n, boot.Busybox)
				if !n.VM {
					equal(t, "a pod's confinement", kubectl.Await(t, "exec", pod, "--", "sh", "-c", confinement), usual)
				}
				for script, want := range host.onHost {
					expect(t, n, script, want)
				}
				for script, want := range host.inPod {
					equal(t, "in a pod, `"+script+"`", kubectl.Await(t, "exec", pod, "--", "sh", "-c", script), want)
				}
			}
			check()
			boot.Reboot(t, n)
			check()
		})
	}
}
