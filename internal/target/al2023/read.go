package al2023

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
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
metadata/* whole
metadata/annotations/* string
metadata/labels/* string
metadata/name string
metadata/namespace string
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
	b.existing.Read(text, at)
	var flags []kubelet.Word
	budget := blob.MaxSize
	for _, p := range b.existing.Parts {
		if p.Type != eks.NodeConfigType {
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
		spec, words := b.readDocument(p.Body, p.At, p.Line)
		b.partSpecs, flags = append(b.partSpecs, spec), append(flags, words...)
	}
	for _, w := range b.Timeline.Writes {
		if !isLateConfig(w.Path) {
			continue
		}
		b.lateAt = w.Origin()
		if shell.IsComputed(w.Content) {
			b.Set.AddUnreadable(node.Cluster)
			continue
		}
		source, line := w.Lines()
		spec, words := b.readDocument(w.Content, source, line)
		flags = append(flags, words...)
		b.lateRlimits = b.lateRlimits || spec.Get("containerd", "baseRuntimeSpec", "process", "rlimits").IsKnown()
		b.lateTaints = b.lateTaints || slices.ContainsFunc(words, isTaintsFlag)
	}
	unit.ReadKubeletFlags(b.Node, append(flags, b.readOwnCalls()...))
}

func (b *builder) hasNodeConfigPart() bool {
	return slices.ContainsFunc(b.existing.Parts, func(p *cloudinit.Part) bool { return p.Type == eks.NodeConfigType })
}

func (b *builder) Found() target.Found {
	isOwn := (b.hasNodeConfigPart() || len(b.ownCalls) > 0) && !b.isHybrid
	return target.Found{IsOwn: isOwn, HasOwnFile: b.lateAt != nil, Implied: isUnlimitedDropIn}
}

func (b *builder) readNodeConfig(text string, at *problem.Path, line int) []kubelet.Word {
	_, flags := b.readDocument(text, at, line)
	return flags
}

// readDocument adds a NodeConfig's settings, but for the kubelet's flags, which it returns.
func (b *builder) readDocument(text string, at *problem.Path, line int) (spec value.Cursor, flags []kubelet.Word) {
	doc, err := b.decode(text, at, line)
	root := value.Cursor{Value: timeline.Literal(doc, "flags"), Path: at}
	if err != nil {
		b.Problems.AddSyntax(at, err)
		b.Set.AddUnreadable()
		return spec, nil
	}
	b.refuseHybrid(root)
	if !shell.IsComputed(text) && (doc.Get("apiVersion").Text != apiVersion || doc.Get("kind").Text != kind) {
		b.Problems.Add(problem.ExistingFormat, at.Line(line), "nodeadm drops all the user data unless each of its parts has apiVersion: %s and kind: %s.", apiVersion, kind)
	}
	shape.Walker{Problems: b.Problems, Unknown: "nodeadm would drop it", Leaf: func(keys []string, s *shape.Shape, c value.Cursor) {
		isSpecKey := s != nil && len(keys) >= 3 && keys[0] == "spec"
		if !isSpecKey {
			return
		}
		if keys[2] == "flags" {
			flags = flagWords(c, b.Problems)
			return
		}
		b.readKey(keys[1:], c)
	}}.Walk(nodeConfigShape(), root)
	return root.Attr("spec"), flags
}

// refuseHybrid gives one error for the NodeConfig of another program of the same name, in place of one for
// each key that differs (aws/eks-hybrid, api/v1alpha1/nodeconfig_types.go).
func (b *builder) refuseHybrid(root value.Cursor) {
	hybrid := root.Attr("spec", "hybrid")
	if !hybrid.IsKnown() {
		return
	}
	b.isHybrid = true
	b.Problems.Add(problem.KeyUnknown, hybrid.At(), "This NodeConfig is for an EKS hybrid node, which is not a target: its nodeadm is another program, with other keys and defaults. "+
		"Give the file to that nodeadm as it is, and try it there with nodeadm config check.")
	delete(root.Get("spec").Fields, "hybrid")
	delete(root.Get("spec", "cluster").Fields, "region")
	if b.Problems.Failed() { // that nodeadm looks the cluster's details up
		b.Set.AddUnreadable(node.Cluster)
	}
}

// decode follows nodeadm/internal/api/bridge/decode.go, and the decoders of k8s.io/apimachinery that it uses.
func (b *builder) decode(text string, at *problem.Path, line int) (value.Value, *problem.Syntax) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") && !shell.IsComputed(text) {
		if fault, is := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &struct{}{})); is {
			line += strings.Count(text[:fault.Offset], "\n")
			return value.Value{}, &problem.Syntax{Line: line, Message: "nodeadm reads a text that starts with { as strict JSON, with no comments, no last commas and every name in quotes. This is not"}
		}
	}
	doc, err := b.LastKeyWins(at).Parse(text, line)
	if err == nil && doc.MayBeSet() && strings.Count(text, "---") > 1 && yaml.StartsEmpty(text) {
		err = &problem.Syntax{Line: line, Message: "nodeadm reads only the first YAML document, and that is empty here. Remove one of the lines of ---"}
	}
	return doc, err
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
	if len(keys) == 4 && keys[1] == "environment" {
		b.Set.ReadFrom(nodeConfigSource, func() { unit.AddVariable(b.Node, keys[2], keys[3], c, setting.Existing) })
		return
	}
	if isBlank(c.Value) {
		return
	}
	dotted := strings.Join(keys, ".")
	input, isCluster := clusterKeys[keys[1]]
	switch {
	case keys[0] == "cluster" && isCluster:
		if input == node.CA && strings.ContainsAny(c.Text, " \t") && !strings.Contains(c.Text, "-----") {
			b.Problems.Add(problem.Certificate, c.At(), "nodeadm refuses base64 with a space in it, which YAML also makes of a line break unless the block starts with |. Put it on one line.")
		}
		b.AddCluster(input, c, setting.Existing)
	case dotted == "kubelet.config":
		b.hasKubeletConfig = true
		b.Kubelet.ReadExisting(c, false)
	case dotted == "containerd.config" && c.IsUnknown():
		b.Set.AddUnreadable(containerd.Domain)
	case dotted == "containerd.config":
		b.configs = append(b.configs, c)
		if fault := toml.FaultIn10(c.Text, int(c.Line)+1, true); fault != nil { // nodeadm's go.mod has go-toml 2.2
			b.Problems.Add(problem.ExistingFormat, c.Path.Line(fault.Line), "nodeadm stops on this config. %s.", fault.Message)
		}
		b.runtime.ReadTOML(b.runtime.WithSecrets(c.Text, work.EarlierSecrets(b.Node)), c.Path, int(c.Line)+1, setting.Existing)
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

func isTaintsFlag(w kubelet.Word) bool {
	flag, _, _ := strings.Cut(w.Text, "=")
	return flag == "--"+kubelet.RegisterWithTaints.Flag.Name
}
