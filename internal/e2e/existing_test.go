//go:build linux

package e2e_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const joinConfig = `apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {bootstrapToken: {apiServerEndpoint: "192.0.2.10:6443", token: abcdef.0123456789abcdef, unsafeSkipCAVerification: true}}
nodeRegistration: {name: NAME}
`

// These are the ways in which scripts make kubeadm's config, call the bootstrap, and go on.
var (
	configWrites = []string{
		"cat >/root/k <<'E'\n" + strings.Replace(joinConfig, "NAME", "a", 1) + "E",
		"N=$(hostname)\ncat >/root/k <<E\n" + strings.Replace(joinConfig, "NAME", "$N", 1) + "E",
		"cat <<E | tee /root/k >/dev/null\n" + strings.Replace(joinConfig, "NAME", "$(hostname)", 1) + "E",
		"cat >/root/k <<'E'\n" + strings.Replace(joinConfig, "NAME", "old", 1) + "E\nsed -i \"s/old/$(hostname)/\" /root/k",
		"cat >/root/k <<'E'\n" + strings.Replace(joinConfig, "NAME", "old", 1) + "E\nrename-node /root/k",
		"cat >/root/t <<'E'\n" + strings.Replace(joinConfig, "NAME", "a", 1) + "E\ntr -d '\\r' </root/t >/root/k",
		"echo " + blob.Base64(strings.Replace(joinConfig, "NAME", "a", 1)) + " | base64 -d >/root/k",
		"cat >/root/k <<'E'\n" + strings.Replace(joinConfig, "NAME", "a", 1) + "E\necho \"caCertPath: /$(hostname).crt\" >>/root/k",
	}
	bootstrapCalls = map[string][]string{
		"{target: kubeadm, kubernetes_version: 1.34.3}": {
			"kubeadm join --config /root/k", "kubeadm join --config=$(echo /root/k)", "kubeadm join a:1 --discovery-file /root/k", "kubeadm join $(echo a:1 --token b)",
		},
		"{target: al2, kubernetes_version: '1.32'}": {
			"/etc/eks/bootstrap.sh a", "/etc/eks/bootstrap.sh $(hostname) --kubelet-extra-args --v=2", `/etc/eks/bootstrap.sh a --kubelet-extra-args "--node-labels=c=$(hostname)"`,
			"/etc/eks/bootstrap.sh a $(echo --use-max-pods false)",
		},
	}
	callSettings = []string{
		"%s", "%s | cat", "note try && %s && note done", "false || %s", "if note if; then %s; fi", "for i in 1 2; do %s && break; done",
		"f() { note in; %s; }\nf", "bash -c '%s'", "exec %s", "( %s ); note $?", "cat >/root/s <<'F'\n%s\nF\nbash /root/s", "if false; then %[1]s --v=1; else %[1]s; fi",
	}
	otherLines = []string{
		"note $?", "set -e", "cd /root", "X=1; note \"$X\"", "echo a >/root/plain", "hostname >>/root/plain", "trap 'note end' EXIT",
		"echo KUBELET_EXTRA_ARGS=--node-ip=$(hostname) >/etc/default/kubelet", "echo vm.swappiness=$((1+1)) >/etc/sysctl.d/zz-nodeconfig.conf",
	}
	additions = []string{
		"labels: {added: label}", "taint: [{key: added, effect: NoSchedule}]", "kubelet: {pod_pids_limit: 777}", "sysctls: {vm.max_map_count: 777}",
		"script: [{content: 'true'}]", "file: [{path: /root/plain, content: ours}]",
	}
)

func drawScript(t *rapid.T, calls []string) (commands []string) {
	some := rapid.SliceOfN(rapid.SampledFrom(otherLines), 0, 3)
	call := fmt.Sprintf(rapid.SampledFrom(callSettings).Draw(t, "setting"), rapid.SampledFrom(calls).Draw(t, "call"))
	return slices.Concat(some.Draw(t, "first"), []string{rapid.SampledFrom(configWrites).Draw(t, "config"), call}, some.Draw(t, "last"))
}

