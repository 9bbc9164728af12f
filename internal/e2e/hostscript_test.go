//go:build linux

package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// joinedHost has stand-ins for the cluster's answers, so that the host script's own work on files runs without a boot.
type joinedHost struct {
	*machine.Machine
	t *testing.T
}

const unprepared = "kubeadm: {prepare_host: false}"

func newJoinedHost(t *testing.T, options machine.Options) joinedHost {
	t.Helper()
	m := machine.New(t, "joined", options)
	m.Record("systemctl", "sysctl", "kubectl", "ctr")
	m.Write("/etc/kubernetes/kubelet.conf", "")
	m.Write("/etc/kubernetes/manifests/kube-apiserver.yaml", "")
	m.Write("/var/lib/kubelet/kubeadm-flags.env", `KUBELET_KUBEADM_ARGS=""`+"\n")
	return joinedHost{m, t}
}

// exits runs the host script of a configuration, and returns what it has printed.
func (h joinedHost) exits(status int, option string, layers ...string) string {
	h.t.Helper()
	h.Write("/host.sh", testkit.Outputs(h.t, testkit.Build(h.t, append(layers, bareInit, unprepared)...)).Get("host_script").Text)
	out := h.Run(`bash /host.sh ` + option + ` 2>&1 && echo "status 0" || echo "status $?"`)
	testkit.Contains(h.t, out, fmt.Sprintf("status %d\n", status))
	return out
}

func TestAHostScriptTakesItsRuntimeKeysBack(t *testing.T) {
	t.Parallel()
	for _, release := range machine.Containerds {
		h := newJoinedHost(t, machine.Options{Containerd: release})
		apply := func(layers ...string) string {
			h.exits(0, "--accept", layers...)
			return h.Run("containerd config dump")
		}
		expectRuntime(t, apply(runtimeSettings)) // the host had no config
		h.Run("sed -i 's/max_concurrent_downloads = 7/max_concurrent_downloads = 8/; s/enable_selinux = false/enable_selinux = true/' /etc/containerd/config.toml")
		expectRuntime(t, apply(runtimeSettings))
		testkit.Contains(t, apply(), "enable_selinux = true", "max_concurrent_downloads = 3", "!crun", "!gvisor", "!password", "!oom_score = -17", "!registry.test/pause")
	}
}

func TestARollBackRunsNoScriptAgain(t *testing.T) {
	t.Parallel()
	h := newJoinedHost(t, machine.Options{})
	const old, added, failing = `{name: old, content: "echo old >>/order"}`, `{name: added, content: "echo added >>/order"}`, `{name: failing, content: "false"}`
	scripts := func(list ...string) string { return "script: [" + strings.Join(list, ", ") + "]" }
	h.exits(0, "", scripts(old))
	testkit.Contains(t, h.exits(1, "", scripts(added, failing, old)), "putting the old files back")
	h.exits(0, "--check", scripts(old))
	h.exits(0, "", scripts(added, old))
	equal(t, "the scripts that ran", h.Read("/order"), "old\nadded\n")
}

func TestAFileWhoseOriginalIsNotKnownStays(t *testing.T) {
	t.Parallel()
	const typed = "file: [{path: /etc/own, content: typed}]"
	h := newJoinedHost(t, machine.Options{})
	putNodeFiles(t, h.Machine, typed, bareInit, unprepared)
	h.exits(0, "", typed, "labels: {a: b}", "script: [{name: a, content: 'true'}]")
	testkit.Contains(t, h.exits(1, ""), "/etc/own is no longer asked for, and what the host had there is not known", "--accept")
	h.exits(0, "--accept")
	equal(t, "the file", h.Read("/etc/own"), "typed")
	h.exits(0, "--check")
}

func TestANodeWithoutARecordIsComparedWithWhatItShows(t *testing.T) {
	t.Parallel()
	h := newJoinedHost(t, machine.Options{})
	const port = `kubeadm: {extra_config: "{apiVersion: kubeadm.k8s.io/v1beta4, kind: InitConfiguration, localAPIEndpoint: {bindPort: 7443}}"}`
	testkit.Contains(t, h.exits(1, "", port), "bindPort differs", "!--accept")
	for layer, says := range map[string]string{
		`cluster: {endpoint: "new.test:6443"}`:      "cluster.endpoint acts only",
		`proxy: {https: "http://proxy.test:3128"}`:  "proxy acts only",
		`kubelet: {flags: [--root-dir=/data/kube]}`: "kubelet.flags",
		`runtime: {snapshotter: native}`:            "runtime.snapshotter acts only",
	} {
		testkit.Contains(t, h.exits(1, "", layer), says, "nothing was changed", "--accept")
	}
	h.Write("/etc/kubernetes/kubelet.conf", "    server: https://new.test:6443\n")
	h.Write("/etc/kubernetes/manifests/kube-apiserver.yaml", "    - --advertise-address=2001:db8::10\n")
	testkit.Contains(t, h.exits(2, "--check", `{cluster: {endpoint: "new.test:6443", service_cidr: "fd00::/112"}, kubeadm: {advertise_address: "2001:DB8:0:0::10"}}`), "!cluster.endpoint", "!advertise_address")
}

func TestACheckListsFilesWhenTheClusterIsDown(t *testing.T) {
	t.Parallel()
	h := newJoinedHost(t, machine.Options{})
	const typed = "file: [{path: /etc/own, content: typed}]"
	h.exits(0, "", typed)
	h.Run(`echo edited >/etc/own; printf '#!/bin/sh\nexit 1\n' >"$(command -v kubectl)"`)
	testkit.Contains(t, h.exits(2, "--check", typed), "/etc/own differs", "the Node has failed its check")
}

func TestAptGoesPastTheProxyForWhatNoProxyNames(t *testing.T) {
	t.Parallel()
	m := machine.New(t, "apt", machine.Options{})
	putNodeFiles(t, m, bareInit, `{existing_user_data: "#cloud-config\npackages: [jq]\n",
proxy: {http: "http://proxy.test:3128", no_proxy: [172.20.0.0/14, "fd12::/16", .own.test, "port.test:8080"]}}`)
	for host, want := range map[string]string{
		"172.21.0.5": "DIRECT\n", "[fd12::1]:81": "DIRECT\n", "user@a.own.test": "DIRECT\n", "port.test:8080": "DIRECT\n",
		"172.24.0.5": "", "port.test": "", "unknown.test": "",
	} {
		equal(t, host, m.Run("/usr/bin/python3 /etc/apt/nodeconfig-no-proxy 'http://"+host+"/debian'"), want)
	}
}
