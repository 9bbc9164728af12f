package al2023

import (
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const (
	apiVersion = "node.eks.aws/v1alpha1"
	kind       = "NodeConfig"
	// lateDir has the files that nodeadm lays over the user data.
	lateDir = "/etc/eks/nodeadm.d/"
)

// nodeConfigShape follows nodeadm/api/v1alpha1/nodeconfig_types.go. A type of "whole" leaves the value to readKey.
var nodeConfigShape = sync.OnceValue(func() *shape.Shape {
	return shape.Parse(`
apiVersion string
kind string
metadata whole
spec/cluster/apiServerEndpoint string
spec/cluster/certificateAuthority string
spec/cluster/cidr string
spec/cluster/enableOutpost bool
spec/cluster/id string
spec/cluster/name string
spec/containerd/baseRuntimeSpec whole
spec/containerd/config string
spec/featureGates/* bool
spec/instance/environment/*/* string
spec/instance/localStorage/disabledMounts list:string
spec/instance/localStorage/mountPath string
spec/instance/localStorage/strategy string
spec/instance/network/domains list:string
spec/instance/network/nameservers list:string
spec/kubelet/config whole
spec/kubelet/flags list:string
spec/kubelet/maxPodsExpression string
`)
})

var clusterKeys = map[string]string{"name": "name", "apiServerEndpoint": "endpoint", "certificateAuthority": node.CA, "cidr": "service_cidr"}

func (b *builder) ReadExisting(text string, at *problem.Path) {
	b.existing = cloudinit.Read(b.Node, text, at, true)
	var flags []kubelet.Word
	budget := blob.MaxSize
	for _, p := range b.existing.Parts {
		if p.Type != cloudinit.NodeConfig {
			continue
		}
		// nodeadm decodes a part that is base64, with or without a header.
		if decoded, ok := blob.FromBase64(p.Body); ok && decoded != "" {
			var err *problem.Syntax
			p.Body, err = blob.Gunzip(decoded, budget)
			if err != nil {
				b.Problems.AddSyntax(p.At, err)
				continue
			}
			p.At, p.Line, budget = p.At.In("decoded"), 1, budget-len(p.Body)
		}
		flags = append(flags, b.readNodeConfig(p.Body, p.At, p.Line)...)
	}
	for _, w := range b.Written {
		if !isLateConfig(w.Path) {
			continue
		}
		b.lateAt = w.Origin()
		if shell.IsComputed(w.Content) {
			continue
		}
		source, line := w.Source()
		flags = append(flags, b.readNodeConfig(w.Content, source, line)...)
		b.lateTaints = b.lateTaints || strings.Contains(w.Content, "register-with-taints")
	}
	b.Kubelet.ReadFlags(flags, setting.Existing)
}

func (b *builder) readNodeConfig(text string, at *problem.Path, line int) (flags []kubelet.Word) {
	doc, err := yaml.Parse(text, line)
	root := value.Cursor{Value: doc, Path: at}
	if err != nil {
		b.Problems.AddSyntax(at, err)
		b.Set.AddUnreadable()
		return nil
	}
	if doc.Get("apiVersion").Text != apiVersion || doc.Get("kind").Text != kind {
		b.Problems.Add(problem.ExistingFormat, at.Line(line), "nodeadm drops all the user data unless each of its parts has apiVersion: %s and kind: %s.", apiVersion, kind)
	}
	shape.Walker{Problems: b.Problems, Unknown: "nodeadm would drop it", Leaf: func(keys []string, s *shape.Shape, c value.Cursor) {
		switch {
		case len(keys) < 3 || keys[0] != "spec" || s == nil:
		case keys[2] == "flags":
			flags = flagWords(c, b.Problems)
		default:
			b.readKey(keys[1:], c)
		}
	}}.Walk(nodeConfigShape(), root)
	return flags
}

func flagWords(list value.Cursor, problems *problem.List) []kubelet.Word {
	var words []kubelet.Word
	// nodeadm joins the items with spaces, so a quote may close in a later one.
	for i := 0; i < len(list.Items); i++ {
		item := value.Cursor{Value: list.Items[i], Path: list.Path.Index(i)}
		text := item.Text
		for end := min(i+8, len(list.Items)-1); i < end && !kubelet.IsClosed(text); i++ {
			text += " " + list.Items[i+1].Text
		}
		words = append(words, kubelet.Words(text, item.At(), problems)...)
	}
	return words
}

// isBlank reports whether a value leaves an earlier part's alone (nodeadm/internal/api/merge.go).
func isBlank(v value.Value) bool {
	if v.Kind == value.String {
		return v.Text == ""
	}
	return v.IsNull() || v.IsEmpty()
}

// readKey adds a key under spec.
func (b *builder) readKey(keys []string, c value.Cursor) {
	dotted := strings.Join(keys, ".")
	input, isCluster := clusterKeys[keys[1]]
	switch {
	case len(keys) == 4 && keys[1] == "environment":
		b.AddVariable(keys[2], keys[3], c, setting.Existing)
	case isBlank(c.Value):
	case keys[0] == "cluster" && isCluster:
		b.AddCluster(input, c, setting.Existing)
	case dotted == "kubelet.config":
		b.hasKubeletConfig = true
		b.Kubelet.ReadExisting(c, false)
	case dotted == "containerd.config":
		b.configs = append(b.configs, c)
		b.runtime.ReadTOML(c.Text, c.Path, int(c.Line)+1, setting.Existing)
	case dotted == "containerd.baseRuntimeSpec":
		b.readRuntimeSpec(c, setting.Existing, false)
	default:
		input := problem.At(name, "feature_gates").Key(keys[1])
		if i := slices.IndexFunc(typed, func(t [2]string) bool { return t[1] == dotted }); i >= 0 {
			input = problem.At(key(typed[i][0])...)
		}
		b.Existing(c, input, setting.Plain, append([]string{name}, keys...)...)
	}
}
