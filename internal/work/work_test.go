package work_test

import (
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

var runner = work.NewRunner(work.Program{Name: "sample", Functions: "run_sample() { :; }\n", JoinedFile: "/joined"})

func TestStepsRunByStageWhateverTheOrderOfAdding(t *testing.T) {
	n := testkit.ReadNode(t, "", "trusted_cas: ["+testkit.Quote(certs.SampleCA)+"]", `
sysctls: {net.bridge.bridge-nf-call-iptables: 1}
script: [{name: early, content: echo a, phase: before_runtime}]`)
	w := work.Collect(n, map[string]string{"net.ipv4.ip_forward": "1"})
	testkit.Contains(t, w.Inline(false).Commands(""), "update-ca-certificates", "before_runtime/001-early", "modprobe br_netfilter", "sysctl -p")
	testkit.Contains(t, work.WriteFiles(w.Files), "net.ipv4.ip_forward = 1", "net.bridge.bridge-nf-call-iptables = 1")
	testkit.Equal(t, "containerd must load the certificate", w.Restart, true)
}

func TestALoginIsInNoUnit(t *testing.T) {
	w := work.CollectForRunner(testkit.ReadNode(t, "", "proxy: {https: 'http://u:secret@p.test'}"), nil)
	holders := 0
	for _, f := range w.Plan(runner, work.Start{Verb: "join"}).AllFiles() {
		if strings.Contains(f.Content, "secret") {
			holders++
			testkit.Equal(t, f.Path, f.Mode, hostos.Private)
			testkit.Contains(t, f.Content, "![Service]")
		}
	}
	testkit.Equal(t, "files of the two services and of the runner", holders, 3)
}

func TestAPlanIsFilesUnitsAndAnEntry(t *testing.T) {
	w := work.CollectForRunner(testkit.ReadNode(t, "", `file: [{path: /etc/binary, content_base64: /w==, mode: "0640"}]`), nil)
	w.AddStep("echo step\n")
	plan := w.Plan(runner, work.Start{Verb: "join", Settings: "a=b\n"})
	testkit.Equal(t, "units", []string{plan.Units[0].Name, plan.Units[1].Name}, []string{"nodeconfig-bootstrap.service", "nodeconfig-bootstrap.timer"})
	texts := plan.AsText(nil)
	testkit.Contains(t, texts[hostos.Home+"/setup/001"], "echo step")
	testkit.Contains(t, texts[hostos.Home+"/settings"], "verb=join\n", "a=b\n")
	testkit.Contains(t, texts[strings.Fields(plan.Entry.Whole)[1]], "run_sample() { :; }", "run_sample || return", "test -e /joined", "!@PROGRAM@")
	if _, isText := texts["/etc/binary"]; isText {
		t.Error("a file that is not UTF-8 is given as text")
	}
	testkit.Contains(t, texts[hostos.Home+"/restore"], "0640", "/etc/binary")
}

func TestASecondRenderingAddsStepsAndNoEntry(t *testing.T) {
	earlier := "echo a >" + hostos.Home + "/bootstrap.sh\necho a >" + hostos.Home + "/setup/001\n"
	plan := work.CollectForRunner(testkit.ReadNode(t, earlier, "sysctls: {vm.swappiness: 1}"), nil).Plan(runner, work.Start{Verb: "join"})
	if plan.Entry != nil {
		t.Error("the runner is entered twice")
	}
	testkit.Contains(t, plan.AsText(nil)[hostos.Home+"/setup/002"], "sysctl -p")
}

func TestAnOverrideIsWrittenAgainAfterTheExistingScript(t *testing.T) {
	w := work.Collect(testkit.ReadNode(t, "true\necho old >/etc/a\n", "{overrides: [file], file: [{path: /etc/a, content: new}]}"), nil)
	testkit.Contains(t, w.Adjustments(1), "/etc/a")
	testkit.Equal(t, "after its last write", w.Adjustments(2), "")
}
