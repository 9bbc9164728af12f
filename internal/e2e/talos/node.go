//go:build linux

package talos

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	gotoml "github.com/pelletier/go-toml/v2"
	"k8s.io/kubelet/config/v1beta1"
)

// This file follows the controllers in siderolabs/talos, internal/app/machined/pkg/controllers.

// forced replaces whatever extraConfig has, and defaults fill in its zeros (k8s/kubelet_spec.go).
const (
	forced = `
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: /etc/kubernetes/pki/ca.crt}, webhook: {enabled: true}, anonymous: {enabled: false}}
authorization: {mode: Webhook}
cgroupRoot: /
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
kubeletCgroups: /podruntime/kubelet
port: 10250
protectKernelDefaults: true
resolvConf: /system/resolved/resolv.conf
rotateCertificates: true
staticPodURL: http://127.0.0.1:1
systemCgroups: /system`
	defaults = `
address: 0.0.0.0
clusterDNS: [10.96.0.10]
clusterDomain: cluster.local
streamingConnectionIdleTimeout: 5m0s
systemReserved: {cpu: 50m, ephemeral-storage: 256Mi, memory: 384Mi, pid: "100"}
tlsMinVersion: VersionTLS13`
	// unlessGiven give way to a zero too.
	unlessGiven = `
failSwapOn: false
featureGates: {LocalStorageCapacityIsolationFSQuotaMonitoring: true}
oomScoreAdj: -450
serializeImagePulls: false
shutdownGracePeriod: 30s
shutdownGracePeriodCriticalPods: 10s`
)

// Kubelet is what a worker starts its kubelet with. The error says why it starts none.
func (c Config) Kubelet(t testing.TB, minor int) (start oracle.Start, err error) {
	t.Helper()
	own := c.Machine.Get("kubelet")
	extra := own.Get("extraConfig").Or(value.MapOf(nil))
	var loose map[string]any
	if err := utiljson.Unmarshal([]byte(extra.JSON()), &loose); err != nil {
		t.Fatal(err)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(loose, &v1beta1.KubeletConfiguration{}, true); err != nil {
		return start, err
	}
	config := testkit.Merge(testkit.YAML(t, unlessGiven), extra, testkit.YAML(t, forced))
	for key, usual := range testkit.YAML(t, defaults).Fields {
		v := config.Get(key)
		if period, err := time.ParseDuration(v.Text); v.IsEmpty() || (v.Kind < value.List && v.Text == "") || (err == nil && period == 0) {
			config.Put(usual, key)
		}
	}
	config.Put(value.Str(cmp.Or(config.Get("logging", "format").Text, "json")), "logging", "format")
	config.Put(value.Boolean(own.Get("defaultRuntimeSeccompProfileEnabled").IsTrue()), "seccompDefault")
	start = oracle.Start{Minor: minor, Config: config.JSON()}
	for _, flag := range own.Get("extraArgs").Keys() {
		if slices.Contains([]string{"bootstrap-kubeconfig", "cert-dir", "config", "container-runtime", "container-runtime-endpoint", "kubeconfig"}, flag) {
			return start, fmt.Errorf("the flag %s is denied", flag)
		}
		start.Flags = append(start.Flags, "--"+flag+"="+own.Get("extraArgs", flag).Text)
	}
	return start, nil
}

// WorkerLabels are those that a worker puts on its Node, which is all or none (k8s/node_apply.go).
func (c Config) WorkerLabels() map[string]string {
	labels := map[string]string{}
	for key, v := range c.Machine.Get("nodeLabels").Fields {
		if !oracle.IsAllowedLabel(key) {
			return nil
		}
		labels[key] = v.Text
	}
	return labels
}

// ownPart is what Talos 1.12 gives the CRI plugin (hack/cri-plugin.part; internal/pkg/containers/cri/containerd/config.go).
const ownPart = `
version: 3
plugins:
  io.containerd.cri.v1.images: {discard_unpacked_layers: true, use_local_image_pull: true, registry: {config_path: /etc/cri/conf.d/hosts}}
  io.containerd.cri.v1.runtime: {containerd: {runtimes: {runc: {base_runtime_spec: /etc/cri/conf.d/base-spec.json}}}}`

// RuntimeFiles has containerd's config and its mirrors, by their paths (files/cri_config_parts.go, files/cri_registry_config.go).
func (c Config) RuntimeFiles(t testing.TB) (map[string]string, error) {
	t.Helper()
	config := testkit.YAML(t, ownPart)
	for _, file := range c.Machine.Get("files").Items {
		if file.Get("path").Text != "/etc/cri/conf.d/20-customization.part" {
			continue
		}
		var part map[string]any
		if err := gotoml.Unmarshal([]byte(file.Get("content").Text), &part); err != nil {
			return nil, err
		}
		text, _ := json.Marshal(part) // whatever TOML has fits
		config = testkit.Merge(config, testkit.JSON(t, string(text)))
	}
	files := map[string]string{
		"/etc/containerd/config.toml":    "version = 3\nimports = ['/etc/cri/conf.d/cri.toml']\n",
		"/etc/cri/conf.d/cri.toml":       toml.Write(config),
		"/etc/cri/conf.d/base-spec.json": `{"ociVersion": "1.2.0"}`,
	}
	for registry, mirror := range c.Machine.Get("registries", "mirrors").Fields {
		hosts, endpoints := "", mirror.Get("endpoints").Texts()
		if last := len(endpoints) - 1; mirror.Get("skipFallback").IsTrue() {
			hosts, endpoints = fmt.Sprintf("server = %q\n", endpoints[last]), endpoints[:last]
		}
		for _, endpoint := range endpoints {
			hosts += fmt.Sprintf("[host.%q]\ncapabilities = ['pull', 'resolve']\n", endpoint)
		}
		if host, port, hasPort := strings.Cut(registry, ":"); hasPort {
			registry = host + "_" + port + "_"
		}
		files["/etc/cri/conf.d/hosts/"+strings.Replace(registry, "*", "_default", 1)+"/hosts.toml"] = hosts
	}
	return files, nil
}