// asOneScript does what cloud-init would, which is too slow for a property: the files first, and then the scripts by name.
func asOneScript(t *testing.T, userData string) string {
	t.Helper()
	doc, _ := mime.Parse(userData)
	if doc.Parts == nil {
		doc.Parts = []mime.Part{{Body: userData}}
	}
	var all strings.Builder
	scripts := map[string]string{}
	for i, p := range doc.Parts {
		if !strings.HasPrefix(p.Body, "#cloud-config") {
			scripts[cmp.Or(p.Filename, fmt.Sprintf("part-%03d", i+1))] = p.Body
			continue
		}
		config := testkit.YAML(t, p.Body)
		for _, f := range config.Get("write_files").Items {
			all.WriteString(shell.WriteFile(f.Get("path").Text, testkit.WrittenContent(t, f), f.Get("permissions").Text))
		}
		if commands := config.Get("runcmd").Texts(); commands != nil {
			scripts["runcmd"] = "#!/bin/sh\n" + strings.Join(commands, "\n") + "\n"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		all.WriteString(shell.WriteFile("/run/"+name, scripts[name], "0700") + "/run/" + name + " >/dev/null 2>&1 || true\n")
	}
	return all.String()
}

// effects runs user data in real shells. It gives the words of each call, the config that kubeadm saw, and the files that are left.
func effects(t *testing.T, m *machine.Machine, userData string) (words []string, seen, files value.Value) {
	t.Helper()
	const watched = "/root/plain /root/t /etc/default/kubelet /etc/sysctl.d/zz-nodeconfig.conf"
	m.Run("rm -rf /root/* /var/lib/nodeconfig /var/lib/cloud " + watched + "; mkdir -p /var/lib/cloud/instance; : >/var/log/calls; echo {} | tee /run/seen >/etc/kubernetes/kubelet/kubelet-config.json\n" + asOneScript(t, userData))
	files = value.MapOf(nil)
	for _, name := range strings.Fields(m.Run("ls " + watched + " 2>/dev/null || true")) {
		files.Put(value.Str(m.Read(name)), name)
	}
	return strings.Fields(m.Read("/var/log/calls")), testkit.YAML(t, m.Read("/run/seen")), files
}

func TestExistingDataStillDoesAllItDid(t *testing.T) {
	t.Parallel()
	m := machine.New(t, "host", machine.Options{})
	m.Record("note", "kubectl")
	m.Write("/usr/local/bin/kubeadm", "#!/bin/bash\nnote kubeadm \"$@\"\ncp /root/k /run/seen\n")
	m.Write("/etc/eks/bootstrap.sh", "#!/bin/bash\nnote bootstrap \"$@\"\n")
	m.Write("/usr/local/bin/rename-node", "#!/bin/bash\nsed -i s/old/new/ \"$1\"\n")
	m.Run("mkdir -p /etc/{default,sysctl.d,kubernetes/kubelet}; for p in sysctl systemctl modprobe; do ln -sf /bin/true /usr/local/bin/$p; done")
	added := 0
	testkit.Property(t, func(r *rapid.T) {
		target := rapid.SampledFrom(slices.Sorted(maps.Keys(bootstrapCalls))).Draw(r, "target")
		commands := drawScript(r, bootstrapCalls[target])
		existing := "#!/bin/bash\n" + strings.Join(commands, "\n") + "\n"
		if rapid.Bool().Draw(r, "runcmd") {
			existing = "#cloud-config\n" + yaml.Write(value.MapOf(value.Fields{"runcmd": value.Strings(commands...)}))
		}
		layers := rapid.SliceOfNDistinct(rapid.SampledFrom(additions), 1, 3, rapid.ID).Draw(r, "additions")
		result := testkit.Build(t, append(layers, target, testkit.Text("existing_user_data", existing))...)
		if result.Outputs == nil {
			return
		}
		added++
		wantWords, wantSeen, wantFiles := effects(t, m, existing)
		words, seen, files := effects(t, m, result.Outputs["rendered"].Text)
		for _, word := range wantWords {
			i := slices.Index(words, word)
			if i < 0 {
				r.Fatalf("%q is no longer among the calls:\n%s", word, result.Outputs["rendered"].Text)
			}
			words = words[i+1:]
		}
		for _, p := range result.Problems { // a command that edits the file of a block
			for name := range wantFiles.Fields {
				if strings.Contains(p.Detail, "may change "+name) {
					delete(wantFiles.Fields, name)
				}
			}
		}
		if gone := slices.Concat(lost(wantSeen, seen), lost(wantFiles, files)); gone != nil {
			r.Fatalf("%q is lost:\n%s", gone, result.Outputs["rendered"].Text)
		}
	})
	if t.Logf("%d took their additions", added); added < 60 {
		t.Error("too few passed the plan")
	}
}

// The plan may pass a document only if cloud-init runs its call, and may refuse it only if not.
func TestMIMEIsReadAsCloudInitReadsIt(t *testing.T) {
	t.Parallel()
	const clean = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n\n--B\nContent-Type: text/x-shellscript\n\n#!/bin/bash\n/etc/eks/bootstrap.sh a\n\n--B--\n"
	for name, change := range map[string]*strings.Replacer{
		"a boundary without quotes":        strings.NewReplacer(`"B"`, "//", "--B", "--//"),
		"no closing boundary":              strings.NewReplacer("--B--\n", ""),
		"an indented closing boundary":     strings.NewReplacer("--B--", " --B--"),
		"no blank line after the header":   strings.NewReplacer("\"\n\n", "\"\n"),
		"no blank line before the script":  strings.NewReplacer("script\n\n", "script\n"),
		"mixed line endings":               strings.NewReplacer("--B\n", "--B\r\n"),
		"no version":                       strings.NewReplacer("MIME-Version: 1.0\n", ""),
		"another boundary than is named":   strings.NewReplacer(`"B"`, `"C"`),
		"an indented first boundary":       strings.NewReplacer("--B\n", " --B\n"),
		"a first boundary that closes":     strings.NewReplacer("--B\n", "--B--\n"),
		"a dash in a comment":              strings.NewReplacer(".sh a", ".sh a # \u2014"),
		"a letter of Latin-1 in a comment": strings.NewReplacer(".sh a", ".sh a # \u00e9"),
	} {
		text := change.Replace(clean)
		m := machine.New(t, "mime", machine.Options{})
		m.Write("/etc/eks/bootstrap.sh", "#!/bin/bash\necho \"$1\" >/run/called\n")
		m.Write("/run/called", "")
		m.CloudInit(text)
		result := testkit.Build(t, al2, testkit.Text("existing_user_data", text))
		if ran, passes := m.Read("/run/called") == "a\n", result.Outputs["rendered"].Text == text; ran != passes {
			t.Errorf("%s: it is %t that cloud-init runs the call, and the plan says %v", name, ran, result.Problems)
		}
	}
}
