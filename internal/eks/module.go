package eks

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
)

// Fragment is the output of the targets for which terraform-aws-eks has bootstrap_extra_args.
var Fragment = schema.Result("fragment", schema.String, "With `bootstrapped_by = \"module\"`: what `bootstrap_extra_args` takes.").Secret()

// CheckFragment judges existing data that the module puts in the middle of its bootstrap call. joiner continues a line.
func CheckFragment(n *node.Node, text, joiner string) {
	var check problem.Check = problem.ExistingFlaw
	if n.Adds() { // the new settings may come after the break
		check = problem.ExistingFormat
	}
	if strings.Contains(strings.ReplaceAll(blob.Clean(text), joiner+"\n", ""), "\n") {
		n.Problems.Add(check, problem.At("existing_user_data"), "The module puts this in the middle of its bootstrap call, which a line break ends. What follows it would be lost. Give it on one line, with trimspace().")
	}
}

// IsFragment is why rendered differs from existing data that is the module's bootstrap_extra_args.
const IsFragment = "it is only a fragment"
