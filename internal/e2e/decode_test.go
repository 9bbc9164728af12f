//go:build linux

package e2e_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// moved takes user data through decode and userdata, in a real CLI.
func moved(t *testing.T, tool, userData, target string) (rendered string, unconverted []string) {
	t.Helper()
	given := testkit.Case{Config: testkit.YAML(t, testkit.Cluster).Replace(value.Str(userData), "data")}
	out := caseDir(t, tool, []testkit.Case{given}, `locals { old = provider::nodeconfig::decode(local.cases[0].data, "1.32") }`, `[{
  unconverted = local.old.unconverted
  rendered    = provider::nodeconfig::userdata(local.old.settings, { target = "`+target+`", kubernetes_version = "1.32", cluster = local.cases[0].cluster }).rendered
}]`)[0]
	return out.Get("rendered").Text, out.Get("unconverted").Texts()
}

// inForce is a setting as the kubelet acts on it: without the thresholds and reservations of nothing.
func inForce(v oracle.Verdict, path string) value.Value {
	setting := v.Get(path).Clone()
	maps.DeleteFunc(setting.Fields, func(_ string, amount value.Value) bool { return amount.Text == "0%" || amount.Text == "0" })
	slices.SortFunc(setting.Items, func(a, b value.Value) int { return strings.Compare(a.JSON(), b.JSON()) })
	return setting
}

func sameKubelet(t *testing.T, before, after oracle.Start, paths string) {
	t.Helper()
	old, now := oracle.Ask(t, before), oracle.Ask(t, after)
	if old.Refusal+now.Refusal != "" || now.Dropped {
		t.Fatalf("the kubelet refuses, or drops a field: %q, %q", old.Refusal, now.Refusal)
	}
	for path := range strings.FieldsSeq(paths) {
		if want := inForce(old, path); want.IsNull() || !value.Equal(inForce(now, path), want) {
			t.Errorf("%s was %s, and is %s", path, want.JSON(), inForce(now, path).JSON())
		}
	}
	if old.Labels["pool"] != "batch" || now.Labels["pool"] != "batch" {
		t.Errorf("the labels were %v, and are %v", old.Labels, now.Labels)
	}
}

func TestDecodeMovesAL2ToAL2023(t *testing.T) {
	t.Parallel()
	const script = `#!/bin/bash
touch /run/theirs
POOL=batch
/etc/eks/bootstrap.sh prod --use-max-pods false --kubelet-extra-args "--max-pods=58 --node-labels=pool=$POOL --cluster-dns=10.0.0.2 \
  --register-with-taints=a=1:NoSchedule,b:NoExecute --eviction-hard=memory.available<500Mi --kube-reserved=memory=1Gi --system-reserved=cpu=100m \
  --event-qps=0 --registry-qps=0 --cpu-cfs-quota=false --image-gc-high-threshold=90 --allowed-unsafe-sysctls=net.core.somaxconn --v=4 \
  --eviction-soft=memory.available<1Gi --eviction-soft-grace-period=memory.available=1m"
`
	m := al2Machine(t)
	m.CloudInit(script)
	rendered, unconverted := moved(t, "terraform", script, "al2023")
	equal(t, "the rest", strings.Join(unconverted, "\n"), "user_data (line 2): the command touch")
	sameKubelet(t, al2Kubelet(t, m), nodeadm.Read(t, rendered).Kubelet(t, 32), `maxPods clusterDNS registerWithTaints evictionHard kubeReserved systemReserved eventRecordQPS
		registryPullQPS cpuCFSQuota imageGCHighThresholdPercent allowedUnsafeSysctls logging.verbosity evictionSoft evictionSoftGracePeriod`)
}

// bottlerocketKeys stands in for the template that makes the kubelet's config (bottlerocket-core-kit, packages/kubernetes-1.32/kubelet-config).
var bottlerocketKeys = map[string]string{
	"max-pods": "maxPods", "eviction-hard": "evictionHard", "system-reserved": "systemReserved", "kube-reserved": "kubeReserved", "event-burst": "eventBurst",
	"cpu-cfs-quota-enforced": "cpuCFSQuota", "container-log-max-size": "containerLogMaxSize", "shutdown-grace-period": "shutdownGracePeriod",
	"eviction-soft": "evictionSoft", "eviction-soft-grace-period": "evictionSoftGracePeriod", "image-gc-high-threshold-percent": "imageGCHighThresholdPercent",
	"cluster-dns-ip": "clusterDNS",
}

func bottlerocketKubelet(t *testing.T, userData string) oracle.Start {
	t.Helper()
	doc, fault := toml.Parse(userData, 1)
	if fault != nil {
		t.Fatal(fault.Message)
	}
	settings := doc.Get("settings", "kubernetes")
	config := testkit.JSON(t, oracle.EmptyConfig)
	for key, field := range bottlerocketKeys {
		switch v := settings.Get(key); {
		case v.IsNull():
			continue
		case field == "clusterDNS":
			config.Put(value.ListOf(v), field)
		default: // the template does not quote numbers
			config.Put(v.Convert(value.Number), field)
		}
	}
	var labels, taints []string
	for key, v := range settings.Get("node-labels").Fields {
		labels = append(labels, key+"="+v.Text)
	}
	for _, key := range settings.Get("node-taints").Keys() {
		for _, spec := range settings.Get("node-taints", key).Texts() {
			taints = append(taints, key+"="+spec)
		}
	}
	return oracle.Start{Minor: 32, Config: config.JSON(), Flags: []string{"--node-labels=" + strings.Join(labels, ","), "--register-with-taints=" + strings.Join(taints, ",")}}
}

func TestDecodeMovesAL2023ToBottlerocket(t *testing.T) {
	t.Parallel()
	const nodeConfig = `apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  instance: {localStorage: {strategy: RAID0}}
  kubelet:
    config: {maxPods: 58, eventBurst: 77, cpuCFSQuota: false, containerLogMaxSize: 50Mi, shutdownGracePeriod: 3m, clusterDNS: [10.0.0.2], systemReserved: {cpu: 100m}}
    flags: [--node-labels=pool=batch, "--register-with-taints=a=1:NoSchedule,b:NoExecute", --eviction-hard=memory.available<500Mi, --image-gc-high-threshold=90]
`
	rendered, unconverted := moved(t, "tofu", nodeConfig, "bottlerocket")
	equal(t, "the rest", strings.Join(unconverted, "\n"), "user_data.spec.instance.localStorage.strategy (line 4): al2023.local_storage.strategy")
	sameKubelet(t, nodeadm.Read(t, nodeConfig).Kubelet(t, 32), bottlerocketKubelet(t, rendered),
		"maxPods eventBurst cpuCFSQuota containerLogMaxSize shutdownGracePeriod clusterDNS systemReserved registerWithTaints evictionHard imageGCHighThresholdPercent")
}
