//go:build linux

package boot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// Each has a label and a taint of its own, which have to stay.
const theirConfig = `apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {bootstrapToken: {apiServerEndpoint: "ENDPOINT", token: ` + boot.Token + `, unsafeSkipCAVerification: true}}
nodeRegistration:
  name: NAME
  taints: [{key: theirs, effect: PreferNoSchedule}]
  kubeletExtraArgs: [{name: node-labels, value: theirs=NAME}]
`

var theirData = map[string]string{
	"variable": "#!/bin/bash\nset -e\ncat >/root/join.yaml <<E\n" + strings.ReplaceAll(theirConfig, "NAME", "$(hostname)") + "E\nkubeadm join --config /root/join.yaml\n",
	"template": "## template: jinja\n#cloud-config\nwrite_files:\n- path: /root/join.yaml\n  content: |\n    " +
		strings.NewReplacer("NAME", "{{ v1.local_hostname }}", "\n", "\n    ").Replace(theirConfig) + "\nruncmd: [kubeadm join --config /root/join.yaml]\n",
	"flags": `#cloud-config
runcmd:
- echo "KUBELET_EXTRA_ARGS=--node-labels=theirs=$(hostname) --register-with-taints=theirs:PreferNoSchedule" >/etc/default/kubelet
- [kubeadm, join, "ENDPOINT", --token, ` + boot.Token + `, --discovery-token-unsafe-skip-ca-verification]
`,
}

const labelAndTaint = `
labels = { ours = "yes" }
taint {
  key    = "ours"
  effect = "PreferNoSchedule"
}
`

const additions = labelAndTaint + softLimit + `
kubelet {
  max_pods      = 77
  eviction_hard = { "memory.available" = "200Mi" }
}
`

// existing is the input, with nothing in it that HCL would expand.
func existing(text string) string {
	return "\nexisting_user_data = " + strings.NewReplacer("${", "$${", "%{", "%%{").Replace(fmt.Sprintf("%q", text)) + "\n"
}

func TestSettingsBesideExistingData(t *testing.T) {
	t.Parallel()
	c := boot.NewCluster(t)
	plane := c.Start(t, boot.Member{Role: boot.Init})
	plane.Provisioned(t)
	kubectl := boot.Admin(t, plane)
	for name, data := range theirData {
		t.Run(name, func(t *testing.T) {
			data = strings.ReplaceAll(data, "ENDPOINT", c.Endpoint.String()+":6443")
			inputs := fmt.Sprintf("target = \"kubeadm\"\nkubernetes_version = %q\n", boot.Version) + existing(data) + additions + noted("after_kubelet", "after")
			n := boot.Start(t, boot.Host{Name: name, UserData: boot.Render(t, inputs)})
			check := func() {
				n.Provisioned(t)
				pod := kubectl.Pod(t, n, boot.Busybox)
				object := kubectl.Node(t, n)
				includes(t, "labels", object.Get("metadata", "labels"), testkit.YAML(t, "{ours: 'yes', theirs: "+name+"}"))
				testkit.Contains(t, object.Get("spec", "taints").JSON(), `"ours"`)
				testkit.Contains(t, object.Get("spec", "taints").JSON(), `"theirs"`)
				includes(t, "configz", kubectl.Configz(t, n), testkit.YAML(t, "{maxPods: 77, evictionHard: {memory.available: 200Mi, nodefs.available: 10%}}"))
				equal(t, "a pod's limit on open files", kubectl.Await(t, "exec", pod, "--", "sh", "-c", openFilesLimit), "2048 4096")
				expect(t, n, "cat /var/log/order", "after")
			}
			check()
			boot.Reboot(t, n)
			check()
			applies(t, n, boot.HostScript(t, inputs), "--check")
		})
	}
	t.Run("labels alone", func(t *testing.T) {
		data := strings.ReplaceAll(theirData["flags"], "ENDPOINT", c.Endpoint.String()+":6443")
		inputs := func(more string) string {
			return fmt.Sprintf("target = \"kubeadm\"\nkubernetes_version = %q\n", boot.Version) + existing(data) + more
		}
		first := inputs(`labels = { ours = "yes", gone = "soon" }`)
		n := boot.Start(t, boot.Host{Name: "light", UserData: boot.Render(t, first), Changes: []boot.Change{boot.Chroot("systemctl --quiet disable kubelet")}})
		n.Provisioned(t)
		n.Await(t, "systemctl is-enabled kubelet; systemctl is-enabled nodeconfig-joined | grep -x disabled || test ${PIPESTATUS[1]} = 0")
		includes(t, "labels", kubectl.Node(t, n).Get("metadata", "labels"), testkit.YAML(t, "{ours: 'yes', gone: soon, theirs: light}"))
		applies(t, n, boot.HostScript(t, first), "--check")
		// The second script needs the runner's files, and the third takes them away again.
		applies(t, n, boot.HostScript(t, inputs("labels = { ours = \"no\" }\nsysctls = { \"net.core.somaxconn\" = 5001 }\nkubelet {\nmax_pods = 78\n}")))
		testkit.Contains(t, kubectl.Node(t, n).Get("metadata", "labels").JSON(), `"ours":"no"`, `"theirs"`, `!"gone"`)
		equal(t, "maxPods", kubectl.Configz(t, n).Get("maxPods").Text, "78")
		applies(t, n, boot.HostScript(t, first))
		equal(t, "maxPods", kubectl.Configz(t, n).Get("maxPods").Text, "110")
		for _, script := range []string{boot.HostScript(t, first+"\n"+gpuTaint), boot.HostScript(t, first)} {
			runNamedCommand(t, kubectl, exits(t, 1, n, script))
			applies(t, n, script)
		}
		testkit.Contains(t, kubectl.Node(t, n).Get("spec").JSON(), `!"gpu"`)
		boot.Reboot(t, n)
		n.Provisioned(t)
		kubectl.Ready(t, n)
	})
}

// The stand-in for bootstrap.sh writes the unit's drop-in, and real systemd makes the command line.
func TestSettingsBesideAnAL2Call(t *testing.T) {
	t.Parallel()
	const call = "/etc/eks/bootstrap.sh prod --kubelet-extra-args \"--node-labels=theirs=NAME --register-with-taints=theirs:NoSchedule\""
	for name, data := range map[string]string{
		"runcmd":   "#cloud-config\nruncmd:\n- " + strings.Replace(call, "NAME", "runcmd", 1) + "\n",
		"template": "## template: jinja\n#!/bin/bash\n" + strings.Replace(call, "NAME", "{{ v1.local_hostname }}", 1) + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := eksNode{name: name, inputs: "target = \"al2\"\nkubernetes_version = \"1.32\"", image: al2Image(t)}.start(t, existing(data)+labelAndTaint)
			settle(t, n)
			flags := n.Run(t, "cat /run/kubelet-flags")
			testkit.Contains(t, flags, "--node-labels=theirs="+name, "--node-labels=ours=yes")
			lastTaints := flags[strings.LastIndex(flags, "--register-with-taints"):]
			testkit.Contains(t, lastTaints, "theirs:NoSchedule")
			testkit.Contains(t, lastTaints, "ours:PreferNoSchedule")
		})
	}
}
