package testkit

import (
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// StockImage is Kubernetes' own packages on any Linux.
func StockImage() hostos.Image {
	return hostos.Image{OS: hostos.AnyLinux(), Layout: hostos.UpstreamPackages()}
}

// NewNode starts a node with no target, for the tests of one subject. Nothing has been read yet.
func NewNode(t testing.TB, image hostos.Image, layers ...string) *node.Node {
	t.Helper()
	config := Config(t, userdata.Schema(), append([]string{"kubernetes_version: 1.34.3"}, layers...)...)
	n := node.New(value.Cursor{Value: config}, image, &problem.List{})
	n.Formats = &recognize.Catalog{}
	return n
}

// ExistingAt is the place of the existing data.
var ExistingAt = problem.At("existing_user_data")

// ReadNode returns a stock Linux node whose existing data is a shell script, with its inputs read and merged.
func ReadNode(t testing.TB, script string, layers ...string) *node.Node {
	t.Helper()
	n := NewNode(t, StockImage(), layers...)
	if script != "" {
		n.HasExisting = true
		n.Timeline.RunShell(timeline.Script{At: ExistingAt, Text: script, Line: 1})
		linux.ReadTimeline(n)
	}
	n.ReadCluster()
	n.ReadKubelet()
	linux.ReadInputs(n)
	proxy.Read(n, proxy.Direct{})
	hostfile.AddCommandWrites(n)
	n.Set.Resolve(setting.Policy{Overrides: n.Config.Attr("overrides")})
	return n
}

// ExpectOn is Expect for the problems of a node.
func ExpectOn(t testing.TB, n *node.Node, wanted ...string) {
	t.Helper()
	Expect(t, pipeline.Result{Problems: n.Problems.All()}, wanted...)
}

// Equal fails unless two values print the same.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
