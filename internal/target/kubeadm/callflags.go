package kubeadm

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// flagValues has the value of each use of a flag.
func flagValues(c shell.Call, flag string) (values []string) {
	args := c.Args()
	for i, a := range args {
		if text, ok := strings.CutPrefix(a, "--"+flag+"="); ok {
			values = append(values, text)
		} else if a == "--"+flag && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}

// flagOf is the value of a flag's last use.
func flagOf(c shell.Call, flag string) string {
	values := append([]string{""}, flagValues(c, flag)...)
	return values[len(values)-1]
}

// listFlag has the items of a flag that takes a list.
func listFlag(c shell.Call, flag string) []string {
	var items []string
	for _, text := range flagValues(c, flag) {
		items = append(items, strings.FieldsFunc(text, func(r rune) bool { return r == ',' })...)
	}
	return items
}

// notWithConfig matches the flags that kubeadm refuses together with --config (ValidateMixedArguments, apis/kubeadm/validation/validation.go).
var notWithConfig = regexp.MustCompile(`^--(apiserver-[a-z-]+|cert-dir|certificate-key|control-plane(-endpoint)?|discovery-[a-z-]+|feature-gates|image-repository|kubernetes-version|patches|pod-network-cidr|service-[a-z-]+|tls-bootstrap-token|token(-ttl)?)(=|$)`)

func (b *builder) checkCallFlags() {
	if b.call == nil {
		return
	}
	for _, arg := range b.call.Args() {
		if m := notWithConfig.FindStringSubmatch(arg); m != nil && flagOf(b.call.Call, "config") != "" {
			b.Problems.Add(problem.ExistingBootstrap, b.call.At(), "kubeadm refuses --%s together with --config. Remove it, and use the kubeadm block.", m[1])
		}
	}
	theirs, e := flagOf(b.call.Call, "node-name"), b.Set.Get(key(b.nodeKind(), "nodeRegistration.name")...)
	isOurs := e != nil && e.Rank == setting.Input
	if theirs != "" && isOurs && !strings.EqualFold(theirs, e.Value.Text) {
		e.Report(b.Problems, problem.Overwritten, "The --node-name of %s beats this. Remove one of them.", b.call.At())
	}
	if b.editsOwnScript() {
		return
	}
	for _, c := range b.calls[:min(len(b.calls), maxCalls)] {
		b.checkCallWords(c)
		b.checkVersionFlag(c)
		own := b.readCallFlags(c, b.Problems)
		own.findPorts()
		own.checkKeys()
		if flagOf(c.Call, "config") == "" {
			own.checkNetworks()
		}
	}
}

// isFlagged reports whether a flag of the existing call gives what an input asks for.
func (b *builder) isFlagged(e *setting.Entry) bool {
	if b.flagged == nil {
		return false
	}
	theirs := b.flagged.Get(e.Key...)
	if theirs == nil && slices.Equal(e.Key, key(joinKind, "discovery.bootstrapToken.token")) {
		theirs = b.flagged.Get(key(joinKind, "discovery.token")...)
	}
	return theirs != nil && e.Is(theirs.Value)
}

// flagKey is the place in the config that a flag of kubeadm's stands for (cmd/init.go and cmd/join.go).
type flagKey struct {
	flag, path string
	isList     bool
}

// nodeFlags are those of both verbs, in the node's own kind of document.
var nodeFlags = []flagKey{
	{"ignore-preflight-errors", "nodeRegistration.ignorePreflightErrors", true},
	{"node-name", "nodeRegistration.name", false},
	{"skip-phases", "skipPhases", true},
}

var flagKeys = map[string][]flagKey{
	initKind: append([]flagKey{
		{"apiserver-advertise-address", "localAPIEndpoint.advertiseAddress", false},
		{"apiserver-bind-port", "localAPIEndpoint.bindPort", false},
		{"certificate-key", "certificateKey", false},
		{"token", "bootstrapToken.token", false},
		{"token-ttl", "bootstrapToken.ttl", false},
	}, nodeFlags...),
	clusterKind: {
		{"apiserver-cert-extra-sans", "apiServer.certSANs", true},
		{"cert-dir", "certificatesDir", false},
		{"control-plane-endpoint", "controlPlaneEndpoint", false},
		{"image-repository", "imageRepository", false},
		{"pod-network-cidr", "networking.podSubnet", false},
		{"service-cidr", "networking.serviceSubnet", false},
		{"service-dns-domain", "networking.dnsDomain", false},
	},
	joinKind: append([]flagKey{
		{"apiserver-advertise-address", "controlPlane.localAPIEndpoint.advertiseAddress", false},
		{"apiserver-bind-port", "controlPlane.localAPIEndpoint.bindPort", false},
		{"certificate-key", "controlPlane.certificateKey", false},
		{"discovery-file", "discovery.file.kubeConfigPath", false},
		{"discovery-token", "discovery.bootstrapToken.token", false},
		{"discovery-token-ca-cert-hash", "discovery.bootstrapToken.caCertHashes", true},
		{"tls-bootstrap-token", "discovery.tlsBootstrapToken", false},
		{"token", "discovery.token", false}, // it stands for both tokens
	}, nodeFlags...),
}

// readCallFlags reads a call's literal flags as the config that they stand for, apart from the merge.
func (b *builder) readCallFlags(c timeline.Call, problems *problem.List) *builder {
	own, kinds := &builder{Node: b.NewWithoutInputs(problems), whole: b.Node, api: cmp.Or(b.api, APIFor(b.Kubelet.Version)), role: roleControlPlane}, []string{joinKind}
	if slices.Contains(c.Args(), "init") {
		own.role, kinds = roleInit, []string{initKind, clusterKind}
	}
	add := func(flag string, k setting.Key, v value.Value) {
		show := setting.Plain
		if strings.HasSuffix(flag, "token") || flag == "certificate-key" {
			show = setting.Masked
		}
		// A branch may be there for another version.
		isByVersion := flag == "feature-gates" || flag == "skip-phases"
		mayBeForOtherVersion := c.Conditional && isByVersion
		switch texts := append(v.Texts(), v.Text); {
		case slices.ContainsFunc(texts, isFilledIn) || mayBeForOtherVersion:
			own.Set.AddUnreadable(k...)
		case slices.ContainsFunc(texts, func(text string) bool { return strings.HasPrefix(text, "--") }): // which may hold a secret
			problems.Add(problem.ValueMissing, c.At(), "--%s has no value, so kubeadm takes the next flag for it.", flag)
		case v.Text != "" || len(v.Items) > 0:
			own.Set.Add(setting.Entry{Key: k, Value: v, At: c.At().In(cmp.Or(strings.TrimSuffix("--"+flag, "--"), "its endpoint")), Name: c.At(), Rank: setting.Existing, Show: show, FromFlag: true})
		}
	}
	// A worker's join ignores the flags of a control plane.
	ignores := func(row flagKey) bool {
		return strings.Contains(row.path, "controlPlane.local") && !slices.Contains(c.Args(), "--control-plane")
	}
	for _, kind := range kinds {
		for _, row := range slices.DeleteFunc(slices.Clone(flagKeys[kind]), ignores) {
			v := value.Str(flagOf(c.Call, row.flag))
			if row.isList {
				v = value.Strings(listFlag(c.Call, row.flag)...)
			}
			if path.Ext(row.path) == ".bindPort" {
				v = v.Convert(value.Number)
			}
			add(row.flag, key(kind, row.path), v)
		}
	}
	if words := parseCall(c.Call); own.role != roleInit && len(words.operands) > 0 {
		add("", own.endpointKey(), value.Str(words.operands[0]))
	}
	for _, pair := range listFlag(c.Call, "feature-gates") {
		if gate, _, _ := strings.Cut(strings.TrimSpace(pair), "="); !isFilledIn(gate) && own.role == roleInit {
			add("feature-gates", append(key(clusterKind, "featureGates"), gate), value.Boolean(true))
		}
	}
	// A word that is worked out may be any flag.
	if slices.ContainsFunc(c.Args(), func(word string) bool { return word == shell.Computed }) {
		own.Set.AddUnreadable(name)
	}
	own.Set.Resolve(setting.Policy{})
	return own
}

// isFilledIn reports whether cloud-init or the shell changes a word: by a variable, a template, braces or a tilde.
func isFilledIn(text string) bool { return shell.IsComputed(text) || strings.ContainsAny(text, "{}~") }

func (b *builder) callIsFilledIn() bool {
	return b.call != nil && slices.ContainsFunc(b.call.Args(), isFilledIn)
}

// editsOwnScript reports whether a command such as sed changes a script that has a kubeadm call.
func (b *builder) editsOwnScript() bool {
	hasCall := map[string]bool{}
	for _, w := range b.Timeline.Writes {
		hasCall[w.Path] = hasCall[w.Path] || strings.Contains(w.Content, "kubeadm ")
	}
	return slices.ContainsFunc(b.Timeline.ChangesWithPath(), func(c timeline.Change) bool { return c.Command != nil && hasCall[c.Path] })
}
