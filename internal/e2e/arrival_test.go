//go:build linux

package e2e_test

import (
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// These are what a cloud-config may have beside the provider's part. Many keep that from its work.
var besideOurs = [][]string{
	{
		"write_files:", "write_files: []", "write_files: ~ # none", "write_files: [{path: /etc/a, content: a}]", "write_files: [{path: /etc/a, content: }]",
		"write_files: [{path: /etc/a, owner: 'deploy:deploy'}]", "write_files: [{path: /etc/a, owner: deploy, defer: true}]", "write_files: [{path: /etc/a, owner: '0:0'}]",
		"write_files: [{path: /etc/a, owner: 'root:root', append: true}]", "write_files: [{path: /etc/a, encoding: b64, content: 'a'}]", "write_files: [{path: /etc/a, content: 5}]",
		"write_files: [{path: /etc/ours, content: a}]", "write_files: [{path: /etc/ours/a}]", "write_files: [{path: /etc/a/b}, {path: /etc/a}]", "write_files: {path: /etc/a}", "write_files: [~]",
	},
	{
		"", "", "runcmd:", "runcmd: [date]", "runcmd: ['exit 1']", "bootcmd: ['false']", "cloud_final_modules: [final-message]", "cloud_final_modules: [[scripts_user, always]]", "cloud_final_modules: []",
		"cloud_init_modules: [bootcmd]", "cloud_init_modules: [cc_write_files]", "cloud_init_modules: [bootcmd]\ncloud_config_modules: [{name: write-files}]", "cloud_config_modules: []",
		"merge_how: dict(replace)+list()+str()", "merge_how: [{name: list, settings: [append]}, {name: dict, settings: [no_replace, recurse_list]}]",
	},
}

var scriptNames = []string{"", "", "part-002", "runcmd", "zz-nodeconfig-000-setup", "zz-nodeconfig-000-bootstrap!", "zz nodeconfig"}

func drawBeside(d conformance.Dice) string {
	var parts []mime.Part
	for range 1 + d.IntN(2) {
		parts = append(parts, mime.Part{Type: "text/cloud-config", Body: "#cloud-config\n" + conformance.Pick(d, besideOurs[0]) + "\n" + conformance.Pick(d, besideOurs[1]) + "\n"})
	}
	if len(parts) == 1 && d.Chance(50) {
		return parts[0].Body
	}
	return mime.Write(append(parts, mime.Part{Type: "text/x-shellscript", Filename: conformance.Pick(d, scriptNames), Body: "#!/bin/sh\ntouch /run/theirs\n"}))
}

// A boot takes seconds, so NODECONFIG_CASES sets how many of the documents that pass are booted.
func TestWhatIsAddedArrivesOrThePlanFails(t *testing.T) {
	t.Parallel()
	const ours = "{file: [{path: /etc/ours, content: a}], script: [{content: 'touch /run/ours'}], sysctls: {vm.swappiness: 1}}"
	first, count := conformance.Samples(8)
	refused := 0
	for number := first; count > 0; number++ {
		d := conformance.NewDice(number)
		existing := drawBeside(d)
		result := testkit.Build(t, conformance.Pick(d, []string{al2023, "{target: kubeadm, kubernetes_version: 1.34.3, kubeadm: {role: init}}"}), ours, testkit.Text("existing_user_data", existing))
		if result.Outputs == nil {
			refused++
			continue
		}
		count--
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			t.Parallel()
			m := machine.New(t, "arrival", machine.Options{})
			m.Record("sysctl", "modprobe", "systemctl")
			m.Write("/usr/local/bin/kubeadm", "#!/bin/sh\nmkdir -p /etc/kubernetes; touch /etc/kubernetes/kubelet.conf\n")
			m.CloudInit(result.Outputs["rendered"].Text)
			if out, err := m.Command("grep -x a /etc/ours; test -e /run/ours; grep sysctl /var/log/calls").CombinedOutput(); err != nil {
				t.Errorf("%s%v beside:\n%s", out, err, existing)
			}
		})
	}
	t.Logf("%d were refused", refused)
}
