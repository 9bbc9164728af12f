//go:build linux

package e2e_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/images"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/registry"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// fetch runs the commands of at_boot.
const fetch = "bash /var/lib/nodeconfig/fetch/001"

// beforeStart runs a service's hooks, as systemd would.
func beforeStart(t *testing.T, m *machine.Machine, service string) {
	t.Helper()
	if err := m.BeforeStart(service); err != nil {
		t.Fatal(err)
	}
}

// hurry takes the pauses out of a machine's retries.
func hurry(m *machine.Machine) {
	m.Record("sleep", "sync")
	m.Write("/usr/local/bin/timeout", "#!/bin/bash\nexec /usr/bin/timeout \"$1\" \"$2\" \"${PATIENCE:-$3}\" \"${@:4}\"\n")
}

// writeFiles gives a machine the files of a kubeadm node.
func writeFiles(m *machine.Machine, out value.Value) {
	for name, content := range out.Get("kubeadm_files").Fields {
		m.Write(name, content.Text)
	}
}

// bootInputs has, by its path in at_boot, the same input as a layer, and values near its rule's edges.
var bootInputs = map[string]struct {
	typed  string
	values []string
}{
	"labels.a":                {"labels: {a: %s}", []string{"", "spot", "A_b.c-1", "a,b=c", "-a", "a/b", "no", strings.Repeat("a", 63), strings.Repeat("a", 64)}},
	"kubeadm.token":           {"kubeadm: {token: %s}", []string{"abcdef.0123456789abcdef", "123456.0123456789012345", "Abcdef.0123456789abcdef", "abcdef.0123456789abcdef\n", ""}},
	"kubeadm.certificate_key": {"kubeadm: {certificate_key: %s}", []string{strings.Repeat("1", 64), strings.Repeat("aF", 32), strings.Repeat("1", 63), strings.Repeat("g", 64)}},
	"kubeadm.node_name":       {"kubeadm: {node_name: %s}", []string{"Worker-1.example.com", "123", "no", "a_b", "a..b", "a-", "", strings.Repeat("a", 253), strings.Repeat("a", 254)}},
	"kubeadm.advertise_address": {"kubeadm: {advertise_address: %s}", []string{
		"192.0.2.1", "223.1.1.1", "240.0.0.1", "192.0.2.1/24", "192.0.2.1 192.0.2.2", "192.0.2.256", "192.0.2.01", "127.0.0.1", "169.254.1.1", "224.0.0.1", "255.255.255.255", "",
		"fd00::1", "fd00::", "2001:db8:1:2:3:4:5:6", "1:2:3:4:5:6:7::", "1:2:3:4:5:6::8", "1:2:3:4:5:6:7::8", "1:2:3:4:5:6:7:8::", "1::2::3", "fe80::1", "ff02::1", "ff::1", "::1",
	}},
}

func TestAtBootJudgesOutputAsThePlanDoes(t *testing.T) {
	t.Parallel()
	for path, in := range bootInputs {
		m := machine.New(t, "judge", machine.Options{})
		hurry(m)
		out := testkit.Outputs(t, testkit.Build(t, bareInit, "at_boot: {"+path+": cat /value}"))
		values := slices.Clone(in.values)
		for seed := range 12 {
			values = append(values, "a"+testkit.AnyText().Example(seed)+"b")
		}
		for _, text := range values {
			writeFiles(m, out)
			m.Write("/value", text+"\n")
			log, err := m.Command("rm -rf /var/lib/nodeconfig/values; " + fetch).CombinedOutput()
			// The service range is the one rule on an address that depends on other settings.
			plan := testkit.Build(t, bareInit, fmt.Sprintf(in.typed, testkit.Quote(text)), "ignore_checks: [kubeadm-combination]")
			switch {
			case (err == nil) != (plan.Outputs != nil):
				t.Errorf("for %s = %q the node says %v, and the plan %v", path, text, err, plan.Problems)
			case err != nil:
				testkit.Contains(t, string(log), "did not print", "has no value")
			default:
				docs := func(config string) string {
					list, _ := yaml.ParseAll(config, 1)
					return value.ListOf(list...).JSON()
				}
				equal(t, "kubeadm's config", docs(m.Read("/var/lib/nodeconfig/kubeadm.yaml")), docs(plan.Outputs["kubeadm_config"].Text))
			}
		}
	}
}

const bareInit = "{target: kubeadm, kubernetes_version: 1.34.3, kubeadm: {role: init}}"

