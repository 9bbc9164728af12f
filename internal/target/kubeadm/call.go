package kubeadm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

func isKubeadm(c shell.Call) bool {
	if c.Program() != "kubeadm" {
		return false
	}
	words := slices.DeleteFunc(c.Args(), func(a string) bool { return strings.HasPrefix(a, "-") || strings.Trim(a, "0123456789") == "" })
	return len(words) > 0 && slices.Contains([]string{"init", "join"}, words[0]) && !slices.Contains(words, "phase")
}

func configOf(c shell.Call) string { return c.Path(flagOf(c, "config")) }

func (b *builder) checkCalls() {
	existing, input := b.Timeline.Calls(isKubeadm)
	for _, c := range input {
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "The node must get one kubeadm call, and a script block may not make it. Give the script as existing_user_data, or use the kubeadm block.")
	}
	for i := 1; i < len(existing); i++ {
		b.checkLaterCall(existing[i], existing[0])
	}
	if b.Adds() {
		b.envelope.CheckTakesMore(existing)
	}
	if b.changesConfig() {
		b.checkConfigTakesMore()
	}
}

// checkLaterCall judges a kubeadm call that follows the first one in the existing data.
func (b *builder) checkLaterCall(c, first timeline.Call) {
	if !c.Conditional && c.Script.At != first.Script.At {
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "This is a second kubeadm call; the first is at %s. Keep one.", first.At())
		return
	}
	if configOf(c.Call) == configOf(first.Call) {
		return
	}
	switch {
	case len(b.Set.From(setting.Input, name)) > 0:
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "The kubeadm and cluster blocks can be merged into only one kubeadm config, and this call does not use the first call's. Render one document for each role.")
	case len(b.Set.From(setting.Input, kubelet.Fields)) > 0 && configOf(c.Call) != "":
		b.Problems.Add(problem.ExistingComputed, c.At(), "Only the first kubeadm call's config is read. A kubelet flag in this one's would beat the kubelet block.")
	}
}

// checkConfigTakesMore requires that new settings can be added to the existing data's config.
func (b *builder) checkConfigTakesMore() {
	role := b.Set.Get(name, "role")
	uploadsKey := b.role == roleInit && b.Config.Get(name, "certificate_key").IsKnown()
	switch {
	case role != nil && role.IsPending() && b.Set.Has(setting.Existing, role.Key):
		role.Report(b.Problems, problem.Conflict, "An override cannot change the role of the existing data's kubeadm config or call. Remove those from it.")
	case b.fixed != nil:
		for _, e := range b.pendingInConfig() {
			e.Report(b.Problems, problem.Conflict, "Only kubeadm's own config can carry this, and that is never rewritten here: %s %s. Set it there instead.", b.fixed.at, b.fixed.why)
		}
	case b.call != nil && uploadsKey && !slices.Contains(b.call.Args(), "--upload-certs"):
		b.Problems.Add(problem.Conflict, b.call.At(), "certificate_key has no effect unless this call has --upload-certs. Add that.")
	}
}

// kubeconfigs are the files that kubeadm's call writes for its clients.
var kubeconfigs = []string{"/etc/kubernetes/admin.conf", "/etc/kubernetes/super-admin.conf", "/etc/kubernetes/kubelet.conf"}

// usesCluster picks the commands that may take their kubeconfig from a variable.
func usesCluster(c shell.Call) bool { return c.Program() == "kubectl" || c.Program() == "helm" }

// checkEarlyClients reports a command that needs the cluster, and that runs before the provider's own kubeadm call.
func (b *builder) checkEarlyClients() {
	if b.startsItself() || b.ExistingIsUnknown() {
		return
	}
	isKubeconfig := func(word string) bool { return slices.Contains(kubeconfigs, strings.TrimPrefix(word, "--kubeconfig=")) }
	for _, c := range b.Timeline.Commands() {
		needsFile := (usesCluster(c.Call) || c.Program() == "cp") && slices.ContainsFunc(append(c.Args(), c.Env["KUBECONFIG"]), isKubeconfig)
		mayWaitOrSkip := c.Conditional || c.MayFail || c.Apart
		isCopyToIt := c.Program() == "cp" && isKubeconfig(c.Words[len(c.Words)-1].Text)
		if needsFile && !mayWaitOrSkip && !isCopyToIt && !c.Phase.MayBe(timeline.AfterKubelet) {
			b.Problems.Add(problem.Flaw{Error: problem.ScriptInvalid, Warning: problem.ScriptBlocks}, c.At(),
				`This runs before kubeadm has made the cluster's kubeconfig, so it fails. Move it to a script block with phase = "after_kubelet".`)
		}
	}
}

// checkVersionFlag holds --kubernetes-version to the node's version, as kubernetesVersion in a config is.
func (b *builder) checkVersionFlag(c timeline.Call) {
	m := versionFlag.FindStringSubmatch(flagOf(c.Call, "kubernetes-version"))
	if m == nil || c.Conditional {
		return
	}
	// kubeadm deploys its own minor version and the one before (util/config/common.go), and no kubelet may be newer than the API server.
	if minor, _ := strconv.Atoi(m[1]); minor != b.Kubelet.Version.Minor {
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "--kubernetes-version asks for a control plane of 1.%d, and kubernetes_version says that kubeadm and the kubelet are %s. Give both the same minor version.", minor, b.Kubelet.Version)
	}
}

// versionFlag finds the minor version in a number, or in a label such as stable-1.34.
var versionFlag = regexp.MustCompile(`^(?:v|stable-|latest-)?1\.(\d+)(?:\.|$)`)

func setUpAt(t *timeline.Timeline) *problem.Path {
	if calls, _ := t.Calls(isKubeadm); calls != nil {
		return calls[0].At()
	}
	return nil
}
