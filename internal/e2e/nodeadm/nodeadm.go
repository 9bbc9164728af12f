//go:build linux

// Package nodeadm stands in for AL2023's nodeadm, which has no build that can be installed. It finds
// and merges NodeConfig parts as that does, with the standard library's MIME reader and Kubernetes' decoders.
// Paths in its comments are in awslabs/amazon-eks-ami.
package nodeadm

import (
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sjson "k8s.io/apimachinery/pkg/util/json"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Node is the merged NodeConfig.
type Node struct {
	Spec       value.Value
	flags      []string
	containerd value.Value
}

// Read is Decode for user data that nodeadm must take.
func Read(t testing.TB, userData string) Node {
	t.Helper()
	n, err := Decode(t, userData)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, userData)
	}
	return n
}

// Decode merges the NodeConfig parts of user data, and then further files. An error is one that nodeadm exits on.
func Decode(t testing.TB, userData string, files ...string) (Node, error) {
	t.Helper()
	n := Node{Spec: value.MapOf(nil), containerd: value.MapOf(nil)}
	found, err := parts(unwrap(userData))
	if err != nil {
		return n, err
	}
	for _, part := range append(found, files...) {
		asJSON, err := decode([]byte(part))
		if err != nil {
			return n, err
		}
		spec := testkit.JSON(t, string(asJSON)).Get("spec").Or(value.MapOf(nil))
		config, fault := toml.Parse(spec.Get("containerd", "config").Text, 1)
		if fault != nil {
			return n, errors.New(fault.Message)
		}
		n.Spec, n.containerd = merge(n.Spec, spec), merge(n.containerd, config)
		n.flags = append(n.flags, spec.Get("kubelet", "flags").Texts()...)
	}
	return n, nil
}

// nodeConfig has the fields whose types are easy to get wrong.
type nodeConfig struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Cluster struct {
			CertificateAuthority []byte `json:"certificateAuthority"`
		} `json:"cluster"`
		Kubelet struct {
			Flags []string `json:"flags"`
		} `json:"kubelet"`
	} `json:"spec"`
}

// Text that starts with a brace must be JSON, and of YAML only the first document counts (nodeadm/internal/api/bridge/decode.go).
func decode(part []byte) (asJSON []byte, err error) {
	if asJSON, err = k8syaml.ToJSON(part); err != nil {
		return nil, err
	}
	var typed nodeConfig
	if err := k8sjson.Unmarshal(asJSON, &typed); err != nil {
		return nil, err
	}
	if typed.APIVersion != "node.eks.aws/v1alpha1" || typed.Kind != "NodeConfig" {
		return nil, errors.New("not a NodeConfig")
	}
	return asJSON, nil
}

// A null stays, and reaches the kubelet's drop-in.
func merge(under, over value.Value) value.Value {
	if under.Kind != value.Map || over.Kind != value.Map {
		return over
	}
	for k, v := range over.Fields {
		under.Fields[k] = merge(under.Fields[k], v)
	}
	return under
}

// unwrap takes off base64, and then gzip, as nodeadm does for the whole and for each part (nodeadm/internal/configprovider/mime.go).
func unwrap(text string) string {
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
		text = string(plain)
	}
	if r, err := gzip.NewReader(strings.NewReader(text)); err == nil {
		plain, _ := io.ReadAll(r) // what is cut short does not decode
		return string(plain)
	}
	return text
}

func parts(userData string) ([]string, error) {
	msg, err := mail.ReadMessage(strings.NewReader(userData))
	if err != nil || !strings.HasPrefix(msg.Header.Get("Content-Type"), "multipart/") {
		return []string{userData}, nil //nolint:nilerr // it is then taken as one NodeConfig
	}
	_, params, _ := mime.ParseMediaType(msg.Header.Get("Content-Type"))
	var found []string
	for r := multipart.NewReader(msg.Body, params["boundary"]); ; {
		part, err := r.NextPart()
		if err == io.EOF { // a wrapped one is a document that was cut short
			return found, nil
		} else if err != nil {
			return nil, err
		}
		if kind, _, _ := mime.ParseMediaType(part.Header.Get("Content-Type")); kind == "application/node.eks.aws" {
			body, err := io.ReadAll(part)
			if err != nil {
				return nil, err
			}
			found = append(found, unwrap(string(body)))
		}
	}
}
