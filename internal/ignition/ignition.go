// Package ignition is the envelope of Flatcar and Fedora CoreOS. Paths in its comments are in coreos/ignition.
package ignition

import (
	"regexp"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
)

// Butane is the YAML from which Ignition's JSON is made.
var (
	butanePattern = regexp.MustCompile(`\A(?:\s|---|#.*)*(?:version:.*\s+)?variant: *["']?(?:fcos|flatcar|openshift|r4e|fiot)\b`)
	jsonPattern   = regexp.MustCompile(`\A\s*\{[\s\S]*"ignition"\s*:\s*\{`)
)

// Format tells such data on any target, broken data too.
var Format = &recognize.Format{
	Name:  "an Ignition or Butane config",
	Needs: ` with os = "flatcar" or "fedora_coreos"`,
	Is: func(text string) bool {
		text = strings.TrimPrefix(text, blob.BOM)
		return jsonPattern.MatchString(text) || butanePattern.MatchString(text)
	},
}

// Document is the existing data. Until Read is called there is none.
type Document struct {
	n  *node.Node
	at *problem.Path
	// text is the data without a byte order mark, and hasMark is true if it had one.
	text    string
	hasMark bool
	// config is the data with its inline children merged in.
	config types.Config
	// isPartlyRead is true if it may have more.
	isPartlyRead bool
	// decoded and entries count the bytes and the entries of all its children, which share the limits.
	decoded, entries int
	// mounts are the folders of its mount units and its lines of fstab.
	mounts []string
	// services are its units that run at boot, in their order.
	services []*service
}

// New starts the document of a node.
func New(n *node.Node) *Document { return &Document{n: n} }

// place is where the existing data has one of its files, links or folders.
func (d *Document) place(list, path string) *problem.Path {
	return d.at.Attr("storage").Attr(list).Key(path)
}

func (d *Document) placeOfUnit(name string) *problem.Path {
	return d.at.Attr("systemd").Attr("units").Key(name)
}

// valueOf is what an optional key has, or the zero.
func valueOf[T bool | int | string](optional *T) (v T) {
	if optional != nil {
		v = *optional
	}
	return v
}
