package containerd

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// configLayers merges the layers' extra_config. The result is a tree, and no longer a text, so that each key keeps its line.
var configLayers = layer.Documents{
	Read: func(v value.Value) ([]value.Value, bool) {
		if v.Kind == value.Map {
			return []value.Value{v}, true
		}
		doc, err := toml.Parse(v.Text, 1)
		return []value.Value{doc}, err == nil
	},
	Sets: map[string]layer.Set{"container_annotations": {}, "disabled_plugins": {}, "imports": {}, "pod_annotations": {}, "required_plugins": {}},
	Alias: func(keys []string) []string {
		isCRI := len(keys) > 1 && keys[0] == "plugins" && slices.Contains([]string{grpcPlugin, imagesPlugin, runtimePlugin}, keys[1])
		if !isCRI {
			return keys
		}
		config, _ := shapes()
		if known := config.Find(keys...); known != nil {
			if v2, _ := criKey(known.Cells).renamed(); v2 != nil {
				return cri(v2...)[1:]
			}
		}
		return cri(keys[2:]...)[1:]
	},
}

// insideConfig has the alias of each typed input's key.
func insideConfig() map[string]string {
	paths := map[string]string{}
	for input, key := range typed {
		paths["runtime."+input] = "cri." + strings.ReplaceAll(key, "/", ".")
	}
	return paths
}
