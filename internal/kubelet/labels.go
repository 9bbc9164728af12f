package kubelet

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const (
	restricted = "node-restriction.kubernetes.io"
	keyRule    = "It must be an optional lower-case DNS name and a slash, then at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end."
	valueRule  = "It must be empty, or at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end."
)

// allowedLabels is from k8s.io/kubelet's pkg/apis/well_known_labels.go. Importing it would add all of k8s.io/api to every start.
var allowedLabels = []string{
	"kubernetes.io/hostname", "kubernetes.io/os", "kubernetes.io/arch", "topology.kubernetes.io/zone", "topology.kubernetes.io/region",
	"failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region",
	"beta.kubernetes.io/os", "beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type",
}

// ReadLabels reads a map of labels.
func (k *Settings) ReadLabels(c value.Cursor, rank setting.Rank) {
	if c.IsUnknown() {
		k.Set.AddUnknown(Labels)
	}
	for key, item := range c.Pairs() {
		k.addLabel(key, item.Convert(value.String), item.At(), rank)
	}
}

func (s source) labelFlag(a Arg) {
	for item := range strings.SplitSeq(a.Value, ",") { // one at a time, so that a repeated key is seen
		for key, v := range s.parse(AllFlags[a.Name], Arg{a.Name, item, a.At}).Fields {
			s.addLabel(key, v, a.At, s.rank)
		}
	}
}

func (k *Settings) addLabel(key string, v value.Value, at *problem.Path, rank setting.Rank) {
	k.Set.Add(setting.Entry{Key: setting.Key{Labels, key}, Value: v, At: at, Name: problem.At("labels").Key(key), Rank: rank, Show: setting.Plain})
}

func isUnder(namespace, parent string) bool {
	return namespace == parent || strings.HasSuffix(namespace, "."+parent)
}

// IsReservedLabel reports whether a kubelet refuses to put the label on its own node.
func IsReservedLabel(key string) bool {
	namespace, _, has := strings.Cut(key, "/")
	if !has || slices.Contains(allowedLabels, key) {
		return false
	}
	isKubernetes := isUnder(namespace, "kubernetes.io") || isUnder(namespace, "k8s.io")
	isKubelets := isUnder(namespace, "node.kubernetes.io") || isUnder(namespace, "kubelet.kubernetes.io")
	return isKubernetes && !isKubelets
}

func (k *Lowered) checkLabels() {
	for _, e := range k.Set.Under(Labels) {
		k.checkLabelKey(e)
		if e.Value.IsKnown() && len(content.IsLabelValue(e.Value.Text)) > 0 {
			e.Report(k.Set.Problems, problem.LabelInvalid, "%s is not a label value. %s", e.Text(), valueRule)
		}
	}
}

func (k *Lowered) checkLabelKey(e *setting.Entry) {
	key, problems := e.Leaf(), k.Set.Problems
	namespace, name, _ := strings.Cut(key, "/")
	isAddedLater := k.LabelsLater != nil && k.LabelsLater(e)
	switch {
	case len(content.IsLabelKey(key)) > 0:
		e.Report(problems, problem.LabelInvalid, "%q is not a label key. %s", problem.Clip(key), keyRule)
	case key == "kubernetes.io/os" && e.Value.IsKnown() && (e.Value.Text == "windows") != k.Profile.Windows:
		e.Report(problems, problem.Lost, "The kubelet resets %s to what it runs on, which is not %s. Remove it.", key, e.Text())
	case isAddedLater:
		return // the label is added after the node has joined, and not by the kubelet
	case isUnder(namespace, restricted):
		e.Report(problems, problem.LabelReserved, "The kubelet exits when asked to give its own node a label under %s, which exists so that a node cannot. "+
			"Add it with kubectl after the node has joined, or under Karpenter set route = true.", namespace)
	case namespace == "node-role.kubernetes.io":
		e.Report(problems, problem.LabelReserved, `The kubelet exits when asked to give its own node the label %q. Use a domain of your own, as in "example.com/role" = %q. `+
			"To keep this key, add it with kubectl after the node has joined, or under Karpenter set route = true.", key, name)
	case IsReservedLabel(key):
		e.Report(problems, problem.LabelReserved, "The kubelet exits when asked to give its own node a label under %s. Use a domain of your own, as in %q.", namespace, "example.com/"+name)
	case slices.Contains([]string{"kubernetes.io/os", "kubernetes.io/arch"}, key):
		e.Report(problems, problem.NoEffect, "The kubelet resets %s to what it runs on, whatever it is given.", key)
	}
}
