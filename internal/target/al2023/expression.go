package al2023

import (
	"math"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// celEnv is that of nodeadm/internal/kubelet/eni_max_pods.go.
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
	} else if limit := b.Set.Get(kubelet.MaxPods.Key()...); limit != nil && limit.Value.IsKnown() && limit.Value.Text != e.Value.Text {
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
