// Package atboot reads at_boot: the inputs whose values a command gives on the node. Each gets a placeholder,
// which is merged, checked and rendered as any value is. Package work has the node replace it.
package atboot

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Input is an attribute of a target's own block that may come at boot.
type Input struct {
	Name string
	Rule Rule
}

// Block has those of one target. Name is the block's, and the target's.
type Block struct {
	Name   string
	Inputs []Input
}

// Catalog has the blocks of every target. Labels and registry logins may come at boot on any.
type Catalog []Block

const (
	labels  = "labels"
	runtime = "runtime"
	logins  = "registry_auth"
)

// Schema describes the input.
func (catalog Catalog) Schema() schema.Attr {
	holds := map[string]string{labels: labels, runtime + "." + logins: runtime + "." + logins}
	for _, block := range catalog {
		holds[block.Name] = block.Name
	}
	return schema.TextMap(node.AtBoot, `labels["example.com/zone"]`, "echo sample",
		"Inputs whose [values come from a command on the node](../guides/secrets.md#values-that-arrive-at-boot), by their path: "+catalog.choices()+". "+
			"A registry's login is fetched again by a timer. Any other value is fetched once.").
		InLayers(layer.ByPath{}).Holding(holds).Secret()
}

// choices lists the paths in a sentence, each between backticks.
func (catalog Catalog) choices() string {
	text := "`labels[\"KEY\"]`, `runtime.registry_auth[\"HOST\"].password` and `.username`"
	for _, block := range catalog {
		text += ", and `" + block.Name + "." + block.Inputs[0].Name + "`"
		for i, in := range block.Inputs[1:] {
			separator := ", "
			if i == len(block.Inputs)-2 {
				separator = " and "
			}
			text += separator + "`." + in.Name + "`"
		}
	}
	return text
}

// own lists the inputs of one target's block.
func (catalog Catalog) own(name string) []path {
	var paths []path
	for _, block := range catalog {
		for _, in := range block.Inputs {
			if block.Name == name {
				paths = append(paths, path{block: name, name: in.Name, rule: in.Rule})
			}
		}
	}
	return paths
}

// path names an input that may come at boot.
type path struct {
	// block is labels, runtime or a target's, and name the label's key or the attribute.
	block, name string
	// registry is that of a registry_auth block.
	registry string
	// isUnknown is true if the path has the index of a block whose registry is not known yet.
	isUnknown bool
	rule      Rule
}

// String is the path in its one spelling.
func (p path) String() string {
	switch p.block {
	case labels:
		return labels + "[" + strconv.Quote(p.name) + "]"
	case runtime:
		return runtime + "." + logins + "[" + strconv.Quote(p.registry) + "]." + p.name
	}
	return p.block + "." + p.name
}

var (
	// The brackets of an IPv6 address are part of a quoted host.
	quotedLogin = regexp.MustCompile(`^runtime\.registry_auth\["(\[.+)"\]\.(username|password)$`)
	loginPath   = regexp.MustCompile(`^runtime\.registry_auth\.(.+)\.(username|password)$`)
)

// parse takes a path in any spelling that overrides takes. config has the blocks that an index can name.
func (catalog Catalog) parse(key string, config value.Value) (p path, ok bool) {
	dotted := problem.NewPattern(key).Dotted()
	if m := quotedLogin.FindStringSubmatch(strings.TrimSpace(key)); m != nil {
		return loginOf(m[1], m[2], config)
	}
	if m := loginPath.FindStringSubmatch(dotted); m != nil {
		return loginOf(m[1], m[2], config)
	}
	block, name, _ := strings.Cut(dotted, ".")
	if block == labels {
		return path{block: labels, name: name, rule: labelValue}, name != ""
	}
	for _, own := range catalog.own(block) {
		if own.name == name {
			return own, true
		}
	}
	return path{}, false
}

// loginOf is a user name or password. registry is a host, or the index of a block.
func loginOf(registry, name string, config value.Value) (p path, ok bool) {
	p = path{block: runtime, registry: registry, name: name, rule: loginRules[name]}
	i, err := strconv.Atoi(registry)
	blocks := config.Get(runtime, logins)
	if isIndex := err == nil; !isIndex || blocks.IsUnknown() {
		return p, true
	}
	if i < 0 || i >= len(blocks.Items) {
		return p, false
	}
	given := blocks.Items[i].Get("registry")
	p.registry = given.Text
	p.isUnknown = given.IsUnknown()
	return p, true
}

// suggest finds the path that a wrong key is nearest to.
func (catalog Catalog) suggest(key string, config value.Value) string {
	var near []string
	for _, block := range catalog {
		for _, own := range catalog.own(block.Name) {
			near = append(near, own.String())
		}
	}
	for _, block := range config.Get(runtime, logins).Items {
		near = append(near, path{block: runtime, name: "password", registry: block.Get("registry").Text}.String())
	}
	return problem.Suggest(key, slices.Values(near))
}

// IsLabel reports whether an input, in its one spelling, is a label.
func IsLabel(input string) bool { return strings.HasPrefix(input, labels+"[") }

// LoginOf splits an input, in its one spelling, that is a registry's user name or password.
func LoginOf(input string) (registry, key string, ok bool) {
	rest, isLogin := strings.CutPrefix(input, runtime+"."+logins+"[")
	quoted, err := strconv.QuotedPrefix(rest)
	if !isLogin || err != nil {
		return "", "", false
	}
	registry, _ = strconv.Unquote(quoted)
	return registry, strings.TrimPrefix(rest[len(quoted):], "]."), true
}