func TestAtBootRetriesAndGivesUp(t *testing.T) {
	t.Parallel()
	for command, succeeds := range map[string]bool{
		"echo hunter2; echo hunter2 >&2; false | cat": false,
		"echo hunter2; /bin/sleep 600":                false,
		"/bin/sleep 600 & echo hunter2":               false,
		"yes hunter2":                                 false,
		"yes hunter2 | head -c 65537":                 false,
		`printf 'hunter2\0'`:                          false,
		`printf 'hunter2\377'`:                        false,
		"true":                                        false,
		"echo >>/tries; wc -l </tries | grep 5":       true,
	} {
		m := machine.New(t, "retries", machine.Options{})
		hurry(m)
		writeFiles(m, testkit.Outputs(t, testkit.Build(t, bareInit, "runtime: {registry_auth: [{registry: a.test, username: u}]}",
			"at_boot: {runtime.registry_auth.a.test.password: "+testkit.Quote(command)+"}")))
		patience := ""
		if strings.Contains(command, "sleep") {
			patience = "PATIENCE=0.3 "
		}
		log, err := m.Command("set -x; export SHELLOPTS; " + patience + fetch).CombinedOutput()
		if (err == nil) != succeeds {
			t.Errorf("with %q the fetch gives %v:\n%s", command, err, log)
		}
		testkit.Contains(t, string(log), `runtime.registry_auth["a.test"].password`, "did not print a password", "!hunter2")
	}
}

// hardPassword has what would end a string or a line, or mislead the edit of containerd's config.
const hardPassword = testkit.Awkward + ", [&\x01 SANDBOX_IMAGE\n"

func TestAtBootPasswordPullsAnImage(t *testing.T) {
	t.Parallel()
	for target, layer := range map[string]string{"al2023": al2023, "al2": al2 + testkit.Cluster, "kubeadm": bareInit} {
		for _, release := range []machine.Containerd{machine.Containerd17, machine.Containerd22} {
			if target == "al2" && release.Major() == 2 {
				continue
			}
			t.Run(target+"/"+release.String(), func(t *testing.T) {
				t.Parallel()
				ca := testkit.NewCA(t)
				private := registry.Start(t, registry.Options{CA: &ca, Password: hardPassword})
				out := render(t, "tofu", layer, fmt.Sprintf(`
at_boot: {'runtime.registry_auth["%[1]s"].password': cat /password; echo, 'runtime.registry_auth["%[1]s"].username': echo u}
runtime:
  snapshotter: native
  registry_mirror: [{registry: registry.test, endpoints: [%[1]q], ca_pem: %[2]s}, {registry: %[1]q, ca_pem: %[2]s}]`, private.Address, testkit.Quote(ca.Cert)))
				m := machine.New(t, target, machine.Options{Containerd: release})
				m.Write("/password", "the ']' first one")
				configure(t, m, target, out)
				beforeStart(t, m, "containerd")
				// The timer runs the same script. Only a change restarts containerd, which then fills the new value in.
				m.Write("/password", hardPassword)
				for range 2 {
					equal(t, "the restarts", m.Run(fetch+" again; grep -c 'try-restart containerd' /var/log/systemctl.log"), "1\n")
				}
				beforeStart(t, m, "containerd")
				m.Run("systemctl restart containerd")
				equal(t, "the config's mode", m.Run("stat -c %a /etc/containerd/config.toml"), "600\n")
				for _, image := range []string{"registry.test/app:1", private.Address + "/app:2"} {
					pull(t, m, image)
				}
			})
		}
	}
}

// configure takes a machine as far as the start of containerd.
func configure(t *testing.T, m *machine.Machine, target string, out value.Value) {
	t.Helper()
	switch target {
	case "kubeadm":
		m.StartContainerd()
		writeFiles(m, out)
		// A unit may edit the config again at each start, with the password in it by then.
		m.Run("bash /var/lib/nodeconfig/bootstrap.sh before")
		beforeStart(t, m, "containerd")
		m.Run("bash /var/lib/nodeconfig/setup/001")
		return
	case "al2":
		images.AL2(m)
	default:
		if err := nodeadm.Read(t, out.Get("rendered").Text).Configure(t, m, 34); err != nil {
			t.Fatal(err)
		}
	}
	if errors := m.CloudInit(stored(out)); errors != nil {
		t.Fatalf("cloud-init reports %v", errors)
	}
}

