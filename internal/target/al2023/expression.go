package al2023

import (
	"math"
	"slices"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// celEnv is that of nodeadm/internal/kubelet/eni_max_pods.go.
var celEnv = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Variable("default_enis", cel.IntType), cel.Variable("ips_per_eni", cel.IntType), cel.Variable("max_pods", cel.IntType), cel.ParserExpressionSizeLimit(4096))
})

// Node groups mostly share one expression, and compiling takes longer than everything else.
var verdicts sync.Map

// verdict is what an expression gives.
type verdict struct {
	fault string
	// small and large are its limits on the second and the last of sizes.
	small, large int64
}

// sizes are the interfaces, and the addresses of each, of a t3.nano, a t3.small, an m5.large, an m5.4xlarge and an m5.16xlarge.
var sizes = [...][2]int{{2, 2}, {3, 4}, {3, 10}, {8, 30}, {15, 50}}

// AWS caps the limit at these, for small and large instances (templates/al2/runtime/max-pods-calculator.sh).
const smallCap, largeCap = 110, 250

func (b *builder) checkExpression(e *setting.Entry) {
	known, ok := verdicts.Load(e.Value.Text)
	if !ok {
		known = judgeExpression(e.Value.Text)
		verdicts.Store(e.Value.Text, known)
	}
	v, _ := known.(verdict)
	limit := b.Set.Get(kubelet.MaxPods.Key()...)
	switch {
	case v.fault != "":
		e.Report(b.Problems, problem.MaxPodsExpression, "nodeadm would log this and use its standard limit: %s", v.fault)
	case limit != nil && limit.Value.IsKnown() && limit.Value.Text != e.Value.Text:
		e.Report(b.Problems, problem.Lost.With(limit.Origin()), "%s beats the expression, which then sets only the reserved memory. Remove one of them.", limit.At)
	case v.small > smallCap && v.large > largeCap && b.Set.Value(slices.Concat(kubelet.KubeReserved.Key(), []string{"memory"})...).IsNull():
		e.Report(b.Problems, problem.KubeletTrap, "This max_pods_expression has no cap. On a t3.small it gives %d pods, for which nodeadm reserves %d of its 2048 MiB. Cap it, as in n < %[3]d ? n : %[3]d.", v.small, kubelet.ReservedMebibytes(v.small), smallCap)
	}
}

// checkManagedPodLimit reports a limit above any that EKS gives a managed group (the EKS user guide, create-managed-node-group).
func (b *builder) checkManagedPodLimit() {
	limit := b.Set.Get(kubelet.MaxPods.Key()...)
	if limit == nil || b.Mode != node.EKS {
		return
	}
	if n, _ := limit.Value.Int64(); n > largeCap {
		limit.Report(b.Problems, problem.Displaced, "EKS sets this too, and to at most %d. Your value normally wins, but AWS does not promise that.", largeCap)
	}
}

func judgeExpression(text string) verdict {
	env, err := celEnv()
	if err != nil {
		return verdict{fault: err.Error()}
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		return verdict{fault: problem.Clip(issues.Errors()[0].Message) + ". The variables are default_enis, ips_per_eni and max_pods. There is no min(); write a < b ? a : b."}
	}
	program, err := env.Program(ast, cel.CostLimit(10000))
	if err != nil {
		return verdict{fault: err.Error()}
	}
	var limits [len(sizes)]int64
	for i, size := range sizes {
		out, _, err := program.Eval(map[string]any{"default_enis": size[0], "ips_per_eni": size[1], "max_pods": size[0]*(size[1]-1) + 2})
		if err != nil {
			continue
		}
		// nodeadm converts the result, so a double or a string of digits will do.
		if n, isInt := out.ConvertToType(types.IntType).(types.Int); isInt && n <= math.MaxInt32 {
			limits[i] = int64(n)
		}
	}
	// The instance type is not known, so one good answer is enough.
	if slices.Max(limits[:]) < 1 {
		return verdict{fault: "it does not give a whole number from 1 for any instance type tried."}
	}
	return verdict{small: limits[1], large: limits[len(limits)-1]}
}
