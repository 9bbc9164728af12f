package kubeadm

import "math"

// The first minor version with each change to kubeadm.
const (
	// followsHealthPort: it waits for the kubelet on the configured port (util/apiclient/wait.go).
	followsHealthPort = 30
	// hasV1beta4: that API exists, and CoreDNS can be patched (apis/kubeadm/v1beta4/doc.go).
	hasV1beta4 = 31
	// etcdReadinessProbe: etcd's pod has one (phases/etcd/local.go).
	etcdReadinessProbe = 31
	// schedulerReadinessProbe: the scheduler's pod has one (phases/controlplane/manifests.go).
	schedulerReadinessProbe = 32
	// namedProbePorts: probes name the container's port in place of its number (phases/controlplane/manifests.go).
	namedProbePorts = 34
	// lacksV1beta3: that API is gone (apis/kubeadm/scheme/scheme.go).
	lacksV1beta3 = 37

	never = math.MaxInt
)
