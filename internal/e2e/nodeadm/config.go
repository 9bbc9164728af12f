//go:build linux

package nodeadm

import (
	"encoding/json"
	"errors"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sjson "k8s.io/apimachinery/pkg/util/json"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
)

// settings has the keys under spec that the stand-in acts on, or whose types are easy to get wrong.
// As in nodeadm/internal/api/types.go, an empty list or map is left out when it is encoded.
type settings struct {
	Cluster struct {
		CertificateAuthority []byte `json:"certificateAuthority,omitempty"`
	} `json:"cluster"`
	Containerd struct {
		Config string `json:"config,omitempty"`
		Spec   tree   `json:"baseRuntimeSpec,omitempty"`
	} `json:"containerd"`
	Gates    map[string]bool `json:"featureGates,omitempty"`
	Instance struct {
		Environment map[string]map[string]string `json:"environment,omitempty"`
		Disks       struct {
			Strategy string   `json:"strategy,omitempty"`
			Dir      string   `json:"mountPath,omitempty"`
			Disabled []string `json:"disabledMounts,omitempty"`
		} `json:"localStorage"`
		Network struct {
			Domains     []string `json:"domains,omitempty"`
			Nameservers []string `json:"nameservers,omitempty"`
		} `json:"network"`
	} `json:"instance"`
	Kubelet struct {
		Config tree     `json:"config,omitempty"`
		Flags  []string `json:"flags,omitempty"`
	} `json:"kubelet"`
}

type nodeConfig struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     settings          `json:"spec"`
}

// Text that starts with a brace must be JSON, and of YAML only the first document counts (nodeadm/internal/api/bridge/decode.go).
func decode(part []byte) (spec tree, typed settings, err error) {
	asJSON, err := k8syaml.ToJSON(part)
	if err != nil {
		return nil, typed, err
	}
	var config nodeConfig
	if err := k8sjson.Unmarshal(asJSON, &config); err != nil {
		return nil, typed, err
	}
	if config.APIVersion != "node.eks.aws/v1alpha1" || config.Kind != "NodeConfig" {
		return nil, typed, errors.New("not a NodeConfig")
	}
	whole, err := decodeExactly(asJSON)
	return below(whole, "spec"), config.Spec, err
}

// dropEmptyLists takes from a later NodeConfig the empty lists, which replace nothing (nodeadm/internal/api/merge.go).
func dropEmptyLists(spec tree) {
	for _, table := range []tree{below(spec, "kubelet"), below(spec, "instance", "localStorage"), below(spec, "instance", "network")} {
		for key, v := range table {
			if list, isList := v.([]any); isList && len(list) == 0 {
				delete(table, key)
			}
		}
	}
}

// reencoded is a value as it comes back from JSON.
func reencoded[From tree | settings](from From) (to settings, text []byte, err error) {
	if text, err = json.Marshal(from); err == nil {
		err = k8sjson.Unmarshal(text, &to)
	}
	return to, text, err
}

// differsFromCache reports whether the settings are others once they have been stored and read back (nodeadm/internal/cli/config.go).
func (s settings) differsFromCache() (bool, error) {
	cached, _, err := reencoded(s)
	return !reflect.DeepEqual(s, cached), err
}
