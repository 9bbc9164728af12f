package kubeadm

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// switches are the flags that take no value (cmd/init.go, cmd/join.go, and klog's).
var switches = strings.Fields(`add-dir-header alsologtostderr control-plane discovery-token-unsafe-skip-ca-verification dry-run help logtostderr
	one-output skip-certificate-key-print skip-headers skip-log-headers skip-token-print upload-certs`)

var callFlags = map[string]family{
	"init": {"flag/init/", "init flag", problem.ExistingBootstrap, ""},
	"join": {"flag/join/", "join flag", problem.ExistingBootstrap, ""},
}

// callWords is a call as spf13/pflag splits it.
type callWords struct {
	verb            string
	flags, operands []string
	// open is true if a word that is worked out at boot may be any flag.
	open bool
}

func parseCall(c shell.Call) (w callWords) {
	for args := c.Args(); len(args) > 0; args = args[1:] {
		flag, _, joined := strings.Cut(strings.TrimPrefix(args[0], "--"), "=")
		flag = strings.ReplaceAll(flag, "_", "-")
		switch {
		case args[0] == "-v":
			args = args[min(1, len(args)-1):]
		case strings.HasPrefix(args[0], "-v"):
			continue // the log level is joined to the flag, as in -v5
		case strings.HasPrefix(args[0], "-") && !isFilledIn(flag):
			w.flags = append(w.flags, flag)
			if !joined && !slices.Contains(switches, flag) && len(args) > 1 && !strings.HasPrefix(args[1], "--") {
				args = args[1:]
			}
		case w.verb == "" && callFlags[args[0]].prefix != "":
			w.verb = args[0]
		default:
			mayBeAnyFlag := isFilledIn(flag) && !strings.Contains(flag, ":")
			w.open = w.open || mayBeAnyFlag
			w.operands = append(w.operands, args[0])
		}
	}
	return w
}

func (w callWords) has(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return slices.Contains(w.flags, flag) })
}

// checkCallWords judges the names of a call's flags, and that a join has what it needs (apis/kubeadm/validation/validation.go).
func (b *builder) checkCallWords(c timeline.Call) {
	w := parseCall(c.Call)
	for _, flag := range w.flags {
		// A branch may be there for another version.
		if family, known := callFlags[w.verb]; known && !c.Conditional {
			b.checkName(&setting.Entry{At: c.At()}, family, flag)
		}
	}
	if w.has("config") {
		return
	}
	refuse := func(code *problem.Code, why string) { b.Problems.Add(code, c.At(), "%s", why) }
	switch {
	case w.open:
		refuse(problem.ExistingComputed, "Some words of this kubeadm call are worked out at boot, so conflicts and mistakes in them cannot be found.")
	case w.verb == "init" && len(w.operands) > 0:
		refuse(problem.ExistingBootstrap, "kubeadm init takes only flags, and stops on any other word. Look for missing quotes or dashes.")
	case w.verb == "join" && !w.has("discovery-file"):
		b.checkTokenJoinWords(w, c.At())
	}
}

// checkTokenJoinWords requires the words with which a join finds the cluster by a token, and trusts it.
func (b *builder) checkTokenJoinWords(w callWords, at *problem.Path) {
	switch {
	case len(w.operands) == 0:
		b.Problems.Add(problem.ValueMissing, at, "A join needs the control plane's endpoint, as in kubeadm join 192.0.2.10:6443.")
	case !w.has("token", "discovery-token"):
		b.Problems.Add(problem.ValueMissing, at, "A join needs --token or --discovery-file.")
	case !w.has("discovery-token-ca-cert-hash", "discovery-token-unsafe-skip-ca-verification"):
		b.Problems.Add(problem.KubeadmUnsafe, at, "kubeadm refuses to join without --discovery-token-ca-cert-hash, unless it has --discovery-token-unsafe-skip-ca-verification.")
	}
}
