package kubeadm

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const kubeletTarget = "kubeletconfiguration"

// KubeletPatch is the file that carries kubelet settings of one node. A KubeletConfiguration in the
// config would reach every node on init, and none on a join.
const KubeletPatch = kubeletTarget + "+merge.json"

var (
	// patchName is from util/patches/patches.go.
	patchName = regexp.MustCompile(`^(etcd|kube-apiserver|kube-controller-manager|kube-scheduler|kubeletconfiguration|corednsdeployment)[\w-]*(?:\+(strategic|merge|json))?\.(?:json|yaml)$`)
	portPath  = regexp.MustCompile(`Probe/httpGet/port$|/ports/\d+/containerPort$`)
)

// patch is a file in the patches folder.
type patch struct {
	target string
	isJSON bool
	docs   []value.Cursor
}

func (b *builder) parsePatch(file, text string, at *problem.Path, line int) (p patch, ok bool) {
	m := patchName.FindStringSubmatch(file)
	if m == nil {
		b.Problems.Add(problem.ValueUnusable, at.Line(line), "kubeadm would ignore %q. A patch is named by its target (etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubeletconfiguration or corednsdeployment), any suffix, perhaps +strategic, +merge or +json, and .json or .yaml.", problem.Clip(file))
		return p, false
	}
	docs, err := yaml.ParseAll(text, line)
	if err != nil {
		b.Problems.AddSyntax(at, err)
	}
	p = patch{target: m[1], isJSON: m[2] == "json"}
	kind := value.Map
	if p.isJSON {
		kind = value.List
	}
	for _, doc := range docs {
		c := value.Cursor{Value: doc, Path: at}
		if c.Is(kind, b.Problems) {
			p.docs = append(p.docs, c)
		}
		for op := range c.Each() {
			b.Require(op, "op", "path")
			op.Attr("op").OneOf(problem.ValueInvalid, b.Problems, "add", "remove", "replace", "move", "copy", "test")
		}
	}
	return p, true
}

// kubeletDocuments gives a patch of the kubelet's config as the documents that it amounts to.
func (b *builder) kubeletDocuments(p patch) []value.Cursor {
	if !p.isJSON {
		return p.docs
	}
	var docs []value.Cursor
	for _, list := range p.docs {
		for op := range list.Each() {
			if verb := op.Get("op").Text; verb != "add" && verb != "replace" {
				b.Problems.Add(problem.Unsupported, op.At(), "Only add and replace can be checked in a patch of the kubelet's config. Use the kubelet block.")
			}
			var doc value.Value
			doc.Put(op.Get("value"), strings.Split(strings.TrimPrefix(op.Get("path").Text, "/"), "/")...)
			docs = append(docs, op.With(doc))
		}
	}
	return docs
}

func (b *builder) readExistingPatches() {
	if b.given(key(initKind, "patches.directory")) == nil && b.given(key(joinKind, "patches.directory")) == nil {
		return
	}
	written := slices.DeleteFunc(slices.Clone(b.Timeline.Writes), func(w timeline.Write) bool { return path.Dir(w.Path) != b.patchesDir() || shell.IsComputed(w.Content) })
	slices.SortStableFunc(written, func(x, y timeline.Write) int { return strings.Compare(x.Path, y.Path) })
	for _, w := range written {
		at, line := w.Lines()
		p, _ := b.parsePatch(path.Base(w.Path), w.Content, at, line)
		isOwn := strings.HasSuffix(w.Path, portPatchEnd) || strings.Contains(path.Base(w.Path), impliedPatch)
		if p.target != kubeletTarget && !isOwn {
			b.podPatches = append(b.podPatches, p)
		} else if p.target == kubeletTarget {
			for _, doc := range b.kubeletDocuments(p) {
				b.Kubelet.ReadExisting(doc, b.sharedKubelet.Get("evictionHard").IsNull())
			}
		}
	}
}

func (b *builder) readPatches(c value.Cursor) {
	if c.HasUnknown() {
		b.Kubelet.AddUnknown()
		b.Set.AddUnknown(node.Files)
	}
	if c.IsKnown() && c.Kind != value.Map {
		b.Problems.Add(problem.ValueUnusable, c.At(), "This must be a map from file names to patches.")
	}
	for file, item := range c.Pairs() {
		if item.HasUnknown() {
			continue
		}
		text := blob.Clean(item.Text)
		if item.Kind != value.String {
			text = item.JSON() + "\n"
		}
		p, ok := b.parsePatch(file, text, item.Path, 1)
		if !ok {
			continue
		}
		switch {
		case p.target == kubeletTarget: // it joins the node's other kubelet settings
			for _, doc := range b.kubeletDocuments(p) {
				b.Kubelet.ReadDocument(kubelet.Document{Cursor: doc, FromText: item.Kind == value.String})
			}
		case b.lacksPod(p.target):
			b.Problems.Add(problem.KubeadmRole, item.At(), "kubeadm does not make %s on this node, so the patch would do nothing.", p.target)
		case p.target == "corednsdeployment" && APIFor(b.Kubelet.Version) == v1beta3:
			b.Problems.Add(problem.KeyVersion, item.At(), "kubeadm patches CoreDNS from Kubernetes 1.31.")
		default:
			b.podPatches = append(b.podPatches, p)
			b.addFile(b.patchesDir(), file, value.Str(text), hostos.Private, item)
		}
	}
}

