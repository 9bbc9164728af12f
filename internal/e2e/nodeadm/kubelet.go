//go:build linux

package nodeadm

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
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
	base := testkit.JSON(t, Base)
	if minor < 34 {
		delete(base.Fields, "shutdownGracePeriod")
		delete(base.Fields, "shutdownGracePeriodCriticalPods")
		delete(base.Get("featureGates").Fields, "MutableCSINodeAllocatableCount")
	}
	if minor < 33 || minor >= 38 { // the kubelet of 1.38 exits on that gate
		delete(base.Get("featureGates").Fields, "DynamicResourceAllocation")
	}
	return base
}

// Kubelet is what the node's kubelet is started with.
func (n Node) Kubelet(t testing.TB, minor int) oracle.Start {
	t.Helper()
	// The flags are one line of an environment file, which a line break ends (nodeadm/internal/kubelet/environment.go).
	line, _, _ := strings.Cut(strings.Join(n.flags, " "), "\n")
	s := oracle.Start{Minor: minor, Config: BaseFor(t, minor).JSON(), Flags: append(ownFlags(t), words(line)...)}
	if config := below(n.spec, "kubelet", "config"); len(config) > 0 {
		var err error
		if s.DropIn, err = overDefaults(tree{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}, config); err != nil {
			t.Fatal(err)
		}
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
