//go:build linux

package e2e_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	specs "github.com/opencontainers/runtime-spec/specs-go"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/images"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// putNodeFiles puts a node's files on a machine.
func putNodeFiles(t *testing.T, m *machine.Machine, layers ...string) {
	t.Helper()
	out := testkit.Outputs(t, testkit.Build(t, layers...))
	for name, content := range out.Get("kubeadm_files").Fields {
		m.Write(name, content.Text)
	}
}

// advertise sends one router advertisement, with a lifetime of half an hour (RFC 4861, section 4.2).
const advertise = `/usr/bin/python3 -c '
import socket
s = socket.socket(socket.AF_INET6, socket.SOCK_RAW, socket.IPPROTO_ICMPV6)
s.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_HOPS, 255)
s.sendto(bytes([134, 0, 0, 0, 64, 0, 7, 8]) + bytes(8), ("ff02::1", 0, 0, socket.if_nametoindex("router")))'`

func TestForwardingKeepsAnAdvertisedRoute(t *testing.T) {
	t.Parallel()
	for steps, want := range map[string]string{"first/001 setup/001": "1", "setup/001": "0"} {
		m := machine.New(t, "ra", machine.Options{OwnNetwork: true})
		putNodeFiles(t, m, bareInit, `{kubeadm: {install: false, prepare_host: false}, cluster: {pod_cidr: "10.244.0.0/16,fd00:10::/56"}}`)
		m.Run(`sysctl -q net.ipv6.conf.default.accept_dad=0 net.ipv6.conf.all.accept_dad=0
ip link add uplink type veth peer name router
ip link add pod type veth peer name other
sysctl -q net.ipv6.conf.router.accept_ra=0
ip link set uplink address 02:00:00:00:00:02 up
ip link set router up
until ip -6 address show dev router scope link | grep -q fe80; do sleep 0.1; done
until ip -6 route show default | grep -q 'proto ra'; do ` + advertise + ` || true; sleep 0.1; done
for step in ` + steps + `; do bash /var/lib/nodeconfig/$step; done`)
		got := m.Run("sysctl -n net.ipv6.conf.all.forwarding net.ipv6.conf.pod.accept_ra; ip -6 route show default | grep -c 'dev uplink proto ra' || true")
		equal(t, "forwarding, a pod's accept_ra and the routes after "+steps, got, "1\n1\n"+want+"\n")
	}
}

func TestASoftLimitKeepsTheHostsSpec(t *testing.T) {
	t.Parallel()
	const core = `{"type": "RLIMIT_CORE", "hard": 0, "soft": 0}`
	for _, release := range machine.Containerds {
		for process, want := range map[string]int{
			`{"cwd": "/own", "rlimits": [` + core + `,
  {"type": "RLIMIT_NOFILE",
"hard": 5, "soft": 5}]}`: 2,
			`{"cwd": "/own", "rlimits": [` + core + `]}`: 2,
			`{"cwd": "/own", "rlimits": []}`:             1,
			`{"cwd": "/own"}`:                            1,
		} {
			m := machine.New(t, "spec", machine.Options{Containerd: release})
			images.Host(m)
			m.Write("/own.json", `{"process": `+process+`, "hostname": "own"}`+"\n")
			m.Run(`sed -i '/runtimes.runc]/,/base_runtime_spec/s|base_runtime_spec = .*|base_runtime_spec = "/own.json"|' /etc/containerd/config.toml`)
			putNodeFiles(t, m, bareInit, "runtime: {rlimit: [{name: nofile, soft: 2048, hard: 4096}]}")
			m.Run("bash /var/lib/nodeconfig/runtime/001; bash /var/lib/nodeconfig/runtime/001")
			const file = "/var/lib/nodeconfig/containerd/spec-runc.json"
			testkit.Contains(t, m.Run("containerd config dump"), file)
			var spec specs.Spec
			if err := json.Unmarshal([]byte(m.Read(file)), &spec); err != nil { // as containerd reads it
				t.Fatal(err)
			}
			limits := spec.Process.Rlimits
			if spec.Hostname != "own" || spec.Process.Cwd != "/own" || len(limits) != want || !slices.Contains(limits, specs.POSIXRlimit{Type: "RLIMIT_NOFILE", Soft: 2048, Hard: 4096}) {
				t.Errorf("on containerd %s the process %s gives %s", release, process, m.Read(file))
			}
		}
	}
}

// The boots remove a real member. These are the cases in which none may go.
func TestOnlyTheHostsOwnStaleMemberIsRemoved(t *testing.T) {
	t.Parallel()
	const kubectl = `#!/bin/bash
case "$*" in
*"get pods"*) printf 'etcd-%s https://10.9.9.%s:2379 /pki /data/etcd\n' own 100 a 10 ;;
*"member list") printf '%s, started, %s, https://10.9.9.%s:2380, https://10.9.9.%s:2379, false\n' a1 a 10 10 b2 own "$PEER" "$PEER" c3 c 11 11 ;;
*"endpoint health") echo "$*" >>/asked && exit "$UNHEALTHY" ;;
*"member remove"*) echo "${*: -1}" >>/removed ;;
esac
`
	for setting, want := range map[string]string{
		"true":                       "b2\n0\n",
		"PEER=10":                    "0\n",
		"PEER=12":                    "0\n",
		"UNHEALTHY=1":                "1\n",
		"mkdir -p /data/etcd/member": "0\n",
	} {
		m := machine.New(t, "member", machine.Options{OwnNetwork: true})
		m.Run("ip link add eth0 type veth peer name other; ip address add 10.9.9.100/24 dev eth0")
		m.Record("kubeadm")
		m.Write("/usr/local/bin/kubectl", kubectl)
		putNodeFiles(t, m, joinNode, "{kubernetes_version: 1.34.3, cluster: {endpoint: cp.test}, kubeadm: {role: control_plane, unsafe_skip_ca_verification: true, certificate_key: '"+strings.Repeat("1", 64)+"'}}")
		got := m.Run("export PEER=100 UNHEALTHY=0; " + setting + "; touch /removed; status=0; bash /var/lib/nodeconfig/stale-member /k >/dev/null || status=$?; cat /removed; echo $status")
		equal(t, "what is removed, and the status, after "+setting, got, want)
		if setting == "true" {
			testkit.Contains(t, m.Read("/asked"), "exec etcd-a", "=https://10.9.9.10:2379,https://10.9.9.11:2379 ")
		}
	}
}