// impliedPatch follows the target in the name of a patch of implyPatch.
const impliedPatch = "-nodeconfig-"

// implyPatch adds a patch that an input needs. It takes the place of an earlier rendering's.
func (b *builder) implyPatch(file string, patch value.Value, from value.Cursor) {
	dir := b.patchesDir()
	if dir == "" || patch.HasUnknown() {
		b.Set.AddUnknown(node.Files)
		return
	}
	e := node.FileEntry(path.Join(dir, file), value.Str(patch.JSON()+"\n"), hostos.Private, from)
	if earlier := b.Set.Given(e.Key...); earlier.IsKnown() && !value.Equal(earlier, e.Value) {
		b.Set.Forget(setting.Existing, e.Key)
	}
	e.Rank = setting.Baseline
	b.Set.Add(e)
}

// lacksPod reports whether it is certain that kubeadm does not make a patch's target on this node.
func (b *builder) lacksPod(target string) bool {
	switch {
	case b.role == roleWorker:
		return true
	case target == "corednsdeployment":
		return b.role == roleControlPlane
	}
	return target == "etcd" && b.externalEtcd().IsTrue()
}

// checkPatches looks for ports and flags that the patches set a second time.
func (b *builder) checkPatches() {
	if dir := b.patchesDir(); dir != "" {
		for _, c := range timeline.From(b.Timeline.Changes(dir+"/"), timeline.FileBlock, timeline.ScriptBlock) {
			b.Problems.Add(problem.KubeadmRole, c.At, "kubeadm applies the files in %s, or ignores them, unchecked. Give %s in kubeadm.patches.", dir, path.Base(c.Path))
		}
	}
	for _, p := range b.podPatches {
		for _, doc := range p.docs {
			for op := range doc.Each() {
				if where := op.Get("path").Text; strings.HasPrefix(where, "/spec/containers/0/") {
					b.checkPatched(p.target, where, op.Attr("value"))
				}
			}
			for container := range doc.Attr("spec", "containers").Each() {
				if container.Get("name").Text == p.target { // any other is a sidecar, with ports of its own
					b.checkPatched(p.target, "", container)
				}
			}
		}
	}
}

func (b *builder) checkPatched(pod, where string, c value.Cursor) {
	for field, child := range c.Attrs() {
		b.checkPatched(pod, where+"/"+field, child)
	}
	for i, item := range c.Numbered() {
		b.checkPatched(pod, fmt.Sprintf("%s/%d", where, i), item)
	}
	flag, text, _ := strings.Cut(strings.TrimPrefix(c.Text, "--"), "=")
	isFlag := strings.HasPrefix(c.Text, "--")
	for _, component := range components {
		if component.pod != pod {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(services[:]), func(s service) bool { return s.component != component.path })
		isOwnPort := slices.ContainsFunc(own, func(s service) bool { return b.port(s).IsUnknown() || b.port(s).Text == c.Text })
		holder := slices.IndexFunc(own, func(s service) bool { return slices.Contains(s.flags, flag) })
		switch other := b.Set.Get(append(key(clusterKind, component.path+".extraArgs"), flag)...); {
		case c.Kind == value.Number && portPath.MatchString(where) && !isOwnPort:
			b.Problems.Add(problem.PortExtraArg, c.At(), "This points a probe of %s at port %s, where it does not listen. Set ports.%s, which moves the listener and its probes together.", pod, c.Text, own[len(own)-1].input)
		case c.Kind == value.List && path.Base(where) == "command":
			b.checkCommand(c, component.path, own)
		case isFlag && holder >= 0:
			b.Problems.Add(problem.PortExtraArg, c.At(), "--%s moves only the listener, and leaves its probes and clients behind. Set ports.%s instead.", flag, own[holder].input)
		case isFlag && other != nil && other.Value.Kind == value.String && other.Value.Text != text:
			b.Problems.Add(problem.Conflict, c.At(), "This patch gives --%s another value than %s does. Remove one of them.", flag, other.At)
		}
	}
}

// checkCommand judges a patch that gives a pod's whole command, in place of the one that kubeadm made.
func (b *builder) checkCommand(c value.Cursor, component string, own []service) {
	var lost []*problem.Path
	for _, s := range own {
		if b.isMoved(s) {
			lost = append(lost, b.port(s).at)
		}
	}
	for _, e := range b.Set.Under(key(clusterKind, component+".extraArgs")...) {
		lost = append(lost, e.At)
	}
	if lost != nil && !b.Set.WaitsForApply(key(clusterKind, component)...) {
		b.Problems.Add(problem.Overwritten, c.At(), "This replaces every flag of the pod, and so undoes %s. Give flags as extra arguments.", lost[0])
	}
}

// kubeletPatchPath sorts after the existing data's patches of the kubelet's config.
func (b *builder) kubeletPatchPath() string {
	count := 0
	for _, e := range b.Set.From(setting.Existing, node.Files) {
		if strings.HasPrefix(e.Leaf(), path.Join(b.patchesDir(), kubeletTarget)) {
			count++
		}
	}
	if count == 0 {
		return path.Join(b.patchesDir(), KubeletPatch)
	}
	return path.Join(b.patchesDir(), fmt.Sprintf("%szz%03d+merge.json", kubeletTarget, count))
}
