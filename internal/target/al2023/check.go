package al2023

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var (
	gates        = []string{"InstanceIdNodeName", "FastImagePull"}
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	serviceName  = regexp.MustCompile(`^[\w@][\w@:.-]*$`)
)

// nodeadm checks almost nothing: it drops what it does not know, and fails later on the rest.
func (b *builder) checkNodeConfig() {
	for _, e := range b.Set.Under(name) {
		c := value.Cursor{Value: e.Value, Path: e.At}
		switch dotted := strings.Join(e.Key[1:], "."); {
		case e.Key[1] == "featureGates" && !slices.Contains(gates, e.Leaf()):
			e.Report(b.Problems, problem.KeyUnknown, "nodeadm has no feature gate %q, and would ignore it. The kubelet's gates go in kubelet.feature_gates.%s", problem.Clip(e.Leaf()), problem.Suggest(e.Leaf(), slices.Values(gates)))
		case !c.IsKnown():
		case e.Pending && (c.IsEmpty() || c.Kind == value.String && c.Text == "" || dotted == "cluster.enableOutpost" && c.IsFalse()) && e.Key[1] != "containerd" && b.Set.Has(setting.Existing, e.Key):
			e.Report(b.Problems, problem.Overwritten, "nodeadm does not let an empty or false value replace an earlier part's. Remove the setting from the existing data.")
		case dotted == "instance.localStorage.strategy":
			c.OneOf(problem.ValueInvalid, b.Problems, "RAID0", "RAID10", "Mount")
		case dotted == "instance.localStorage.mountPath" && !path.IsAbs(c.Text):
			e.Report(b.Problems, problem.ValueInvalid, "%s is not an absolute path.", e.Text())
		case dotted == "cluster.enableOutpost" && c.IsTrue() && b.Set.Value(key("cluster.id")...).IsNull():
			e.Report(b.Problems, problem.ValueMissing, "A node on an Outpost needs al2023.cluster_id.")
		case dotted == "kubelet.maxPodsExpression":
			b.checkExpression(e)
		default:
			b.checkList(dotted, c)
		}
	}
	for _, e := range b.Set.Under(node.Environment) {
		switch service, text := e.Key[1], e.Value.Text; {
		case !serviceName.MatchString(service) || strings.HasSuffix(service, ".service"):
			e.Report(b.Problems, problem.ValueInvalid, `%q is not "default" or a service's name without ".service".`, problem.Clip(service))
		case !variableName.MatchString(e.Leaf()):
			e.Report(b.Problems, problem.ValueInvalid, "%q is not a variable's name.", problem.Clip(e.Leaf()))
		case e.Pending && (strings.HasSuffix(text, `"`) || strings.ContainsFunc(text, unicode.IsControl)):
			e.Report(b.Problems, problem.ValueUnusable, "nodeadm writes a value that ends in a double quote, or has a control character, in a form that systemd discards.")
		case e.Pending && service == "default":
			b.checkServiceVariables(e)
		}
	}
}

// A service's own variable beats the default.
func (b *builder) checkServiceVariables(e *setting.Entry) {
	for _, service := range node.Services {
		own := b.Set.Get(node.Environment, service, e.Leaf())
		if own != nil && own.Rank == setting.Existing && e.Value.IsKnown() && !value.Equal(own.Value, e.Value) {
			e.Report(b.Problems, problem.Overwritten, "%s gives %s its own %s, which beats this one. Remove one of them.", own.At, service, e.Leaf())
		}
	}
}

func (b *builder) checkList(dotted string, list value.Cursor) {
	for item := range list.Each() {
		switch {
		case !item.IsKnown():
		case dotted == "instance.localStorage.disabledMounts":
			item.OneOf(problem.ValueInvalid, b.Problems, "Containerd", "PodLogs", "SOCI")
		case dotted == "instance.network.nameservers" && !kubelet.IsIP(item.Text):
			b.Problems.Add(problem.ValueInvalid, item.At(), "%s is not an IP address.", item.Show())
		case dotted == "instance.network.domains" && item.Text != "~." && !node.IsHost(strings.TrimPrefix(item.Text, "~")):
			b.Problems.Add(problem.ValueInvalid, item.At(), "%s is not a domain.", item.Show())
		}
	}
}

var celEnv = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Variable("default_enis", cel.IntType), cel.Variable("ips_per_eni", cel.IntType), cel.Variable("max_pods", cel.IntType), cel.ParserExpressionSizeLimit(4096))
})

// Node groups mostly share one expression, and compiling takes longer than everything else.
var verdicts sync.Map

func (b *builder) checkExpression(e *setting.Entry) {
	verdict, ok := verdicts.Load(e.Value.Text)
	if !ok {
		verdict = judgeExpression(e.Value.Text)
		verdicts.Store(e.Value.Text, verdict)
	}
	if verdict != "" {
		e.Report(b.Problems, problem.MaxPodsExpression, "nodeadm would log this and use its standard limit: %s", verdict)
	} else if limit := b.Set.Get(kubelet.Fields, "maxPods"); limit != nil && limit.Value.IsKnown() && limit.Value.Text != e.Value.Text {
		e.Report(b.Problems, problem.NoEffect, "%s beats the expression, which then sets only the reserved memory.", limit.At)
	}
}

func judgeExpression(text string) string {
	env, err := celEnv()
	if err != nil {
		return err.Error()
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		return problem.Clip(issues.Errors()[0].Message) + ". The variables are default_enis, ips_per_eni and max_pods. There is no min(); write a < b ? a : b."
	}
	program, err := env.Program(ast, cel.CostLimit(10000))
	if err != nil {
		return err.Error()
	}
	// The instance type is not known, so one good answer from a small, a common or a large type is enough.
	for _, size := range [][2]int{{2, 2}, {3, 10}, {8, 30}, {15, 50}} {
		out, _, _ := program.Eval(map[string]any{"default_enis": size[0], "ips_per_eni": size[1], "max_pods": size[0]*(size[1]-1) + 2})
		if n, isInt := out.(types.Int); isInt && n >= 1 && n <= math.MaxInt32 {
			return ""
		}
	}
	return "it does not give a whole number from 1 for any instance type tried."
}