func TestSecretsManagerExample(t *testing.T) {
	t.Parallel()
	d, _ := example(t, "terraform", sandbox.Root()+"/examples/secrets-manager")
	d.Must("apply", "-auto-approve")
	userData := d.Output("user_data").Text

	m := machine.New(t, "secrets", machine.Options{Containerd: machine.Containerd22})
	m.Write("/usr/local/bin/imds", "#!/bin/sh\necho spot\n")
	m.Write("/usr/local/bin/aws", "#!/bin/sh\nexec env -u PYTHONPATH AWS_EC2_METADATA_DISABLED=true AWS_ENDPOINT_URL="+motoURL+" AWS_REGION=us-west-2 AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test "+
		sandbox.Tool(t, "aws-cli", "bin", "python")+" "+sandbox.Tool(t, "aws-cli", "bin", "aws")+` "$@"`)
	const password = `p"a's$s, \w`
	m.Run("aws secretsmanager create-secret --name harbor --secret-string " + shell.Quote(password))
	config := nodeadm.Read(t, userData)
	if err := config.Configure(t, m, 34); err != nil {
		t.Fatal(err)
	}
	m.Write("/etc/eks/kubelet/environment", "NODEADM_KUBELET_ARGS="+strings.Join(config.Spec.Get("kubelet", "flags").Texts(), " "))
	if errors := m.CloudInit(userData); errors != nil {
		t.Fatalf("cloud-init reports %v", errors)
	}
	beforeStart(t, m, "containerd")
	beforeStart(t, m, "kubelet")
	doc, _ := toml.Parse(m.Run("containerd config dump"), 1)
	equal(t, "the password", doc.Get("plugins", "io.containerd.cri.v1.images", "registry", "configs", "harbor.example.com", "auth", "password").Text, password)
	equal(t, "the kubelet's flags", m.Read("/etc/eks/kubelet/environment"), "NODEADM_KUBELET_ARGS=--node-labels=example.com/lifecycle=spot")
}

// tracedCalls are existing data whose set -x also covers the lines that the provider puts into it.
var tracedCalls = map[string]string{
	"al2023":  al2023 + "\n" + testkit.Text("existing_user_data", "#!/bin/bash\nset -x\n") + "\nal2023: {environment: {kubelet: {TOKEN: ESCAPED}}}\nignore_checks: [secret-exposed]",
	"al2":     al2 + testkit.Text("existing_user_data", "#!/bin/bash\nset -ex\n/etc/eks/bootstrap.sh prod\n"),
	"kubeadm": "target: kubeadm\nkubernetes_version: 1.34.3\n" + testkit.Text("existing_user_data", "#cloud-config\nruncmd:\n- set -x\n- kubeadm init\n"),
}

func TestSecretsStayOutOfTheBootsLogs(t *testing.T) {
	t.Parallel()
	const secrets = `
proxy: {http: "http://u:ESCAPED@p.test", https: "http://u:ESCAPED@p.test", no_proxy: ["*"]}
file: [{path: /etc/secret, content: SECRET, mode: "0600"}]
script: [{content: "#!/bin/bash -x\n# ESCAPED", required: true}, {content: "# ESCAPED", phase: after_kubelet}]
at_boot: {runtime.registry_auth.b.test.password: "set -x; cat /etc/secret # ESCAPED"}
runtime:
  registry_auth: [{registry: a.test, username: u, password: SECRET}, {registry: b.test, username: u}]
  extra_config: "plugins.'io.containerd.grpc.v1.cri'.registry.headers.a = ['ESCAPED']"`
	for target, layer := range tracedCalls {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			for seed := range 3 {
				secret := testkit.Secrets().Example(seed)
				given := config(t, layer, secrets).MapStrings(strings.NewReplacer("SECRET", secret, "ESCAPED", url.QueryEscape(secret)).Replace)
				m := machine.New(t, target, machine.Options{})
				images.AL2(m)
				images.Host(m)
				m.Record("kubeadm", "kubectl", "sysctl", "systemctl")
				m.Write("/etc/kubernetes/kubelet.conf", "")
				if errors := m.CloudInit(stored(testkit.Outputs(t, userdata.Build(given)))); errors != nil {
					t.Fatalf("cloud-init reports %v", errors)
				}
				if logs := m.Run("test -e /var/lib/nodeconfig/done/before_kubelet/001-script-1; cat /var/log/*"); testkit.ShowsSecret(logs) {
					t.Errorf("%q is in the logs:\n%s", secret, logs)
				}
			}
		})
	}
}

func TestATypedPasswordPullsAnImageWithoutNodeadmSeeingIt(t *testing.T) {
	t.Parallel()
	for _, release := range []machine.Containerd{machine.Containerd17, machine.Containerd22} {
		ca := testkit.NewCA(t)
		password := hardPassword + "/hunter2"
		private := registry.Start(t, registry.Options{CA: &ca, Password: password})
		out := render(t, "tofu", al2023, fmt.Sprintf(`
runtime:
  snapshotter: native
  registry_auth: [{registry: %[1]q, username: u, password: %[3]s}]
  registry_mirror: [{registry: %[1]q, ca_pem: %[2]s}]`, private.Address, testkit.Quote(ca.Cert), testkit.Quote(password)))
		testkit.Contains(t, nodeadm.Read(t, out.Get("rendered").Text).Spec.JSON(), "!hunter2")
		m := machine.New(t, "typed", machine.Options{Containerd: release})
		configure(t, m, "al2023", out)
		beforeStart(t, m, "containerd")
		m.Run("systemctl restart containerd")
		equal(t, "the config's mode", m.Run("stat -c %a /etc/containerd/config.toml"), "600\n")
		pull(t, m, private.Address+"/app:1")
	}
}
