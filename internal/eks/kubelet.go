package eks

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// ManagedFlags is what the bootstrap of every EKS image must set itself.
var ManagedFlags = map[string]string{
	"config":            "the node's own kubelet settings are in its file",
	"config-dir":        "the settings from user data may be in its folder",
	"kubeconfig":        "the node's credentials are in its file",
	"hostname-override": "EKS admits a node only under its instance's own name",
}

// ManagedFields is the same for the config file.
var ManagedFields = map[*kubelet.Field]string{kubelet.ProviderID: "it names the instance, and differs on every node"}

// KubeletBase is the kubelet config that Amazon's Linux images share (amazon-eks-ami, nodeadm/internal/kubelet/config.go).
var KubeletBase = kubelet.Values{
	kubelet.AuthenticationX509ClientCAFile: value.Str("/etc/kubernetes/pki/ca.crt"),
	kubelet.CgroupDriver:                   value.Str("systemd"),
	kubelet.CgroupRoot:                     value.Str("/"),
	kubelet.ClusterDNS:                     kubelet.ByInstance,
	kubelet.ClusterDomain:                  value.Str("cluster.local"),
	kubelet.FeatureGates:                   OldestGates,
	kubelet.HairpinMode:                    value.Str("hairpin-veth"),
	kubelet.KubeReserved:                   value.MapOf(value.Fields{"cpu": kubelet.ByInstance, "memory": kubelet.ByInstance, "ephemeral-storage": value.Str("1Gi")}),
	kubelet.MaxPods:                        kubelet.ByInstance,
	kubelet.ProtectKernelDefaults:          value.Boolean(true),
	kubelet.ProviderID:                     kubelet.ByInstance,
	kubelet.SerializeImagePulls:            value.Boolean(false),
	kubelet.ServerTLSBootstrap:             value.Boolean(true),
}

// AmazonBase adds what that file gives AL2023, and bootstrap.sh gives AL2.
var AmazonBase = KubeletBase.With(kubelet.Values{
	kubelet.EvictionHard:         value.StringMap(map[string]string{"memory.available": "100Mi", "nodefs.available": "10%", "nodefs.inodesFree": "5%"}),
	kubelet.KubeReservedCgroup:   value.Str("/runtime"),
	kubelet.SystemReservedCgroup: value.Str("/system"),
})

// AmazonCiphers are set by both images. No rule depends on them.
var AmazonCiphers = kubelet.Values{kubelet.TLSCipherSuites: value.Strings(append(Ciphers, "TLS_RSA_WITH_AES_128_GCM_SHA256", "TLS_RSA_WITH_AES_256_GCM_SHA384")...)}

// Ciphers are those that Bottlerocket has too.
var Ciphers = []string{
	"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305",
	"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305",
}

// Gates has the first Kubernetes version in which nodeadm and Bottlerocket's template turn each gate on.
var Gates = map[string]int{"RotateKubeletServerCertificate": kubelet.Oldest, "DynamicResourceAllocation": 33, "MutableCSINodeAllocatableCount": 34}

// OldestGates are those that are on in every version, and on AL2 and Windows too.
var OldestGates = GatesIn(kubelet.Version{Minor: kubelet.Oldest})[kubelet.FeatureGates]

// GatesIn is those of one version. An image cannot name a gate that its kubelet has lost, since the kubelet would exit.
func GatesIn(version kubelet.Version) kubelet.Values {
	on := value.Fields{}
	for gate, first := range Gates {
		if span, _ := kubelet.Gates().Span(gate); version.Minor >= first && span.Has(version.Minor) {
			on[gate] = value.Boolean(true)
		}
	}
	return kubelet.Values{kubelet.FeatureGates: value.MapOf(on)}
}
