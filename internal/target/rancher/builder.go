package rancher

import (
	"path"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/envelope"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

type builder struct {
	*node.Node
	*product
	envelope target.Envelope
	runtime  *containerd.Settings
	release  release
	// role is empty if nothing settles it. The command may be settled even then.
	role, command string
	// calls are those of the existing data that install or start the node, and blockCalls those of the script blocks.
	calls, blockCalls []call
	// unseen is where the existing data may make such a call that does not show, if it has no other.
	unseen *problem.Path
	// earlier has the variables that an earlier rendering gives the runner.
	earlier map[string]string
	// configFile is config.yaml, and dataDir the program's own folder.
	configFile, dataDir string
	// held has the values that the variables, the files and the command line give each key, before the provider adds its own.
	held map[string][]item
	// isPartlyRead is true if any of those may set more than shows.
	isPartlyRead bool
	// onCommandLine has the values on any of the command lines that the node may get. They come after every file's.
	onCommandLine map[string][]item
	// typedItems has those of extra_config for the keys that are the kubelet's.
	typedItems map[string][]item
	kubeletFiles
	registries registriesFile
	// template is the user's own template of containerd's config, or nil.
	template *userTemplate
}

func (p *product) newBuilder(n *node.Node) target.Builder {
	b := &builder{
		Node: n, product: p, envelope: envelope.For(n), dataDir: p.usualDataDir(),
		held: map[string][]item{}, onCommandLine: map[string][]item{}, typedItems: map[string][]item{},
	}
	b.release = b.readRelease()
	b.role = b.ownBlock().Get("role").Text
	if b.role != "" {
		b.command = commandOf(b.role)
		n.Image.Layout = p.layout(p.units[b.command], b.dataDir)
	}
	if p == rke2 {
		n.Kubelet.TakenFlags = logFlags
	}
	return b
}

func commandOf(role string) string {
	if role == roleWorker {
		return agent
	}
	return server
}

// ownBlock is the target's own.
func (b *builder) ownBlock() value.Cursor { return b.Config.Attr(b.name) }

// key is that of a key of config.yaml in the merge, or of one of its items.
func (b *builder) key(names ...string) setting.Key {
	return append(setting.Key{b.name, "config"}, names...)
}

// given is a key's value so far. It is unknown if only apply or the node will show it.
func (b *builder) given(names ...string) value.Value { return b.Set.Given(b.key(names...)...) }

// value is given, once the sources have been merged.
func (b *builder) value(names ...string) value.Value { return b.Set.Value(b.key(names...)...) }

func (b *builder) entry(names ...string) *setting.Entry { return b.Set.Get(b.key(names...)...) }

// imply adds what an input needs in order to work, unless a source says otherwise.
func (b *builder) imply(by *problem.Path, v value.Value, names ...string) {
	if key := b.key(names...); !b.Set.Has(setting.Baseline, key) {
		b.Set.Add(setting.Entry{Key: key, Value: v, At: by, Name: b.inputFor(names...), Rank: setting.Baseline, Show: setting.Plain})
	}
}

// startsItself reports whether the existing data starts the node, and not through an earlier rendering's runner.
func (b *builder) startsItself() bool {
	return slices.ContainsFunc(b.calls, func(c call) bool { return c.starts }) || (b.unseen != nil && b.command == noCommand)
}

// isStarted reports whether the node would start with nothing added.
func (b *builder) isStarted() bool { return b.startsItself() || work.HasRunner(b.Node) }

// lastIn is a path for a new file that sorts after every other in its folder, so that the node reads it last.
func (b *builder) lastIn(dir, usual string) string {
	file := b.FreePath(dir + "/" + usual)
	for _, c := range b.Timeline.Changes(dir + "/") {
		if c.Path >= file {
			file = c.Path + "-nodeconfig" + path.Ext(usual)
		}
	}
	return file
}
