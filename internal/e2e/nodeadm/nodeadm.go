//go:build linux

// Package nodeadm stands in for AL2023's nodeadm, which has no build that can be installed. It finds
// and merges NodeConfig parts as that does, with the standard library's MIME reader and Kubernetes' decoders.
// It uses none of the provider's readers or writers, so that a mistake in those cannot cancel itself.
// Paths in its comments are in awslabs/amazon-eks-ami.
package nodeadm

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Node is the merged NodeConfig.
type Node struct {
	Spec value.Value
	// Instance may be set before the node is configured.
	Instance Instance

	// spec and settings are Spec in other forms. flags and containerd add up over the parts in ways of their own.
	spec       tree
	settings   settings
	flags      []string
	containerd tree
	hasFiles   bool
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
	n := Node{Spec: value.MapOf(nil), spec: tree{}, containerd: tree{}, hasFiles: len(files) > 0}
	found, err := parts(unwrap(userData))
	if err != nil {
		return n, err
	}
	for i, part := range append(found, files...) {
		if err := n.add(part, i == 0); err != nil {
			return n, err
		}
	}
	var text []byte
	if n.settings, text, err = reencoded(n.spec); err != nil {
		return n, err
	}
	n.Spec = testkit.JSON(t, string(text))
	return n, nil
}

func (n *Node) add(part string, isFirst bool) error {
	spec, typed, err := decode([]byte(part))
	if err != nil {
		return err
	}
	var config tree
	if err := toml.Unmarshal([]byte(typed.Containerd.Config), &config); err != nil {
		return err
	}
	if !isFirst {
		dropEmptyLists(spec)
	}
	n.spec, n.containerd = merge(n.spec, spec), merge(n.containerd, config)
	n.flags = append(n.flags, typed.Kubelet.Flags...)
	return nil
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
