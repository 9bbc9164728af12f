//go:build linux

package kubeadm_test

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"

	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed pools.yaml
var poolsText string

const (
	initKind    = "InitConfiguration"
	joinKind    = "JoinConfiguration"
	clusterKind = "ClusterConfiguration"
	token       = "abcdef.0123456789abcdef"
)

// sample is one generated configuration, and what it asks of kubeadm.
type sample struct {
	role    string
	version kubelet.Version
	config  value.Value
	// asked has each kind's values, and inputs those of the rows that have no place in the config.
	asked, inputs value.Value
	hasCerts      bool
	// flags is the command line of a call that has no config. It is nil in any other sample.
	flags []string
}

func (s *sample) verb() string {
	if s.role == "init" {
		return "init"
	}
	return "join"
}

func (s *sample) kind() string {
	return map[string]string{"init": initKind, "join": joinKind}[s.verb()]
}

type generator struct {
	conformance.Dice
	*sample
	// extra and existing have each kind's values in extra_config and in the existing data.
	extra, existing value.Value
}

// bases are the inputs that each role needs, on a host with no route out.
var bases = map[string]string{
	"init":          "{kubeadm: {role: init, advertise_address: 192.0.2.10}}",
	"worker":        "{kubeadm: {role: worker, token: " + token + ", token_ttl: '0', unsafe_skip_ca_verification: true}}",
	"control_plane": "{kubeadm: {role: control_plane, token: " + token + ", token_ttl: '0', unsafe_skip_ca_verification: true, advertise_address: 192.0.2.10, certificate_key: '" + strings.Repeat("1", 64) + "'}}",
}

func loadPools(t *testing.T) []value.Value {
	t.Helper()
	ca := testkit.FixedCA(t)
	return testkit.YAML(t, poolsText).MapStrings(strings.NewReplacer("CA_PEM", ca.Cert, "CA_KEY", ca.Key).Replace).Items
}

// generate makes the sample with this number, which is the same on every run.
func generate(t *testing.T, pools []value.Value, number uint64) *sample {
	t.Helper()
	g := &generator{Dice: conformance.NewDice(number), sample: &sample{version: kubelet.Version{Minor: oracle.All[number%uint64(len(oracle.All))], Patch: "0"}}}
	g.role = conformance.Pick(g.Dice, []string{"init", "init", "init", "init", "worker", "control_plane"})
	g.config = testkit.YAML(t, fmt.Sprintf("{target: kubeadm, kubernetes_version: %s}", g.version.Tag()))
	rows := slices.DeleteFunc(slices.Clone(pools), func(row value.Value) bool { return !g.fitsRole(row) })
	if g.Chance(15) {
		g.addCall(slices.DeleteFunc(rows, func(row value.Value) bool { return row.Get("flag").IsNull() }))
	} else {
		g.config = testkit.Merge(g.config, testkit.YAML(t, bases[g.role]))
		g.addSettings(rows)
	}
	g.config = testkit.Typed(t, userdata.Schema().Type(), g.config)
	return g.sample
}

func (g *generator) pathOf(row value.Value) []string {
	return strings.Split(strings.Replace(row.Get("path").Text, "Node/", g.kind()+"/", 1), "/")
}

func (g *generator) fitsRole(row value.Value) bool {
	if row.Get("path").IsNull() {
		return row.Get("role").Or(value.Str(g.role)).Text == g.role
	}
	return (g.pathOf(row)[0] == joinKind) == (g.role != "init")
}

// take yields a few rows, in most samples with others of their theme, and a value for each.
func (g *generator) take(rows []value.Value, yield func(row, v value.Value)) {
	picked, theme := g.Perm(len(rows))[:1+g.IntN(3)], conformance.Pick(g.Dice, rows).Get("theme")
	for i, row := range rows {
		isRelated := theme.IsKnown() && row.Get("theme").Text == theme.Text && g.Chance(50)
		if !isRelated && !slices.Contains(picked, i) {
			continue
		}
		if v := g.From(row.Get("values"), 15); v.IsKnown() {
			g.hasCerts = g.hasCerts || row.Get("certs").IsTrue()
			yield(row, v)
		}
	}
}

