package kubeadm

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

func (b *builder) ReadExisting(text string, at *problem.Path) {
	b.envelope.Read(text, at)
	b.lastStep = b.Timeline.Step()
	work.ReadEarlierSteps(b.Node)
	b.calls, _ = b.Timeline.Calls(isKubeadm)
	if len(b.calls) > 0 {
		b.call = &b.calls[0]
	}
	if len(b.calls) > maxCalls {
		b.Problems.Add(problem.InputTooLarge, b.calls[maxCalls].At(), "There are more than %d kubeadm calls.", maxCalls)
	}
	b.findConfig()
	b.findUnseen()
	b.fixed = b.whyFixed()
	b.readRuntime()
	b.readRoleAndConfig(at)
	b.findRuntime() // whose drop-ins are read next
	linux.ReadTimeline(b.Node)
	b.readExistingPatches()
	for _, c := range b.Timeline.Changes(environmentFiles...) {
		b.flags[setting.Existing] = append(b.flags[setting.Existing], kubelet.Words(lastFlags(c), c.At, b.Problems)...)
	}
	unit.ReadKubeletFlags(b.Node, b.flags[setting.Existing])
	if b.otherConfig() != nil {
		unit.OnlyOnSomeNodes(b.Node)
	}
}

func (b *builder) Found() target.Found {
	return target.Found{IsOwn: b.call != nil || b.config != nil}
}

// findUnseen looks for a call that is fetched at boot, if the configuration says nothing from which to make one.
func (b *builder) findUnseen() {
	if b.call != nil || b.config != nil || b.Config.Get(name, "role").IsKnown() {
		return
	}
	b.unseen = b.Timeline.HiddenCall("kubeadm")
	if b.unseen != nil {
		b.Problems.Add(problem.ExistingComputed, b.unseen, "The data has no kubeadm call that can be read. If this does not make one, set role in the kubeadm block.")
	}
}

func (b *builder) readRoleAndConfig(at *problem.Path) {
	role, where := noRole, at
	switch {
	case b.config != nil:
		role, where = b.readConfig(), b.config.Origin()
	case b.call != nil && flagOf(b.call.Call, "config") != "":
		b.Problems.Add(problem.ExistingComputed, b.call.At(), "The user data does not hold the --config of this kubeadm call, so conflicts and mistakes in it cannot be found.")
	case b.call != nil:
		b.flagged = b.readCallFlags(*b.call, &problem.List{}).Set
	}
	if b.call != nil {
		switch args := b.call.Args(); {
		case slices.Contains(args, "init"):
			role = roleInit
		case slices.Contains(args, "--control-plane"):
			role = roleControlPlane
		case !b.readable() && flagOf(b.call.Call, "config") == "":
			role = roleWorker
		}
		where = b.call.At()
	}
	if role != noRole {
		b.Existing(value.Cursor{Value: value.Str(role), Path: where}, problem.At(name, "role"), setting.Plain, name, "role")
	}
}

func (b *builder) findConfig() {
	file := ""
	for _, w := range b.Timeline.Writes {
		if isConfig(w.Content) {
			file = w.Path
		}
	}
	if b.call != nil {
		file = configOf(b.call.Call)
	}
	b.config = b.Timeline.ContentAfter(file, func(step int) bool { return b.call == nil || step < b.call.Step || step > b.lastStep })
}

// parseWithRepeats reads a config's documents, and takes a key that is given twice.
func parseWithRepeats(text string) ([]value.Value, *problem.Syntax) {
	return yaml.Options{Repeated: func(string, int) {}}.ParseAll(text, 1)
}

// isConfig reports whether a file has a document of kubeadm's. One that names its group and does not parse counts, so that the fault is reported.
func isConfig(text string) bool {
	if !strings.Contains(text, group) || strings.HasPrefix(text, "#!") {
		return false
	}
	docs, fault := parseWithRepeats(text)
	return fault != nil || slices.ContainsFunc(docs, func(doc value.Value) bool { return strings.HasPrefix(doc.Get("apiVersion").Text, group) })
}

// doubtKubeletFields marks the kubelet's fields that the config had before a command changed it, so that no rule takes them as unset.
func (b *builder) doubtKubeletFields() {
	for _, w := range b.Timeline.Writes {
		if w.Path != b.config.Path || b.config.Content != shell.Computed {
			continue
		}
		docs, _ := yaml.ParseAll(w.Content, 1)
		for _, doc := range docs {
			if doc.Get("kind").Text == kubelet.Kind {
				for _, field := range doc.Keys() {
					b.Set.AddUnreadable(kubelet.Fields, field)
				}
			}
		}
	}
}

// readable reports whether the node's kubeadm config is known, or is the provider's to write.
func (b *builder) readable() bool {
	if b.config == nil {
		return !b.startsItself()
	}
	return !shell.IsComputed(b.config.Content) && !b.Timeline.HasOptionalLines
}

// startsItself reports whether the existing data runs kubeadm.
func (b *builder) startsItself() bool { return b.call != nil || b.unseen != nil }

// readConfig adds the existing config, and returns the role that it is for.
func (b *builder) readConfig() (role string) {
	at, line := b.config.Lines()
	docs, err := b.LastKeyWins(at).ParseAll(b.config.Content, line)
	switch {
	case !b.readable():
		b.Problems.Add(problem.ExistingComputed, b.config.Origin(), "Some or all of kubeadm's config is worked out at boot, so conflicts and mistakes there cannot be found.")
		b.Set.AddUnreadable(name)
		b.doubtKubeletFields()
	case err != nil:
		b.Problems.AddSyntax(at, err)
		b.Set.AddUnreadable()
	}
	for _, doc := range docs {
		doc = timeline.Literal(doc, "kubeletExtraArgs")
		c := value.Cursor{Value: doc, Path: at}
		if version, ok := strings.CutPrefix(doc.Get("apiVersion").Text, group); ok {
			b.api = API(version)
			if b.api.isRefusedBy(b.Kubelet.Version) {
				b.Problems.Add(problem.KeyVersion, c.Attr("apiVersion").At(), "The kubeadm of %s does not take %s. Use %s.", b.Kubelet.Version, b.api, APIFor(b.Kubelet.Version))
			}
		}
		switch kind := doc.Get("kind").Text; {
		case kind == joinKind && doc.Get("controlPlane").MayBeSet():
			role = roleControlPlane
		case kind == joinKind:
			role = roleWorker
		case role == noRole && (kind == initKind || kind == clusterKind):
			role = roleInit
		}
		if c.Is(value.Map, b.Problems) {
			b.readDocument(c, setting.Existing, false)
		}
	}
	return role
}

// maxCalls bounds the edits of the existing data, one for each call.
const maxCalls = 16
