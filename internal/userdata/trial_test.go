package userdata_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/atboot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// trialTarget is a distribution with one unit for the kubelet and the runtime, which reads no variable of flags and
// no hosts.toml. It is written as CONTRIBUTING.md says, and nothing outside this file knows of it.
func trialTarget() target.Target {
	return target.Target{
		Block:    schema.Block{Name: "trial", Attrs: []schema.Attr{schema.Text("token", "sample", "The token.").Secret()}},
		Title:    "Trial",
		Formats:  append(slices.Clone(cloudinit.Formats), &recognize.Format{Name: "a trial config", Is: func(text string) bool { return strings.HasPrefix(text, "trial:") }}),
		Subjects: map[string]*target.Subject{"": target.Joining},
		Advice:   target.Advice{target.InstanceDisks: "Trial finds its disks itself."},
		AtBoot:   []atboot.Input{{Name: "token", Rule: atboot.Rule{What: "a token", Takes: `.`}}},
		Support:  map[node.Mode]target.Support{node.Self: target.Linux.With(target.Honoured, "trial")},
		OS:       hostos.AnyLinux(),
		Layout:   hostos.Layout{Runtime: "trial", Kubelet: "trial", Proxied: []string{"trial"}},
		New: func(n *node.Node) target.Builder {
			return &trialBuilder{n: n, envelope: cloudinit.New(n, cloudinit.Platform{}), runtime: &containerd.Settings{Node: n}}
		},
	}
}

const trialToken = "/etc/trial/token.yaml"

var trialRunner = work.NewRunner(work.Program{
	Name:       "trial",
	Functions:  "enable_services() { systemctl enable trial; }\nrun_trial() { step \"starting\" systemctl start trial; }\n",
	JoinedFile: "/var/lib/trial/joined",
})

type trialBuilder struct {
	target.RendersAll
	n        *node.Node
	envelope target.Envelope
	runtime  *containerd.Settings
}

func (b *trialBuilder) ReadExisting(text string, at *problem.Path) {
	b.envelope.Read(text, at)
	work.ReadEarlierSteps(b.n)
	linux.ReadTimeline(b.n)
}

func (b *trialBuilder) ReadInputs() {
	linux.ReadInputs(b.n)
	b.runtime.ReadBlock(b.n.Image.RuntimeConfig)
	if token := b.n.Config.Attr("trial", "token"); token.IsKnown() {
		b.n.Set.Add(node.FileEntry(trialToken, value.Str("token: "+token.Text+"\n"), hostos.Private, token))
	}
	proxy.Read(b.n, proxy.Direct{})
}

func (b *trialBuilder) Found() target.Found { return target.Found{} }

type trialLowered struct {
	*trialBuilder
	kubelet *kubelet.Lowered
	work    *work.Work
	plan    *work.Plan
}

func (b *trialBuilder) Lower() target.Lowered {
	l := &trialLowered{trialBuilder: b, kubelet: b.n.Kubelet.Lower(kubelet.Profile{NoConfig: true}), work: work.CollectForRunner(b.n, nil)}
	l.work.AppendKubeletFlags(l.kubelet.CommandLine())
	l.work.AddAtBoot("")
	files, edit := b.runtime.Edit()
	l.work.ConfigureRuntime(edit, false)
	l.work.Files = append(l.work.Files, files...)
	l.plan = l.work.Plan(trialRunner, work.Start{Verb: "start"})
	return l
}

func (l *trialLowered) Check() {
	linux.Check(l.n, l.kubelet, linux.Peers{})
	l.work.Check("")
	l.envelope.CheckPlan(l.plan)
}

func (l *trialLowered) Render() target.Document { return l.envelope.Wrap(l.plan) }

func (l *trialLowered) KubeletOnNode() *kubelet.Lowered { return l.kubelet }

func buildWithTrial(t *testing.T, layers ...string) pipeline.Result {
	t.Helper()
	withTrial := userdata.WithTarget(trialTarget())
	return withTrial.Build(testkit.Config(t, withTrial.Schema(), append([]string{"{target: trial, kubernetes_version: 1.34.3}"}, layers...)...))
}

func TestOneUnitForKubeletAndRuntimeGetsOneDropIn(t *testing.T) {
	result := buildWithTrial(t, "proxy: {https: 'http://proxy.test:3128'}", "runtime: {rlimit: [{name: memlock, soft: -1, hard: -1}]}")
	testkit.Expect(t, result)
	rendered := result.Outputs["rendered"].Text
	if count := strings.Count(rendered, "path: /etc/systemd/system/trial.service.d/zz-nodeconfig.conf"); count != 1 {
		t.Errorf("the drop-in is written %d times:\n%s", count, rendered)
	}
	testkit.Contains(t, rendered, "HTTPS_PROXY=http://proxy.test:3128", "LimitMEMLOCK=infinity:infinity", "systemctl restart trial", "nodeconfig/bootstrap.sh")
}

func TestWhatALayoutLacksIsRefused(t *testing.T) {
	for layer, want := range map[string]string{
		"labels: {a: b}":                                                        `unsupported labels["a"]`,
		"taint: [{key: a, effect: NoSchedule}]":                                 "unsupported taint[0]",
		"runtime: {max_concurrent_downloads: 5}":                                "unsupported runtime.max_concurrent_downloads",
		"runtime: {registry_mirror: [{registry: a.test, endpoints: [b.test]}]}": "unsupported runtime.registry_mirror[0]",
	} {
		t.Run(layer, func(t *testing.T) { testkit.Expect(t, buildWithTrial(t, layer), want) })
	}
}

func TestATargetDeclaresItsOwnAtBootInputs(t *testing.T) {
	result := buildWithTrial(t, "at_boot: {trial.token: cat /run/token}")
	testkit.Expect(t, result)
	testkit.Contains(t, result.Outputs["rendered"].Text, "token: "+value.Placeholder("trial.token").Text, "cat /run/token", "sed -i -f - "+trialToken)
}

func TestATargetDeclaresItsOwnAdviceAndFormats(t *testing.T) {
	message := func(layers ...string) string { return fmt.Sprint(buildWithTrial(t, layers...).Problems) }
	testkit.Contains(t, message("al2: {local_disks: raid0}"), "Trial finds its disks itself.")
	testkit.Contains(t, message("kubeadm: {role: worker}"), "joins by the cluster block and its target's own block")
	testkit.Contains(t, message(base["al2023"], "trial: {token: a}"), "its IAM role")
	testkit.Contains(t, message(base["al2023"], "existing_user_data: 'trial: {}'"), "a trial config, which is for Trial")
	testkit.Contains(t, message(base["windows"], "existing_user_data: '#!/bin/sh'"), "which is for AL2023, AL2, kubeadm, k3s, RKE2 or Trial")
}
