package al2

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

func (b *builder) Found() target.Found {
	found := target.Found{IsOwn: len(b.calls) > 0 || b.fragment != "", Implied: b.isImplied}
	if len(b.calls) == 0 {
		return found
	}
	converted := &b.calls[0]
	found.Converted = converted
	for _, variable := range slices.Sorted(maps.Keys(converted.Env)) {
		option := strings.ToLower(strings.ReplaceAll(variable, "_", "-"))
		if option != "cluster-name" && !slices.Contains(options, option) {
			found.Rest = append(found.Rest, timeline.Remark{At: converted.At(), Text: "the variable " + variable + ", which bootstrap.sh is given"})
		}
	}
	return found
}

// isImplied picks the options that follow from typed settings, or that say what every node has.
func (b *builder) isImplied(e *setting.Entry) bool {
	if e.Key[0] != name {
		return false
	}
	switch text := e.Value.Text; e.Leaf() {
	case "container-runtime":
		return text == "containerd"
	case "ip-family":
		return text == "ipv4" || b.Set.Value(node.Cluster, "service_cidr").IsKnown()
	case "use-max-pods":
		return text == "true" || b.Set.Value(kubelet.MaxPods.Key()...).IsKnown()
	}
	return false
}
