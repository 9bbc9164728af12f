package problem_test

import (
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// BenchmarkIgnoreChecks reports problems that each have their own entry of ignore_checks.
func BenchmarkIgnoreChecks(b *testing.B) {
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				var list problem.List
				for i := range count {
					list.Ignore(problem.NoEffect, problem.NewPattern(fmt.Sprint("labels.l", i)))
				}
				for i := range count {
					list.Add(problem.NoEffect, problem.At("labels").Key(fmt.Sprint("l", i)), "It has no effect.")
				}
				if len(list.All()) > 0 {
					b.Fatal(list.All()[0])
				}
			}
		})
	}
}
