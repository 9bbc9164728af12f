package kubeadm

import (
	"fmt"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// configLayers merges the layers' extra_config, each document with those of its kind.
var configLayers = layer.Documents{
	Read:    readConfigLayer,
	Headers: []string{"apiVersion", "kind"},
	Kind:    "kind",
	Sets: kubelet.ListsThatAddUp(map[string]layer.Set{
		"bootstrapTokens":       layer.By("token"),
		"caCertHashes":          {},
		"certSANs":              {},
		"extraArgs":             argsByName(layer.JoinFlag),
		"extraEnvs":             layer.By("name"),
		"extraVolumes":          layer.By("name"),
		"ignorePreflightErrors": {},
		"kubeletExtraArgs":      argsByName(kubelet.JoinFlag),
		"peerCertSANs":          {},
		"serverCertSANs":        {},
		"skipPhases":            {},
		"taints":                kubelet.TaintSet,
	}),
}

// readConfigLayer gives extra arguments v1beta4's form, so that layers of either version add up.
func readConfigLayer(v value.Value) (docs []value.Value, ok bool) {
	docs, ok = kubelet.ReadDocuments(v)
	for i, doc := range docs {
		docs[i] = API(v1beta4).convert(doc.Clone())
	}
	return docs, ok
}

// argsByName is a list of extra arguments. join gives the value of one that two layers set.
func argsByName(join func(name, earlier, later string) string) layer.Set {
	args := layer.By("name")
	args.Join = func(earlier, later value.Value) value.Value {
		given := later.Get("value")
		if given.Kind != value.String {
			return later
		}
		given.Text = join(later.Get("name").Text, earlier.Get("value").Text, given.Text)
		return later.Replace(given, "value")
	}
	return args
}

// patchLayers merges the layers' patches by file name, and two of one name into one.
type patchLayers struct{}

// podLayers has the lists of a pod whose items a strategic patch merges (k8s.io/api, core/v1/types.go).
var podLayers = layer.Documents{Sets: kubelet.ListsThatAddUp(map[string]layer.Set{
	"containers":       layer.By("name"),
	"env":              layer.By("name"),
	"hostAliases":      layer.By("ip"),
	"imagePullSecrets": layer.By("name"),
	"initContainers":   layer.By("name"),
	"ports":            layer.By("containerPort"),
	"tolerations":      {Name: value.Value.JSON},
	"volumeMounts":     layer.By("mountPath"),
	"volumes":          layer.By("name"),
})}

func (patchLayers) Merge(earlier, later value.Value) (merged value.Value, clash string) {
	if earlier.Kind != value.Map { // readPatches refuses it
		return earlier, ""
	}
	if later.Kind != value.Map {
		return later, ""
	}
	merged = earlier.Clone()
	for file, patch := range (value.Cursor{Value: later}).Pairs() {
		under, over := onePatch(earlier.Get(file)), onePatch(patch.Value)
		switch {
		case earlier.Get(file).IsNull() || value.Equal(earlier.Get(file), patch.Value):
			merged.Fields[file] = patch.Value
		case under.Kind == value.Map && over.Kind == value.Map:
			merged.Fields[file] = podLayers.MergeTree("", under, over)
		case under.Kind == value.List && over.Kind == value.List: // the operations of a JSON patch
			merged.Fields[file], _ = layer.Set{Name: value.Value.JSON}.Merge(under, over)
		default:
			return later, fmt.Sprintf("Their patches %q can be merged only if each is one valid document. Give one a suffix in its name.", problem.Clip(file))
		}
	}
	return merged, ""
}

// onePatch parses a patch that is given as text. It is null unless that is one document.
func onePatch(patch value.Value) value.Value {
	if patch.Kind != value.String {
		return patch
	}
	docs, err := yaml.ParseAll(patch.Text, 1)
	if err != nil || len(docs) != 1 {
		return value.Value{}
	}
	return docs[0]
}

func (patchLayers) Without(patches value.Value, file string) (rest value.Value, found bool) {
	rest = patches.Clone()
	delete(rest.Fields, file)
	return rest, len(rest.Fields) < len(patches.Fields)
}
