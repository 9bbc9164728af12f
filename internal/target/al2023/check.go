package al2023

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

var (
	// gates is from nodeadm/internal/api/featuregates.go.
	gates       = []string{"InstanceIdNodeName", "FastImagePull"}
	serviceName = regexp.MustCompile(`^[\w@][\w@:.-]*$`)
)

func (l *lowered) Check() {
	// What script blocks write can add problems and cannot fix one, or no rule could run while a script is unknown.
	l.onNode(l.late.certain).checkSettings()
	if len(l.late.all) > len(l.late.certain) {
		l.onNode(l.late.all).checkSettings()
	}
	eks.CheckMetadataBypass(l.Node)
	l.checkProxyCA()
	l.checkManagedPodLimit()
	l.checkNumbers()
	l.checkRlimits()
	l.checkLateFiles()
	l.checkGenerated()
	l.checkTemplate()
	l.checkBootstrapCalls()
	l.checkKubeletCalls()
	l.checkRuntimeCalls()
	l.checkOwnCalls()
	l.checkOrder()
	l.work.Check("")
	if l.hasOwnDropIns() && !l.kubelet.Config.IsEmpty() {
		unit.RefuseOwnFile(l.Node, "config-dir")
	}
	if len(l.ownCalls) == 0 {
		l.existing.CheckStrict()
	}
	l.existing.CheckCarried(l.Unchanged())
	hasOwnSource := len(l.ownCalls) > 0 && !l.spec.IsEmpty()
	l.existing.CheckArrives(cloudinit.Additions{Files: len(l.work.Files) > 0 || hasOwnSource, Scripts: l.steps.Commands("") != ""})
}

func (b *builder) hasOwnDropIns() bool {
	return b.Kubelet.OwnDropIns && path.Clean(b.Set.Value(kubelet.Flags, "config-dir").Text)+"/" != kubeletDropIns
}

func (l *lowered) checkSettings() {
	linux.Check(l.Node, l.kubelet, linux.Peers{Listeners: eks.Listeners})
	l.runtime.CheckConfig(l.kubelet)
	eks.CheckCluster(l.Node, "name", "endpoint", node.CA, "service_cidr")
	l.runtime.CheckSOCILogins(l.Set.Get(name, "featureGates", "FastImagePull"))
	eks.CheckLocalDisks(l.Node, eks.LocalDisks{
		Strategy: l.Set.Get(key("instance.localStorage.strategy")...), Dir: l.Set.Value(key("instance.localStorage.mountPath")...), BootstrapStep: l.bootstrapStep(),
	})
	l.checkLists()
	l.checkSecrets()
	for _, e := range l.Set.Under(name) {
		l.checkKey(e)
	}
	for _, e := range l.Set.Under(unit.Environment) {
		l.checkVariable(e)
	}
}

// keyRules judge the known values under spec. nodeadm itself checks almost nothing
// (nodeadm/internal/api/validation.go): it drops what it does not know, and fails later on the rest.
var keyRules = map[string]func(*builder, *setting.Entry){
	"cluster.enableOutpost":                (*builder).checkOutpost,
	"instance.localStorage.disabledMounts": (*builder).checkDisabledMounts,
	"instance.localStorage.mountPath":      (*builder).checkMountPath,
	"instance.localStorage.strategy":       (*builder).checkStrategy,
	"instance.network.domains":             (*builder).checkDomains,
	"instance.network.nameservers":         (*builder).checkNameservers,
	"kubelet.maxPodsExpression":            (*builder).checkExpression,
}

func (b *builder) checkKey(e *setting.Entry) {
	if e.Key[1] == "featureGates" && !slices.Contains(gates, e.Leaf()) {
		e.Report(b.Problems, problem.KeyUnknown, "nodeadm has no feature gate %q, and would ignore it. The kubelet's gates go in kubelet.feature_gates.%s", problem.Clip(e.Leaf()), problem.Suggest(e.Leaf(), slices.Values(gates)))
		return
	}
	if !e.Value.IsKnown() {
		return
	}
	switch rule := keyRules[strings.Join(e.Key[1:], ".")]; {
	case e.IsPending() && b.Set.Has(setting.Existing, e.Key) && isLostInMerge(e):
		e.Report(b.Problems, problem.Overwritten, "nodeadm does not let an empty or false value replace an earlier part's. Remove the setting from the existing data.")
	case rule != nil:
		rule(b, e)
	}
}

