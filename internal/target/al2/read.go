package al2

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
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
	timeline.Call
	// values has each option's value, and words those that are on the command line.
	values map[string]string
	words  map[string]shell.Word
	// open is true if a computed word may hold further options.
	open bool
}

func (b *builder) ReadExisting(text string, at *problem.Path) {
	if b.Mode == node.Module && strings.HasPrefix(strings.TrimSpace(text), "--") {
		b.readFragment(text, at)
		return
	}
	b.existing.Read(text, at)
	b.runtime.ReadEdits()
	b.rounds = len(b.Timeline.WritesIn(kubeletEdits)) + len(b.Timeline.WritesIn(unit.KubeletDropIns))
	for _, w := range b.Timeline.WritesIn(kubeletEdits) {
		unit.ReadKubeletFile(b.Node, w, false)
	}
	b.calls, _ = b.Timeline.Calls(eks.IsBootstrapCall)
	switch {
	case len(b.calls) > 0:
		b.call = b.parseCall(b.calls[0])
	case b.Mode == node.Module:
		b.call = b.exportsToModule(at)
	case b.Mode == node.Self && b.Config.Get(node.Cluster, "name").IsNull():
		b.unseen = b.Timeline.HiddenCall("bootstrap.sh")
	}
	if b.unseen != nil {
		b.Problems.Add(problem.ExistingComputed, b.unseen, "The data has no bootstrap.sh call that can be read. If this does not make one, set the cluster block.")
		b.Set.AddUnreadable(node.Cluster)
	}
	if b.call == nil {
		unit.ReadKubeletFlags(b.Node, nil)
		return
	}
	b.readCall()
	if slices.ContainsFunc(b.calls, func(c timeline.Call) bool { return !slices.Equal(c.Args(), b.call.Args()) }) {
		unit.OnlyOnSomeNodes(b.Node)
	}
}

// moduleCall stands for the start of the call in terraform-aws-eks's templates/al2_user_data.tpl.
const moduleCall = bootstrapScript + " '' "

func (b *builder) readFragment(text string, at *problem.Path) {
	b.fragment = text
	script, err := b.Timeline.ParseAlone(moduleCall+text, 1)
	i := slices.IndexFunc(script.Calls, eks.IsBootstrapCall)
	if err != nil {
		b.Problems.AddSyntax(at, err)
		b.Set.AddUnreadable()
	} else if i >= 0 {
		b.call = b.parseCall(timeline.Call{Call: script.Calls[i], Script: timeline.Script{At: at, Text: moduleCall + text}})
		b.readCall()
	}
}

// exportsToModule is the module's call, if the scripts that it puts before that export options to it.
func (b *builder) exportsToModule(at *problem.Path) *call {
	var joined strings.Builder
	for _, s := range b.Timeline.Scripts {
		if b.existing.PartOf(s) != nil {
			joined.WriteString(s.Text + "\n")
		}
	}
	if !strings.Contains(joined.String(), "export") {
		return nil
	}
	script, _ := b.Timeline.ParseAlone(joined.String()+moduleCall, 1)
	for _, c := range slices.Backward(script.Calls) {
		c.Line = 0
		if eks.IsBootstrapCall(c) {
			found := b.parseCall(timeline.Call{Call: c, Script: timeline.Script{At: at}})
			// The module's own options beat these.
			maps.DeleteFunc(found.values, func(option, _ string) bool { return clusterOptions[option] != "" || option == "ip-family" })
			return found
		}
	}
	return nil
}

