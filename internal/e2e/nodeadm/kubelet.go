//go:build linux

package nodeadm

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Base is the kubelet config that nodeadm writes for an m5.large on 1.34.
//
//go:embed kubelet-1.34.json
var Base string

// BaseFor is the main kubelet config of one version.
func BaseFor(t testing.TB, minor int) value.Value {
	t.Helper()
	base := testkit.YAML(t, Base)
	if minor < 34 {
		delete(base.Fields, "shutdownGracePeriod")
		delete(base.Fields, "shutdownGracePeriodCriticalPods")
		delete(base.Get("featureGates").Fields, "MutableCSINodeAllocatableCount")
	}
	if minor < 33 {
		delete(base.Get("featureGates").Fields, "DynamicResourceAllocation")
	}
	return base
}

// Kubelet is what the node's kubelet is started with.
func (n Node) Kubelet(t testing.TB, minor int) oracle.Start {
	t.Helper()
	flags, err := systemd.Split(strings.Join(n.flags, " "))
	if err != nil {
		t.Fatal(err)
	}
	s := oracle.Start{Minor: minor, Config: BaseFor(t, minor).JSON(), Flags: append(ownFlags(t), flags...)}
	if config := n.Spec.Get("kubelet", "config"); len(config.Fields) > 0 {
		s.DropIn = merge(testkit.YAML(t, "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration}"), config).JSON()
	}
	return s
}

const credentialProviders = `{"apiVersion": "kubelet.config.k8s.io/v1", "kind": "CredentialProviderConfig", "providers": [{"name": "ecr-credential-provider",
"apiVersion": "credentialprovider.kubelet.k8s.io/v1", "matchImages": ["*.dkr.ecr.*.amazonaws.com"], "defaultCacheDuration": "12h"}]}`

// ownFlags come before the user's (nodeadm/internal/kubelet). The oracle adds the eighth, --config.
func ownFlags(t testing.TB) []string {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFile(t, dir+"/ecr-credential-provider", "#!/bin/sh\n")
	return []string{
		"--kubeconfig=/var/lib/kubelet/kubeconfig",
		"--node-ip=192.0.2.10",
		"--cloud-provider=external",
		"--hostname-override=ip-192-0-2-10.ec2.internal",
		"--runtime-cgroups=/runtime.slice/containerd.service",
		"--image-credential-provider-bin-dir=" + dir,
		"--image-credential-provider-config=" + testkit.WriteFile(t, dir+"/config.json", credentialProviders),
	}
}