// isLostInMerge is true for a zero that nodeadm cannot tell from an absent key (nodeadm/internal/api/merge.go).
func isLostInMerge(e *setting.Entry) bool {
	if e.Leaf() == "enableOutpost" && e.Key[1] == "cluster" {
		return e.Value.IsFalse()
	}
	return isBlank(e.Value) && e.Key[1] != "containerd"
}

func (b *builder) checkOutpost(e *setting.Entry) {
	if e.Value.IsTrue() && b.Set.Value(key("cluster.id")...).IsNull() {
		e.Report(b.Problems, problem.ValueMissing, "A node on an Outpost needs al2023.cluster_id.")
	}
}

func (b *builder) checkStrategy(e *setting.Entry) {
	e.Cursor().OneOf(problem.ValueInvalid, b.Problems, "RAID0", "RAID10", "Mount")
}

func (b *builder) checkMountPath(e *setting.Entry) {
	if !path.IsAbs(e.Value.Text) {
		e.Report(b.Problems, problem.ValueInvalid, "%s is not an absolute path.", e.Text())
	}
}

func (b *builder) checkDisabledMounts(e *setting.Entry) {
	for item := range e.Cursor().Each() {
		item.OneOf(problem.ValueInvalid, b.Problems, "Containerd", "PodLogs", "SOCI")
	}
}

func (b *builder) checkNameservers(e *setting.Entry) {
	for item := range e.Cursor().Each() {
		if item.IsKnown() && !kubelet.IsIP(item.Text) {
			b.Problems.Add(problem.ValueInvalid, item.At(), "%s is not an IP address.", item.Show())
		}
	}
}

// systemd-resolved takes a domain behind "~" for routing only, and "~." for all.
func (b *builder) checkDomains(e *setting.Entry) {
	for item := range e.Cursor().Each() {
		if item.IsKnown() && item.Text != "~." && !node.IsHost(strings.TrimPrefix(item.Text, "~")) {
			b.Problems.Add(problem.ValueInvalid, item.At(), "%s is not a domain.", item.Show())
		}
	}
}

// checkVariable follows nodeadm/internal/system/environment.go.
func (b *builder) checkVariable(e *setting.Entry) {
	switch service := e.Key[1]; {
	case !serviceName.MatchString(service) || strings.HasSuffix(service, ".service"):
		e.Report(b.Problems, problem.ValueInvalid, `%q is not "default" or a service's name without ".service".`, problem.Clip(service))
	case !systemd.IsName(e.Leaf()) && e.Rank == setting.Existing: // it may be the rest of a secret
		e.Report(b.Problems, problem.ValueInvalid, "A word here is not a variable's name. Put a value with a space in quotes.")
	case !systemd.IsName(e.Leaf()):
		e.Report(b.Problems, problem.ValueInvalid, "%q is not a variable's name.", problem.Clip(e.Leaf()))
	case e.IsPending():
		b.checkNewVariable(e)
	}
}

// checkNewVariable judges a variable that this rendering gives to nodeadm.
func (b *builder) checkNewVariable(e *setting.Entry) {
	switch service, text := e.Key[1], e.Value.Text; {
	case strings.HasSuffix(text, `"`) || strings.ContainsFunc(text, unicode.IsControl):
		e.Report(b.Problems, problem.ValueUnusable, "nodeadm writes a value that ends in a double quote, or has a control character, in a form that systemd discards.")
	case service == hostos.AllServices:
		b.checkServiceVariables(e)
	}
}

// A service's own variable beats the default.
func (b *builder) checkServiceVariables(e *setting.Entry) {
	for _, service := range b.Image.Services() {
		own := b.Set.Get(unit.Environment, service, e.Leaf())
		if own != nil && own.Rank == setting.Existing && e.Rank == setting.Input && !e.Is(own.Value) {
			e.Report(b.Problems, problem.Overwritten, "%s gives %s its own %s, which beats this one. Remove one of them.", own.At, service, e.Leaf())
		}
	}
}