func (b *builder) parseCall(found timeline.Call) *call {
	c := &call{Call: found, values: map[string]string{}, words: map[string]shell.Word{}}
	for _, option := range append([]string{"cluster-name"}, options...) {
		if text, ok := found.Env[variableOf(option)]; ok {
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
			b.checkExportBeaten(c, option, words[0])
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
	b.checkSwitches(c)
	return c
}

func variableOf(option string) string { return strings.ToUpper(strings.ReplaceAll(option, "-", "_")) }

// checkExportBeaten reports a variable that bootstrap.sh assigns the option's value to (templates/al2/runtime/bootstrap.sh).
func (b *builder) checkExportBeaten(c *call, option string, given shell.Word) {
	exported := c.Env[variableOf(option)]
	mayRepeatIt := strings.Contains(given.Text, exported) || (shell.IsComputed(given.Text) && shell.IsComputed(exported))
	if !mayRepeatIt {
		b.Problems.Add(problem.Shadowed, c.At(), "--%s takes the place of the exported %s, so what that has is lost. Put all of it in one of them.", option, variableOf(option))
	}
}

// switches are the options that take true or false, and that people write without it.
var switches = strings.Fields("enable-docker-bridge enable-local-outpost mount-bpf-fs use-max-pods")

// checkSwitches reports one that has taken the cluster's name, or another option, for its value.
func (b *builder) checkSwitches(c *call) {
	_, hasName := c.values[""]
	for _, option := range switches {
		text := c.words[option].Text
		tookName := !hasName && !slices.Contains([]string{"", "true", "false"}, text) && !shell.IsComputed(text)
		if tookName || strings.HasPrefix(text, "--") {
			b.Problems.Add(problem.ExistingBootstrap, c.At(), "--%s takes the next word as its value, so bootstrap.sh misses what that word was meant for. Write true or false after it.", option)
		}
	}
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
		if text == "" || option == extraArgs { // the kubelet's flags are read below
			continue
		}
		switch input, isCluster := clusterOptions[option]; {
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
	for _, w := range b.Timeline.Writes {
		if w.Path == b.call.values["containerd-config-file"] && !shell.IsComputed(w.Content) {
			b.runtime.ReadHost(w)
		}
	}
	if breaksUnit.MatchString(strings.ReplaceAll(b.call.values[extraArgs], "%%", "")) {
		b.Problems.Add(problem.ExistingBootstrap, at, "bootstrap.sh puts --%s into a unit file unescaped, where a single quote, or a %% before a letter, cuts the flags short.", extraArgs)
	}
	unit.ReadKubeletFlags(b.Node, b.existingFlags(b.Problems))
}

func (b *builder) existingFlags(problems *problem.List) []kubelet.Word {
	return kubelet.Words(strings.ReplaceAll(b.call.values[extraArgs], "%%", "%"), b.call.At(), problems)
}

// editsCall reports whether the existing data has one call, whose words can be changed where they stand.
func (b *builder) editsCall() bool {
	if b.fragment != "" && b.call != nil {
		return true
	}
	return len(b.calls) == 1 && b.call.Script.IsEditable && !b.call.Foreign
}

// appendsAtStart reports whether new flags are added as the kubelet starts, since the call cannot be given them.
func (b *builder) appendsAtStart() bool {
	c := b.call
	if c == nil {
		return b.unseen != nil
	}
	flags, hasFlags := c.values[extraArgs]
	// A file that is not in the user data may export the flags, and the option would replace those.
	mayInheritFlags := !hasFlags && c.Sourced != ""
	_, onLine := c.words[extraArgs]
	mayHideTaints := b.Kubelet.HasComputedTaints() || kubelet.HidesTaints(c.Script.Text, flags)
	switch {
	case len(b.calls) > 0 && !b.editsCall(), c.open && !onLine, mayInheritFlags:
		return true
	case !shell.IsComputed(flags):
		return false
	}
	mayReplaceTaints := mayHideTaints && len(b.Set.Pending(kubelet.Taints)) > 0
	return !c.isAlone(extraArgs) || mayReplaceTaints
}

// isAlone reports whether an option's value is a word of its own in the script, which can be replaced.
func (c *call) isAlone(option string) bool {
	w, ok := c.words[option]
	return ok && !slices.ContainsFunc(c.Words, func(other shell.Word) bool { return other.Span == w.Span && other != w })
}
