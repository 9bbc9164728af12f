package bottlerocket

import (
	_ "embed"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed settings.tsv
var table string

var settingsShape = sync.OnceValue(func() *shape.Shape { return withAliases(shape.Parse(table)) })

const stopsBoot = "Bottlerocket would stop booting, with no way in but the console"

// model judges keys and values as the API server of one release does.
type model struct {
	problems *problem.List
	release  release
	// underKarpenter is true if an unknown key of settings.kubernetes never reaches the node.
	underKarpenter bool
}

// walk checks c, which is at keys, and gives leaf each value that merges whole.
func (m model) walk(s *shape.Shape, c value.Cursor, hcl bool, leaf func([]string, *shape.Shape, value.Cursor), keys ...string) {
	w := shape.Walker{Problems: m.problems, Unknown: stopsBoot, HCL: hcl, Check: m.checkValue, Leaf: leaf}
	if len(keys) == 0 && m.underKarpenter && c.Get("kubernetes").Kind == value.Map {
		dropping, rest := w, c.Clone()
		dropping.Unknown = "Karpenter would drop it"
		dropping.Walk(s.Find("kubernetes"), c.Attr("kubernetes"), "kubernetes")
		delete(rest.Fields, "kubernetes")
		c = c.With(rest)
	}
	if m.release.isPastTable() {
		w.Unknown = fmt.Sprintf("the keys are known only up to release %s. Unless %s has it, %s", lastInTable, m.release, stopsBoot)
		w.Grade = func(key string, known iter.Seq[string]) problem.Check {
			return problem.IfNew(key, known, problem.KeyUnknown, problem.KeyUnchecked)
		}
	}
	w.Walk(s, c, keys...)
}

// checkValue judges a value by its row: the release that has the key, and its grammar.
func (m model) checkValue(s *shape.Shape, c value.Cursor) {
	since, isUncertain := strings.CutSuffix(s.Cells[0], "?")
	if isUncertain {
		since += " or later"
	}
	switch {
	case m.release.before(s.Cells[0]):
		m.problems.Add(problem.KeyVersion, c.At(), "This key came with Bottlerocket %s. On %s it is unknown, and %s.", since, m.release, stopsBoot)
	case isUncertain && m.release == release{}:
		m.problems.Add(problem.Doubt{Code: problem.KeyUnchecked}, c.At(), "This key came with Bottlerocket %s. On an older one, %s. Set bottlerocket.version to your AMI's release.", since, stopsBoot)
	case isUncertain:
		m.problems.Add(problem.KeyUnchecked, c.At(), "This key came with Bottlerocket %s, and its first release is not known here. On an older one, %s.", since, stopsBoot)
	}
	g := grammarOf(s.Cells[1])
	if g.test == nil || c.HasUnknown() || g.test(c.Value) {
		return
	}
	shown := c.Show()
	isSecret := len(s.Cells) > 2
	if isSecret {
		shown = "This value"
	} else if s == settingsShape().Find(proxyKey...) {
		shown = c.ProxyHost().Show()
	}
	m.problems.Add(problem.ValueInvalid, c.At(), "%s is refused by Bottlerocket, which takes %s.", shown, g.want)
}

// nameRule is the type of the keys that a user chooses in one table.
type nameRule struct {
	test func(string) bool
	want string
}

var (
	identifier          = nameRule{matcher(`^[A-Za-z0-9-]{1,76}$`), "at most 76 letters, digits and '-', with no '_' or '.'"}
	bootKey             = nameRule{matcher(`^[\w-]+(\.[\w-]+)*$`), "words of letters, digits, '_' and '-', with dots between them. A value goes into the list"}
	hasSysctlCharacters = matcher(`^[\w-][\w./-]{0,127}$`)
	pageSize            = regexp.MustCompile(`^([1-9]\d*)[KMGT]i$`)
)

// nameRules has the rule for the last step of each path (bottlerocket-settings-sdk, modeled-types/src: shared.rs,
// kubernetes.rs and hugepages.rs). Labels, taints and NUMA nodes meet the kubelet's rules, which are stricter.
var nameRules = map[string]nameRule{
	"boot/init-parameters/*":                          bootKey,
	"boot/kernel-parameters/*":                        bootKey,
	"bootstrap-commands/*":                            identifier,
	"bootstrap-containers/*":                          identifier,
	"host-containers/*":                               identifier,
	"image-verifier-plugins/*":                        identifier,
	"kernel/hugepages/static/*":                       {isPageSize, `a page size that is a power of two, such as "2Mi" or "1Gi"`},
	"kernel/modules/*":                                {matcher(`^[\w-]{1,56}$`), "at most 56 letters, digits, '_' and '-', with no ending such as .ko"},
	"kernel/sysctl/*":                                 {isSysctlKey, "at most 128 letters, digits and . / _ -"},
	"kubelet-device-plugins/nvidia/mig/profile/*":     {matcher(`^[a-z][a-z0-9]*\.\d+gb$`), `a GPU's model and memory in lower case, such as "a100.40gb"`},
	"kubernetes/credential-providers/*":               identifier,
	"kubernetes/credential-providers/*/environment/*": {isLine, "one line"},
	"kubernetes/static-pods/*":                        identifier,
	"pki/*":                                           identifier,
}

func isSysctlKey(key string) bool { return hasSysctlCharacters(key) && !strings.Contains(key, "..") }

func isPageSize(key string) bool {
	m := pageSize.FindStringSubmatch(key)
	if m == nil {
		return false
	}
	n, err := strconv.ParseUint(m[1], 10, 64)
	return err == nil && n&(n-1) == 0
}

// checkNames judges the keys that the user chooses.
func (m model) checkNames(written []string, where *problem.Path) {
	s, path := settingsShape(), ""
	for _, key := range canonical(written) {
		step := key
		if s != nil && s.Children[key] == nil {
			step = "*"
		}
		rule, hasRule := nameRules[path+step]
		if hasRule && !rule.test(key) {
			m.problems.Add(problem.ValueInvalid, where, "The name %q must be %s. Otherwise %s.", problem.Clip(key), rule.want, stopsBoot)
		}
		s, path = s.Find(key), path+step+"/"
	}
	// The limit is the data store's (bottlerocket-core-kit, sources/api/datastore/src/key.rs).
	if len("settings.")+len(toml.Dotted(written)) > 255 {
		m.problems.Add(problem.ValueInvalid, where, "With its tables this key is over 255 characters, and %s. Shorten it.", stopsBoot)
	}
}
