package rancher

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"

	_ "embed"
)

// for the table

//go:embed keys.tsv
var keyTable string

// The kinds of key that take several values. A list is one setting. Each item of a set is one, and so is each name=value
// of the other two. Only pairs may have several of those in one item.
const (
	listKind  = "list"
	setKind   = "set"
	argsKind  = "args"
	pairsKind = "pairs"
)

// The keys that have a subject of their own, or that several rules name.
const (
	kubeletArg      = "kubelet-arg"
	nodeLabel       = "node-label"
	nodeTaint       = "node-taint"
	serverURL       = "server"
	datastore       = "datastore-endpoint"
	clusterInit     = "cluster-init"
	privateRegistry = "private-registry"
	noFallback      = "disable-default-registry-endpoint"
	listenPort      = "https-listen-port"
	podRange        = "cluster-cidr"
	serviceRange    = "service-cidr"
	clusterDomain   = "cluster-domain"
	protectKernel   = "protect-kernel-defaults"
)

// configKey is a row of keys.tsv.
type configKey struct {
	kind     string
	isSecret bool
	// since has the first minor version of each program and command that has the key, or zero.
	since [4]int
}

var allKeys = sync.OnceValue(func() map[string]configKey {
	keys := map[string]configKey{}
	for row := range shape.Rows(keyTable) {
		k := configKey{kind: row[1], isSecret: row[2] == "secret"}
		for i := range k.since {
			k.since[i], _ = strconv.Atoi(row[3+i])
		}
		keys[row[0]] = k
	}
	return keys
})

func (k configKey) hasItems() bool {
	return k.kind == setKind || k.kind == argsKind || k.kind == pairsKind
}
func (k configKey) repeats() bool { return k.kind == listKind || k.hasItems() }

// aliases are other names of some keys (pkg/cli/cmds).
var aliases = map[string]string{
	"c": "config", "d": "data-dir", "i": "node-ip", "l": "log", "o": "write-kubeconfig", "s": serverURL, "t": "token",
	"kube-controller-arg": "kube-controller-manager-arg", "kube-cloud-controller-arg": "kube-cloud-controller-manager-arg",
}

// variableKeys has the keys that a variable can give, by the end of its name (pkg/cli/cmds; RKE2, pkg/cli/cmds).
var variableKeys = map[string]string{
	"AGENT_TOKEN": "agent-token", "AGENT_TOKEN_FILE": "agent-token-file", "CIS_PROFILE": "profile", "CLOUD_PROVIDER_NAME": "cloud-provider-name",
	"CLUSTER_INIT": clusterInit, "CNI": "cni", "CONFIG_FILE": "config", "DATA_DIR": "data-dir", "DATASTORE_CAFILE": "datastore-cafile",
	"DATASTORE_CERTFILE": "datastore-certfile", "DATASTORE_ENDPOINT": datastore, "DATASTORE_KEYFILE": "datastore-keyfile", "DEBUG": "debug",
	"KUBECONFIG_GROUP": "write-kubeconfig-group", "KUBECONFIG_MODE": "write-kubeconfig-mode", "KUBECONFIG_OUTPUT": "write-kubeconfig",
	"LB_SERVER_PORT": "lb-server-port", "NODE_NAME": "node-name", "RESOLV_CONF": "resolv-conf", "SELINUX": "selinux",
	"SYSTEM_DEFAULT_REGISTRY": "system-default-registry", "TOKEN": "token", "TOKEN_FILE": "token-file", "URL": serverURL,
	"VPN_AUTH": "vpn-auth", "VPN_AUTH_FILE": "vpn-auth-file",
}

// since is the first minor version in which a command has a key, or zero. An unsettled command may be either.
func (p *product) since(key, command string) int {
	since := allKeys()[key].since
	switch command {
	case server:
		return since[p.column]
	case agent:
		return since[p.column+1]
	}
	return cmp.Or(since[p.column], since[p.column+1])
}

// knownKey gives a key's usual name. It reports one that the node's program lacks. isFlag says that it is on the command line.
func (b *builder) knownKey(given string, at *problem.Path, isFlag bool) (key string, isKnown bool) {
	key = cmp.Or(aliases[given], given)
	// Only an agent of k3s is given the unknown keys of a file (ValidFlags, pkg/configfilearg/defaultparser.go).
	exits := isFlag || (b.product == k3s && b.command == agent)
	outcome := "would log a warning and run without it"
	if exits {
		outcome = "would exit on it"
	}
	since := b.since(key, b.command)
	switch {
	case since > b.Kubelet.Version.Minor:
		b.Problems.Add(problem.KeyVersion, at, "%s came with %s 1.%d. This release %s.", key, b.title, since, outcome)
	case since > 0:
		return key, true
	case b.since(key, noCommand) > 0:
		var check problem.Check = problem.Lost
		if exits {
			check = problem.KeyUnknown
		}
		b.Problems.Add(check, at, "%s is not for the command %s %s, which %s. Give it only to the nodes of the other kind.", key, b.name, b.command, outcome)
	default:
		b.reportUnknownKey(given, at, outcome)
	}
	return key, false
}

// newestKeys is the last minor version that keys.tsv covers.
const newestKeys = 36

func (b *builder) reportUnknownKey(key string, at *problem.Path, outcome string) {
	own := slices.Values(slices.DeleteFunc(slices.Collect(maps.Keys(allKeys())), func(name string) bool { return b.since(name, b.command) == 0 }))
	var check problem.Check = problem.KeyUnknown
	if _, isOtherProducts := allKeys()[key]; b.Kubelet.Version.Minor > newestKeys && !isOtherProducts {
		check = problem.IfNew(key, own, problem.KeyUnknown, problem.KeyUnchecked)
	}
	b.Problems.Add(check, at, "%s has no key %q, and %s.%s", b.title, problem.Clip(key), outcome, problem.Suggest(key, own))
}

// scalarKinds has what a flag of each kind parses (urfave/cli).
var scalarKinds = map[string]struct {
	what  string
	parse func(string) (value.Value, error)
}{
	"bool": {"true or false", func(text string) (value.Value, error) {
		on, err := strconv.ParseBool(text)
		return value.Boolean(on), err
	}},
	"int": {"a whole number", func(text string) (value.Value, error) {
		n, err := strconv.ParseInt(text, 0, 64)
		return value.Int(n), err
	}},
	"duration": {`a duration such as "5m"`, func(text string) (value.Value, error) {
		_, err := time.ParseDuration(text)
		return value.Str(text), err
	}},
}

// splitArgument reads one item of a key such as kube-apiserver-arg (GetArgs, pkg/util/args.go).
func splitArgument(item string) (name, text string) {
	name, text, hasValue := strings.Cut(strings.TrimPrefix(item, "--"), "=")
	if !hasValue {
		text = "true"
	}
	return name, text
}
