package containerd

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
)

func TestEveryKeyResolves(t *testing.T) {
	for input, key := range typed {
		if _, has := Schema().Attr(input); !has || criKeyOf(cri(strings.Split(key, "/")...)) == nil {
			t.Errorf("there is no input %s, or no key %s", input, key)
		}
	}
	config, _ := shapes()
	named := slices.Concat(slices.Collect(maps.Keys(valueRules)), slices.Collect(maps.Keys(localPulls)), slices.Collect(maps.Keys(tcpListeners)), slices.Collect(maps.Keys(Defaults)))
	for _, key := range append(named, Imports, BinDir, binDirs, ConfigPath, PauseImage) {
		if criKeyOf(KeyOf(key)) == nil && config.Find(strings.Split(key, "/")...) == nil {
			t.Errorf("there is no key %s", key)
		}
	}
	for row := range shape.Rows(criTable) {
		if key := criKey(row[2:]); key.majors() != "1" && key.plugin() == "" {
			t.Errorf("%s is in no plugin", row[0])
		}
	}
}
