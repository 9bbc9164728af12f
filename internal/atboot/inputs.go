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

// Schema describes the input.
var Schema = schema.TextMap(node.AtBoot, `labels["example.com/zone"]`, "echo sample",
	"Inputs whose [values come from a command on the node](../guides/secrets.md#values-that-arrive-at-boot), by their path: "+choices+". "+
		"Each command succeeds only once, so a token that expires, such as ECR's, is not renewed.").
	InLayers(layer.ByPath{}).Holding(map[string]string{"labels": "labels", "runtime.registry_auth": "runtime.registry_auth", "kubeadm": "kubeadm"}).Secret()

const choices = "`labels[\"KEY\"]`, `runtime.registry_auth[\"HOST\"].password` and `.username`, and `kubeadm.token`, `.certificate_key`, `.advertise_address` and `.node_name`"

// input is one that may come at boot.
type input struct {
	// block is labels, runtime or kubeadm, and name the label's key or the attribute.
	block, name string
	// registry is that of a registry_auth block.
	registry string
	// isUnknown is true if the path has the index of a block whose registry is not known yet.
	isUnknown bool
}

// String is the path in its one spelling.
func (in input) String() string {
	switch in.block {
	case labels:
		return labels + "[" + strconv.Quote(in.name) + "]"
	case runtime:
		return runtime + "." + logins + "[" + strconv.Quote(in.registry) + "]." + in.name
	}
	return in.block + "." + in.name
}

const (
	labels  = "labels"
	runtime = "runtime"
	kubeadm = "kubeadm"
	logins  = "registry_auth"
)

var (
	kubeadmInputs = []string{"token", "certificate_key", "advertise_address", "node_name"}
	// The brackets of an IPv6 address are part of a quoted host.
	quotedLogin = regexp.MustCompile(`^runtime\.registry_auth\["(\[.+)"\]\.(username|password)$`)
	loginPath   = regexp.MustCompile(`^runtime\.registry_auth\.(.+)\.(username|password)$`)
)

// parse takes a path in any spelling that overrides takes. config has the blocks that an index can name.
func parse(key string, config value.Value) (in input, ok bool) {
	dotted := problem.NewPattern(key).Dotted()
	block, name, _ := strings.Cut(dotted, ".")
	m := quotedLogin.FindStringSubmatch(strings.TrimSpace(key))
	if m == nil {
		m = loginPath.FindStringSubmatch(dotted)
	}
	if m == nil {
		return input{block: block, name: name}, block == labels && name != "" || block == kubeadm && slices.Contains(kubeadmInputs, name)
	}
	in = input{block: runtime, registry: m[1], name: m[2]}
	if i, err := strconv.Atoi(in.registry); err == nil {
		blocks := config.Get(runtime, logins)
		if blocks.IsUnknown() {
			return in, true
		}
		if i < 0 || i >= len(blocks.Items) {
			return in, false
		}
		registry := blocks.Items[i].Get("registry")
		in.registry, in.isUnknown = registry.Text, registry.IsUnknown()
	}
	return in, true
}

// suggest finds the path that a wrong key is nearest to.
func suggest(key string, config value.Value) string {
	var near []string
	for _, name := range kubeadmInputs {
		near = append(near, input{block: kubeadm, name: name}.String())
	}
	for _, block := range config.Get(runtime, logins).Items {
		near = append(near, input{block: runtime, name: "password", registry: block.Get("registry").Text}.String())
	}
	return problem.Suggest(key, slices.Values(near))
}
