package userdata

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
)

func TestEveryInputOfATargetHasAReplacement(t *testing.T) {
	named := regexp.MustCompile(`\b(al2|al2023|bottlerocket|kubelet|runtime)\.([a-z_]+)`)
	inputs := Schema().Type()
	for _, from := range Targets() {
		for input := range from.Block.Type().Fields {
			for _, to := range Targets() {
				if to.Block.Name == from.Block.Name {
					continue
				}
				text := replacement(from.Block.Name+"."+input, to.Block.Name)
				if text == "" {
					t.Errorf("nothing replaces %s.%s on %s", from.Block.Name, input, to.Block.Name)
				}
				for _, m := range named.FindAllStringSubmatch(strings.ReplaceAll(text, "container-runtime.", ""), -1) {
					_, exists := inputs.Fields[m[1]].Fields[m[2]]
					if !exists || m[1] != to.Block.Name && to.Support[node.Self].Lookup(m[0]).Code != nil {
						t.Errorf("%s cannot take %s, which is advised for %s", to.Block.Name, m[0], input)
					}
				}
			}
		}
	}
}
