package kubeadm

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// preflightPorts are those that kubeadm tests, by purpose, wherever the listener is (preflight/checks.go).
var preflightPorts = map[string]int64{
	kubelet.APIPurpose:   10250,
	"etcd client API":    2379,
	"etcd peer API":      2380,
	"controller manager": 10257,
	"scheduler":          10259,
}

// preflightExceptions names the checks that this node's own settings would fail.
func (l *lowered) preflightExceptions() []string {
	var names []string
	for _, listener := range l.allListeners() {
		if standard, tested := preflightPorts[listener.Purpose]; tested && standard != listener.Number {
			names = append(names, "Port-"+strconv.FormatInt(standard, 10))
		}
	}
	isManifest := func(e *setting.Entry) bool { return path.Dir(e.Leaf()) == manifestsPath }
	if l.role != roleInit && slices.ContainsFunc(l.Set.Pending(node.Files), isManifest) {
		names = append(names, "DirAvailable--etc-kubernetes-manifests")
	}
	if l.exceptsCgroupV1() {
		names = append(names, systemVerification)
	}
	return names
}

// everyCheck stands for all preflight checks, and kubeadm refuses any other name beside it (ValidateIgnorePreflightErrors).
const everyCheck = "all"

// preflightChecks are the names that do not depend on a port, a path or a program (preflight/checks.go).
var preflightChecks = strings.Fields(`CRI ContainerRuntimeVersion ExternalEtcdClientCertificates ExternalEtcdVersion Firewalld HTTPProxy HTTPProxyCIDR Hostname
	ImagePull IsPrivilegedUser KubeletVersion KubernetesVersion Mem NumCPU Service-Kubelet Swap SystemVerification`)

// Their names may be in any letter case.
func namesCheck(names []string, check string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, check) })
}

func (b *builder) ignoredKey() setting.Key {
	return key(b.nodeKind(), "nodeRegistration.ignorePreflightErrors")
}

// ignoredChecks has those of the config and of the existing call, which kubeadm joins.
func (b *builder) ignoredChecks() []string {
	names := b.Set.Value(b.ignoredKey()...).Texts()
	if b.call != nil {
		names = append(names, listFlag(b.call.Call, "ignore-preflight-errors")...)
	}
	return names
}

// checkIgnored judges a list of checks to ignore, from the config or from a flag.
func (b *builder) checkIgnored(e *setting.Entry) {
	names := b.ignoredChecks()
	isOther := func(name string) bool { return !strings.EqualFold(name, everyCheck) && !shell.IsComputed(name) }
	if namesCheck(names, everyCheck) && slices.ContainsFunc(names, isOther) {
		e.Report(b.Problems, problem.KubeadmRole, `kubeadm refuses to ignore single checks together with "all", whether they are in its config or in a flag. Keep one or the other.`)
	}
	for _, name := range e.Value.Texts() {
		// Lists outlive the checks that they name, so only a near miss is a mistake. Short names are all near each other.
		meant := problem.Suggest(name, slices.Values(preflightChecks))
		if meant != "" && len(name) > 5 && !namesCheck(preflightChecks, name) {
			e.Report(b.Problems, problem.Lost, "kubeadm has no preflight check %q, so this ignores nothing.%s", problem.Clip(name), meant)
		}
	}
}

// From 1.35 this check fails on a host with cgroup v1, whatever the kubelet is told (CHANGELOG-1.35.md).
const systemVerification = "SystemVerification"

// stopsOnCgroupV1 returns the setting that lets the kubelet run on cgroup v1, if kubeadm's preflight would still stop there.
func (b *builder) stopsOnCgroupV1() *setting.Entry {
	e := b.Set.Get(kubelet.FailCgroupV1.Key()...)
	if e == nil || !e.Value.IsFalse() || b.Kubelet.Version.Minor < kubelet.RefusesCgroupV1 {
		return nil
	}
	ignored := b.ignoredChecks()
	if namesCheck(ignored, systemVerification) || namesCheck(ignored, everyCheck) || b.skips("preflight") {
		return nil
	}
	return e
}

// exceptsCgroupV1 reports whether the config that the provider writes has kubeadm pass over that check.
func (b *builder) exceptsCgroupV1() bool {
	e := b.stopsOnCgroupV1()
	return e != nil && e.IsPending() && !b.kubeletIsBeside()
}

func (b *builder) checkCgroupV1() {
	mayBeIgnored := b.Set.MaySetUnder(name) || !b.readable() || b.callIsFilledIn()
	if e := b.stopsOnCgroupV1(); e != nil && !mayBeIgnored && !b.exceptsCgroupV1() {
		e.Report(b.Problems, problem.Doubt{Code: problem.KubeletTrap}, `On a host with cgroup v1, kubeadm's check SystemVerification still fails. Add it to nodeRegistration.ignorePreflightErrors of the %s, in kubeadm.extra_config or in the existing config. Or remove this if the host has cgroup v2.`, b.nodeKind())
	}
}
