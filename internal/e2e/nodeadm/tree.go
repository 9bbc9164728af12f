//go:build linux

package nodeadm

import (
	"bytes"
	"encoding/json"
	"maps"
)

// tree is a document as the libraries of its format decode it.
type tree = map[string]any

// merge lays one tree over another, and changes neither. A null stays, and reaches the kubelet's drop-in.
func merge(under, over tree) tree {
	merged := tree{}
	maps.Copy(merged, under)
	for key, v := range over {
		a, isUnderTree := under[key].(tree)
		b, isOverTree := v.(tree)
		if isUnderTree && isOverTree {
			v = merge(a, b)
		}
		merged[key] = v
	}
	return merged
}

// below follows keys, and gives nil where there is no tree.
func below(t tree, keys ...string) tree {
	for _, key := range keys {
		t, _ = t[key].(tree)
	}
	return t
}

// decodeExactly keeps the digits of each number.
func decodeExactly(text []byte) (t tree, err error) {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	err = dec.Decode(&t)
	return t, err
}

// overDefaults merges as nodeadm does for the OCI spec and the kubelet's drop-in: through JSON
// and back, after which every number is a float64 (nodeadm/internal/util/merge.go).
func overDefaults(defaults, given tree) (string, error) {
	text, err := json.Marshal(merge(defaults, given))
	if err != nil {
		return "", err
	}
	var rounded tree
	if err := json.Unmarshal(text, &rounded); err != nil {
		return "", err
	}
	text, err = json.MarshalIndent(rounded, "", "    ")
	return string(text), err
}
