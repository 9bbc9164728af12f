package al2

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const extraArgs = "kubelet-extra-args"

var (
	options = strings.Fields(`apiserver-endpoint aws-api-retry-attempts b64-cluster-ca cluster-id container-runtime containerd-config-file
		dns-cluster-ip docker-config-json enable-docker-bridge enable-local-outpost ip-family kubelet-extra-args local-disks mount-bpf-fs
		pause-container-account pause-container-version service-ipv4-cidr service-ipv6-cidr use-max-pods`)
	clusterOptions = map[string]string{"apiserver-endpoint": "endpoint", "b64-cluster-ca": node.CA, "service-ipv4-cidr": "service_cidr", "service-ipv6-cidr": "service_cidr"}
	// The extra arguments go unescaped into a single-quoted Environment= line.
	breaksUnit = regexp.MustCompile(`'|%[A-Za-z]`)
)

// call is a bootstrap.sh call. The cluster's name is the option "".
type call struct {
	cloudinit.Call
	// values has each option's value, and words those that are on the command line.
	values map[string]string
	words  map[string]shell.Word
	// open is true if a computed word may hold further options.
	open bool
}

func (b *builder) ReadExisting(text string, at *problem.Path) {
	b.existing = cloudinit.Read(b.Node, text, at, false)
	b.runtime.ReadEdits()
	for _, w := range b.Written {
		if dir := path.Dir(w.Path); dir == kubeletEdits || dir == kubeletDropIns {
			source, line := w.Source()
			doc, _ := yaml.Parse(w.Content, line)
			b.Kubelet.ReadExisting(value.Cursor{Value: doc, Path: source}, false)
			b.rounds++
		}
	}
	if calls, _ := b.existing.Calls(b.Node, cloudinit.IsEKSBootstrap); len(calls) > 0 {
		b.call = b.parseCall(calls[0])
		b.readCall()
	}
}

func (b *builder) parseCall(found cloudinit.Call) *call {
	c := &call{Call: found, values: map[string]string{}, words: map[string]shell.Word{}}
	for _, option := range append([]string{"cluster-name"}, options...) {
		if text, ok := found.Env[strings.ToUpper(strings.ReplaceAll(option, "-", "_"))]; ok {
			c.values[strings.TrimPrefix(option, "cluster-name")] = text
		}
	}
	for words := found.Words[1:]; len(words) > 0; words = words[1:] {
		w := words[0]
		option, isOption := strings.CutPrefix(w.Text, "--")
		bare, _, joined := strings.Cut(option, "=")
		_, named := c.words[""]
		switch {
		case isOption && slices.Contains(options, option) && len(words) > 1:
			if old, again := c.words[option]; again && old.Text != words[1].Text {
				b.Problems.Add(problem.ExistingShadowed, c.At(), "--%s is given twice, and bootstrap.sh keeps only the last.", option)
			}
			words = words[1:]
			c.values[option], c.words[option] = words[0].Text, words[0]
		case isOption && slices.Contains(options, bare) && joined:
			b.Problems.Add(problem.ExistingBootstrap, c.At(), "bootstrap.sh needs a space and a value after --%s, and ignores the form with '='.", bare)
		case isOption && slices.Contains(options, bare):
			b.Problems.Add(problem.ExistingBootstrap, c.At(), "bootstrap.sh needs a value after --%s.", bare)
		case isOption && !shell.IsComputed(bare):
			b.Problems.Add(problem.ExistingBootstrap, c.At(), "bootstrap.sh has no option --%s, and would ignore it. Kubelet flags go inside one quoted --%s.%s", problem.Clip(bare), extraArgs, problem.Suggest(bare, slices.Values(options)))
		case !named:
			c.values[""], c.words[""] = w.Text, w
		case shell.IsComputed(w.Text):
			c.open = true
			b.Problems.Add(problem.ExistingComputed, c.At(), "Some of bootstrap.sh's options are worked out at boot, so conflicts and mistakes in them cannot be found.")
		default:
			b.Problems.Add(problem.ExistingBootstrap, c.At(), "bootstrap.sh ignores every word after the cluster's name that is not an option's value. Look for missing quotes.")
		}
	}
	return c
}

func (b *builder) readCall() {
	at := b.call.At()
	for _, option := range slices.Sorted(maps.Keys(b.call.values)) {
		text := b.call.values[option]
		c := value.Cursor{Value: value.Str(text), Path: at}
		if shell.IsComputed(text) && option != extraArgs {
			c.Value = value.UnknownValue
			b.Problems.Add(problem.ExistingComputed, at, "The %s of this bootstrap.sh call is worked out at boot, so it cannot be checked.", cmp.Or(option, "cluster name"))
		}
		switch input, isCluster := clusterOptions[option]; {
		case text == "" || option == extraArgs:
		case option == "":
			b.AddCluster("name", c, setting.Existing)
		case isCluster:
			b.AddCluster(input, c, setting.Existing)
		case option == "dns-cluster-ip":
			if c.IsKnown() {
				c.Value = value.Strings(strings.Split(text, ",")...)
			}
			b.Kubelet.Read(kubelet.ClusterDNS, c, setting.Existing)
		case option == "docker-config-json":
			b.Existing(c, problem.At(name), setting.Masked, name, option)
		default:
			b.Existing(c, problem.At(name, strings.ReplaceAll(option, "-", "_")), setting.Plain, name, option)
		}
	}
	for _, w := range b.Written {
		if w.Path == b.call.values["containerd-config-file"] && !shell.IsComputed(w.Content) {
			b.runtime.ReadHost(w)
		}
	}
	if breaksUnit.MatchString(strings.ReplaceAll(b.call.values[extraArgs], "%%", "")) {
		b.Problems.Add(problem.ExistingBootstrap, at, "bootstrap.sh puts --%s into a unit file unescaped, where a single quote, or a %% before a letter, cuts the flags short.", extraArgs)
	}
	b.Kubelet.ReadFlags(b.existingFlags(b.Problems), setting.Existing)
}

func (b *builder) existingFlags(problems *problem.List) []kubelet.Word {
	return kubelet.Words(strings.ReplaceAll(b.call.values[extraArgs], "%%", "%"), b.call.At(), problems)
}

func (c *call) isEditable() bool { return c.Script.Part != nil && !c.Foreign }

// isAlone reports whether an option's value is a word of its own in the script, which can be replaced.
func (c *call) isAlone(option string) bool {
	w, ok := c.words[option]
	return ok && !slices.ContainsFunc(c.Words, func(other shell.Word) bool { return other.Span == w.Span && other != w })
}
