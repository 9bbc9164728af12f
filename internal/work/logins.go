package work

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// loginsDir has the scripts for sed that put secrets into containerd's config. Only root can read them.
const loginsDir = hostos.Home + "/logins"

// addHook has a service run a command each time before it starts.
func (w *Work) addHook(service, name, command string) {
	dropIn := w.n.Image.DropInDir(service) + "/zz-nodeconfig-" + name + ".conf"
	if !slices.ContainsFunc(w.Files, func(f hostos.File) bool { return f.Path == dropIn }) {
		w.AddFile(dropIn, "[Service]\nExecStartPre="+command+"\n", hostos.Public)
		w.AddReload()
	}
}

// AddReload has systemd read the new drop-ins, before any other step of the Setup stage.
func (w *Work) AddReload() {
	if step := (Step{Stage: Setup, Commands: reload}); !slices.Contains(w.Steps, step) {
		w.Steps = slices.Insert(w.Steps, 0, step)
	}
}

// addLoginsHook fills the secrets in as containerd starts, since a bootstrap may have written its config again by then.
// The name sorts after that of runAtStart's drop-in. A host may start containerd before it has a config.
func (w *Work) addLoginsHook() {
	config := w.n.Image.RuntimeConfig
	w.addHook(w.n.Image.Runtime, "logins", "-/bin/sh -c 'chmod 600 "+config+";cat "+loginsDir+"/*|sed -i -f - "+config+"'")
}

// FillLogins has the logins of at_boot put into a copy of a YAML file each time the runtime starts, and not into its config.
// Call it before AddAtBoot.
func (w *Work) FillLogins(template, filled string) {
	w.hasLoginsTemplate = true
	w.addHook(w.n.Image.Runtime, "logins", "/bin/sh -c 'umask 77;cat "+loginsDir+"/*|sed -f - "+template+" >"+filled+"'")
}

// AddSecrets has the node put secrets into containerd's config, where a bootstrap must not be given them.
func (w *Work) AddSecrets(secrets []containerd.Secret) {
	if len(secrets) == 0 {
		return
	}
	var script strings.Builder
	for _, s := range secrets {
		script.WriteString(secretStart + s.Placeholder + secretMiddle + forSed.Replace(toml.Inline(value.Str(s.Text))) + "/\n")
	}
	w.AddFile(w.Numbered(loginsDir), script.String(), hostos.Private)
	w.addLoginsHook()
}

// A line of that script has a placeholder, in either of TOML's quotes, and the string that takes its place.
const (
	secretStart  = `s/["']`
	secretMiddle = `["']/`
)

var (
	forSed  = strings.NewReplacer(`\`, `\\`, `/`, `\/`, `&`, `\&`)
	fromSed = strings.NewReplacer(`\\`, `\`, `\/`, `/`, `\&`, `&`)
)

// EarlierSecrets lists those that earlier renderings have the node put in.
func EarlierSecrets(n *node.Node) []containerd.Secret {
	var secrets []containerd.Secret
	for _, w := range n.Timeline.WritesIn(loginsDir) {
		for line := range strings.Lines(w.Content) {
			placeholder, text, _ := strings.Cut(strings.TrimPrefix(line, secretStart), secretMiddle)
			if doc, err := toml.Parse("v = "+fromSed.Replace(strings.TrimSuffix(text, "/\n")), 1); err == nil {
				secrets = append(secrets, containerd.Secret{Placeholder: placeholder, Text: doc.Get("v").Text})
			}
		}
	}
	return secrets
}

// KeepRuntimeConfigPrivate is for a bootstrap that copies containerd's config over the file, which keeps its mode.
func (w *Work) KeepRuntimeConfigPrivate() {
	config := w.n.Image.RuntimeConfig
	w.AddStep("mkdir -p " + path.Dir(config) + "\ntouch " + config + "\nchmod 600 " + config + "\n")
}
