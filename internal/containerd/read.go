package containerd

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// ReadTOML reads a piece of config in any schema version, which the provider or nodeadm will place in a whole one.
func (s *Settings) ReadTOML(text string, at *problem.Path, firstLine int, rank setting.Rank) {
	if root, ok := s.parse(toml.Parse, text, at, firstLine); ok {
		s.readTree(root, rank, false)
	}
}

// ReadKey adds one text that a source gives the config in another program's terms.
func (s *Settings) ReadKey(slashed string, c value.Cursor, rank setting.Rank) {
	s.Set.Add(setting.Entry{Key: KeyOf(slashed), Value: c.Value, At: c.At(), Name: inputFor(KeyOf(slashed)), Rank: rank, Show: setting.Plain})
}

func (s *Settings) parse(parser func(string, int) (value.Value, *problem.Syntax), text string, at *problem.Path, firstLine int) (root value.Cursor, ok bool) {
	doc, err := parser(text, firstLine)
	if err != nil {
		s.Problems.AddSyntax(at, err)
		s.Set.AddUnreadable(Domain)
	}
	return value.Cursor{Value: doc, Path: at}, err == nil
}

// readTree adds a config's keys. dormant says that containerd would ignore the CRI plugin's.
func (s *Settings) readTree(root value.Cursor, rank setting.Rank, dormant bool) {
	for id, plugin := range root.Attr("plugins").Pairs() {
		s.checkPlugin(id, plugin)
	}
	config, _ := shapes()
	shape.Walker{Problems: s.Problems, Unknown: "containerd would ignore it", Leaf: func(keys []string, known *shape.Shape, c value.Cursor) {
		if slices.Equal(keys, []string{"version"}) {
			s.readVersion(c, rank)
		} else if e, counts := s.entry(keys, known, c, rank); counts {
			e.Dormant = dormant && e.Key[1] == "cri"
			s.Set.Add(e)
		}
	}}.Walk(config, root)
}

// The config versions that any containerd reads (version/version.go).
const oldestSchema, newestSchema = 2, 4

func (s *Settings) readVersion(c value.Cursor, rank setting.Rank) {
	version, _ := c.Between(problem.ValueInvalid, s.Problems, oldestSchema, newestSchema)
	if rank != setting.Existing { // an input's is not rendered
		return
	}
	s.sawSchema(version > 2, c.At())
	s.declaresV3 = version > 2
	if newest := s.Host.NewestSchema; newest != 0 && version > newest {
		s.Problems.Add(problem.KeyVersion, c.At(), "This image's containerd exits on a config version above %d. Write that.", newest)
	}
}

func pluginIDs(yield func(string) bool) {
	for _, name := range append([]string{"grpc.v1.cri", "cri.v1.images", "cri.v1.runtime"}, otherPlugins...) {
		if !yield("io.containerd." + name) {
			return
		}
	}
}

func (s *Settings) checkPlugin(id string, c value.Cursor) {
	short, qualified := strings.CutPrefix(id, "io.containerd.")
	if slices.Contains(otherPlugins, short) || slices.Contains([]string{grpcPlugin, imagesPlugin, runtimePlugin}, id) {
		return
	}
	if !qualified {
		s.Problems.Add(problem.KeyUnknown, c.At(), `%q is not a plugin's full name, so containerd would not load the file. Write it in quotes, as in [plugins."%s"].`, problem.Clip(id), grpcPlugin)
		return
	}
	// A host that the user made may have another build of containerd, and an image has the stock one.
	check := problem.IfNew(id, pluginIDs, problem.KeyUnknown, problem.KeyUnchecked)
	if problem.IsAdvice(check) && s.Host.Config != nil {
		check = byHost
	}
	s.Problems.Add(check, c.At(), "containerd has no plugin %q built in, and ignores the settings of one that it lacks.%s", problem.Clip(id), problem.Suggest(id, pluginIDs))
}

// entry gives a key its name in the merge, which is the same in every schema.
func (s *Settings) entry(keys []string, known *shape.Shape, c value.Cursor, rank setting.Rank) (e setting.Entry, counts bool) {
	e = setting.Entry{Key: append(setting.Key{Domain}, keys...), Value: c.Value, At: c.At(), Rank: rank}
	// containerd prints an empty one for a host that has none.
	isHostsOwn := rank == setting.Existing && s.Host.Config == nil
	if isHostsOwn && (e.Leaf() == "config_path" || e.Leaf() == specKey) && c.Text == "" {
		return e, false
	}
	if known != nil && len(known.Cells) > 0 {
		row := criKey(known.Cells)
		e.Key = cri(keys[2:]...)
		if v2, _ := row.renamed(); v2 != nil {
			e.Key = cri(v2...)
		}
		if rank == setting.Existing && row.plugin() != grpcPlugin {
			s.sawSchema(keys[1] != grpcPlugin, c.At())
		}
	}
	e.Name = inputFor(e.Key)
	if known != nil && isPublic(e.Key, known) {
		e.Show = setting.Plain
	}
	return e, true
}

func inputFor(key setting.Key) *problem.Path {
	slashed := strings.Join(key[1:], "/")
	for name, own := range typed {
		if slashed == "cri/"+own {
			return problem.At("runtime", name)
		}
	}
	return problem.At(append([]string{"runtime", "extra_config"}, key[1:]...)...)
}

// isPublic is false for credentials and headers, and for tables whose keys are not known.
func isPublic(key setting.Key, known *shape.Shape) bool {
	if len(key) > 3 && key[2] == "registry" {
		return key[3] == "config_path" || key[3] == "mirrors"
	}
	_, isOption := runcOptions[key[len(key)-1]]
	return known.Type != "any" || isOption
}

func (s *Settings) sawSchema(v3 bool, at *problem.Path) {
	if v3 && s.v3At == nil {
		s.v3At = at
	} else if !v3 && s.v2At == nil {
		s.v2At = at
	}
}

// Schemas gives the places where the existing data first uses config version 2 and 3, if it does.
func (s *Settings) Schemas() (v2At, v3At *problem.Path) { return s.v2At, s.v3At }

// TakeAsVersion3 is for a host that merges the existing data into a config of that version. It gives where the data uses version 2, or nil.
func (s *Settings) TakeAsVersion3() (v2At *problem.Path) {
	v2At, s.v2At = s.v2At, nil
	return v2At
}
