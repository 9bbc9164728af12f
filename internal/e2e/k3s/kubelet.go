package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// kubelet is what it is started with. From 1.32 that has a folder of drop-ins.
type kubelet struct {
	Flags []string `json:"flags"`
}

const socket = "/run/k3s/containerd/containerd.sock"

// newKubelet follows pkg/daemons/agent.
func newKubelet(c *cli.Context) kubelet {
	agent := c.String("data-dir") + "/agent"
	own := map[string]string{
		"kubeconfig": agent + "/kubelet.kubeconfig", "hostname-override": nodeName(c), "node-labels": strings.Join(c.StringSlice("node-label"), ","),
		"read-only-port": "0",
	}
	if addresses := c.StringSlice("node-ip"); addresses != nil {
		own["node-ip"] = strings.Join(addresses, ",")
	}
	extra := c.StringSlice("kubelet-arg")
	minor, patch := numbers()
	if minor < 32 {
		maps.Copy(own, defaultFlags(c, agent))
	} else {
		own["config-dir"] = agent + "/etc/kubelet.conf.d"
		extra = copyConfigs(extra, own["config-dir"])
		write(own["config-dir"]+"/00-"+program+"-defaults.conf", defaultConfig(c, agent))
	}
	if minor == 32 && patch < 4 {
		delete(own, "read-only-port")
	}
	flags := joinFlags(own, extra)
	if !isRKE2() {
		return kubelet{Flags: flags}
	}
	// rancher/rke2, pkg/executor/staticpod/staticpod.go and pkg/logging/logging.go
	flags = slices.DeleteFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(flag[2:], "=")
		return slices.Contains([]string{"alsologtostderr", "log-file", "log-file-max-size", "logtostderr", "stderrthreshold"}, name)
	})
	return kubelet{Flags: append([]string{"--volume-plugin-dir=/var/lib/kubelet/volumeplugins", "--file-check-frequency=5s", "--sync-frequency=30s"}, flags...)}
}

// joinFlags gives a flag the user's values in place of its own, and sorts by name (pkg/util/args.go).
func joinFlags(own map[string]string, extra []string) (flags []string) {
	values := map[string][]string{}
	for _, item := range extra {
		name, text, hasValue := strings.Cut(strings.TrimPrefix(item, "--"), "=")
		if !hasValue {
			text = "true"
		}
		values[name] = append(values[name], text)
	}
	for name, text := range own {
		if values[name] == nil {
			values[name] = []string{text}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, text := range values[name] {
			flags = append(flags, "--"+name+"="+text)
		}
	}
	return flags
}

// copyConfigs takes the last config= out, and copies its file into the folder. An item without a value loses the next.
func copyConfigs(items []string, dir string) (rest []string) {
	for i := 0; i < len(items); i++ {
		name, file, hasValue := strings.Cut(strings.TrimPrefix(items[i], "--"), "=")
		if name == "config" {
			content, exists := read(file)
			if !exists {
				log.Fatalf("there is no %s", file)
			}
			write(dir+"/10-cli-config.conf", content)
		} else {
			rest = append(rest, items[i])
		}
		if !hasValue {
			i++
		}
	}
	return rest
}

func hasServiceLB(c *cli.Context) bool {
	return !isRKE2() && !slices.Contains(c.StringSlice("disable"), "servicelb")
}

const serviceLBSysctls = "net.ipv4.ip_forward,net.ipv6.conf.all.forwarding"

func defaultFlags(c *cli.Context, agent string) map[string]string {
	flags := map[string]string{
		"address": "0.0.0.0", "anonymous-auth": "false", "authentication-token-webhook": "true", "authorization-mode": "Webhook",
		"cgroup-driver": "systemd", "client-ca-file": agent + "/client-ca.crt", "cluster-dns": "10.43.0.10",
		"cluster-domain": cmp.Or(c.String("cluster-domain"), "cluster.local"), "container-runtime-endpoint": "unix://" + socket,
		"eviction-hard": "imagefs.available<5%,nodefs.available<5%", "eviction-minimum-reclaim": "imagefs.available=10%,nodefs.available=10%",
		"fail-swap-on": "false", "healthz-bind-address": "127.0.0.1", "pod-manifest-path": agent + "/pod-manifests", "resolv-conf": "/etc/resolv.conf",
		"serialize-image-pulls": "false", "tls-cert-file": agent + "/serving-kubelet.crt", "tls-private-key-file": agent + "/serving-kubelet.key",
	}
	if taints := c.StringSlice("node-taint"); taints != nil {
		flags["register-with-taints"] = strings.Join(taints, ",")
	}
	if c.Bool("protect-kernel-defaults") {
		flags["protect-kernel-defaults"] = "true"
	}
	if hasServiceLB(c) {
		flags["allowed-unsafe-sysctls"] = serviceLBSysctls
	}
	return flags
}

const defaultsFormat = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 0.0.0.0
allowedUnsafeSysctls: [%[2]s]
authentication: {anonymous: {enabled: false}, webhook: {enabled: true, cacheTTL: 2m}, x509: {clientCAFile: %[1]s/client-ca.crt}}
authorization: {mode: Webhook, webhook: {cacheAuthorizedTTL: 5m, cacheUnauthorizedTTL: 30s}}
cgroupDriver: systemd
clusterDNS: [10.43.0.10]
clusterDomain: %[3]s
containerRuntimeEndpoint: unix://` + socket + `
cpuManagerReconcilePeriod: 10s
evictionHard: {imagefs.available: 5%%, nodefs.available: 5%%}
evictionMinimumReclaim: {imagefs.available: 10%%, nodefs.available: 10%%}
evictionPressureTransitionPeriod: 5m
failSwapOn: false
fileCheckFrequency: 20s
healthzBindAddress: 127.0.0.1
httpCheckFrequency: 20s
imageMinimumGCAge: 2m
logging: {format: text, flushFrequency: 5s}
nodeStatusReportFrequency: 5m
nodeStatusUpdateFrequency: 10s
protectKernelDefaults: %[4]t
registerWithTaints: %[5]s
resolvConf: /etc/resolv.conf
runtimeRequestTimeout: 2m
serializeImagePulls: false
staticPodPath: %[1]s/pod-manifests
streamingConnectionIdleTimeout: 4h
syncFrequency: 1m
tlsCertFile: %[1]s/serving-kubelet.crt
tlsPrivateKeyFile: %[1]s/serving-kubelet.key
volumeStatsAggPeriod: 1m
`

func defaultConfig(c *cli.Context, agent string) string {
	taints, seen := []map[string]string{}, map[string]bool{}
	for _, text := range c.StringSlice("node-taint") {
		rest, effect, _ := strings.Cut(text, ":")
		key, value, _ := strings.Cut(rest, "=")
		if seen[key+":"+effect] || !slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, effect) {
			log.Fatalf("failed to parse node taints: %s", text)
		}
		seen[key+":"+effect] = true
		taints = append(taints, map[string]string{"key": key, "value": value, "effect": effect})
	}
	list, err := json.Marshal(taints)
	check(err)
	sysctls := ""
	if hasServiceLB(c) {
		sysctls = serviceLBSysctls
	}
	return fmt.Sprintf(defaultsFormat, agent, sysctls, cmp.Or(c.String("cluster-domain"), "cluster.local"), c.Bool("protect-kernel-defaults"), list)
}