func (g *generator) addSettings(rows []value.Value) {
	hasExisting := g.Chance(30)
	g.take(rows, func(row, v value.Value) {
		input, path := strings.Split(row.Get("input").Text, "/"), g.pathOf(row)
		switch {
		case row.Get("path").IsNull():
			g.config.Put(v, input...)
			g.inputs.Put(v, input...)
			return
		case row.Get("input").IsKnown() && g.Chance(55):
			g.config.Put(v, input...)
			if row.Get("input").Text == "cluster/endpoint" { // it takes more spellings than kubeadm
				v.Text, _, _ = node.SplitEndpoint(v.Text)
			}
		case hasExisting && g.Chance(60):
			g.existing.Put(v, path...)
		default:
			g.extra.Put(v, path...)
		}
		g.asked.Put(v.Clone(), path...)
	})
	switch discovery := g.asked.Get(joinKind, "discovery"); {
	case discovery.Get("file").IsKnown() && g.Chance(70):
		delete(g.config.Get("kubeadm").Fields, "token")
		delete(g.config.Get("kubeadm").Fields, "unsafe_skip_ca_verification")
	case g.role != "init" && discovery.Get("bootstrapToken").IsNull():
		g.config.Put(value.Str("cp.test"), "cluster", "endpoint")
	}
	if docs := g.documents(g.extra); g.Chance(50) && docs != nil {
		g.config.Put(value.Str(kubeadm.Join(docs...)), "kubeadm", "extra_config")
	} else if docs != nil {
		g.config.Put(value.ListOf(docs...), "kubeadm", "extra_config")
	}
	if g.existing.IsKnown() {
		g.addExisting()
	}
}

func (s *sample) documents(byKind value.Value) (docs []value.Value) {
	for _, kind := range byKind.Keys() {
		docs = append(docs, kubeadm.APIFor(s.version).Document(kind, byKind.Get(kind)))
	}
	return docs
}

func (g *generator) addExisting() {
	g.existing.Put(g.existing.Get(g.kind()).Or(value.MapOf(nil)), g.kind())
	switch g.role {
	case "init":
		g.existing.Put(value.Str(g.version.Tag()), clusterKind, "kubernetesVersion")
	case "control_plane":
		g.existing.Put(value.MapOf(nil), joinKind, "controlPlane")
	}
	file := value.StringMap(map[string]string{"path": "/etc/kubeadm.yaml", "content": kubeadm.Join(g.documents(g.existing)...)})
	g.config.Put(value.Str("#cloud-config\n"+yaml.Write(value.MapOf(value.Fields{"write_files": value.ListOf(file)}))), "existing_user_data")
}

// addCall makes existing data whose kubeadm call has only flags.
func (g *generator) addCall(rows []value.Value) {
	g.flags = []string{"--apiserver-advertise-address=192.0.2.10", "--kubernetes-version=" + g.version.Tag()}
	if g.role != "init" {
		g.role, g.flags = "worker", []string{"cp.test:6443", "--token=" + token, "--discovery-token-unsafe-skip-ca-verification"}
	}
	g.take(rows, func(row, v value.Value) {
		items := v.Texts()
		for _, key := range v.Keys() {
			items = append(items, key+"="+v.Get(key).Text)
		}
		g.flags = append(g.flags, "--"+row.Get("flag").Text+"="+v.Text+strings.Join(items, ","))
	})
	script := "#!/bin/bash\nkubeadm " + g.verb()
	for _, flag := range g.flags {
		script += " " + shell.Quote(flag)
	}
	g.config.Put(value.Str(script+"\n"), "existing_user_data")
}
