// Command karpenter gives an EC2NodeClass and a NodePool to Karpenter's own code: its validation, its drift hashes and
// its merge of user data. It is a module of its own, so that the provider does not depend on Karpenter.
// It reads a request and writes an answer, both as JSON.
package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"log"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily"
	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily/bootstrap"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

type request struct {
	Target string
	// Cluster has the options that do not come from the two objects.
	Cluster   bootstrap.Options
	NodeClass awsv1.EC2NodeClass
	NodePool  karpv1.NodePool
}

type answer struct {
	UserData      []byte `json:"user_data"`
	Refusal       string `json:"refusal"`
	NodeClassHash string `json:"node_class_hash"`
	NodePoolHash  string `json:"node_pool_hash"`
	// BottlerocketKeys and WellKnownLabels are the same for every request.
	BottlerocketKeys []string `json:"bottlerocket_keys"`
	WellKnownLabels  []string `json:"well_known_labels"`
}

func (r request) validate(ctx context.Context) error {
	return errors.Join(append(awsv1.ValidateKubeletConfig(r.NodeClass.Spec.Kubelet), r.NodePool.RuntimeValidate(ctx))...)
}

// options stands in for the controller, which needs AWS (karpenter-provider-aws, pkg/providers/amifamily/resolver.go).
func (r request) options() (options bootstrap.Options, err error) {
	class, pool := r.NodeClass.Spec, r.NodePool.Spec.Template
	options = r.Cluster
	options.CustomUserData = class.UserData
	options.InstanceStorePolicy = class.InstanceStorePolicy
	options.Labels = amifamily.RejectForbiddenLabels(pool.Labels)
	options.Labels[karpv1.NodePoolLabelKey] = r.NodePool.Name
	options.Taints = append(slices.Concat(pool.Spec.Taints, pool.Spec.StartupTaints), karpv1.UnregisteredNoExecuteTaint)
	options.UnparsedKubeletConfig = class.Kubelet
	options.KubeletConfig, err = awsv1.ParseKubeletConfig(class.Kubelet)
	return options, err
}

func (r request) launch(ctx context.Context) ([]byte, error) {
	if err := r.validate(ctx); err != nil {
		return nil, err
	}
	options, err := r.options()
	if err != nil {
		return nil, err
	}
	encoded, err := map[string]bootstrap.Bootstrapper{
		"al2023":       bootstrap.Nodeadm{Options: options},
		"al2":          bootstrap.EKS{Options: options},
		"bottlerocket": bootstrap.Bottlerocket{Options: options},
		"windows":      bootstrap.Windows{Options: options},
	}[r.Target].Script(ctx)
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(encoded)
}

// bottlerocketKeys lists the keys of settings.kubernetes that Karpenter keeps.
func bottlerocketKeys() (keys []string) {
	for field := range reflect.TypeFor[bootstrap.BottlerocketKubernetes]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		keys = append(keys, key)
	}
	return keys
}

func main() {
	var r request
	if err := json.NewDecoder(os.Stdin).Decode(&r); err != nil {
		log.Fatal(err)
	}
	data, err := r.launch(context.Background())
	a := answer{UserData: data, NodeClassHash: r.NodeClass.Hash(r.Cluster.CABundle), NodePoolHash: r.NodePool.Hash()}
	a.BottlerocketKeys = bottlerocketKeys()
	a.WellKnownLabels = slices.Sorted(maps.Keys(karpv1.WellKnownLabels))
	if err != nil {
		a.Refusal = err.Error()
	}
	if err := json.NewEncoder(os.Stdout).Encode(a); err != nil {
		log.Fatal(err)
	}
}
