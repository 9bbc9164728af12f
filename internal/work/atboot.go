package work

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/atboot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Each value becomes a script for sed, in a file that only root can read.
const (
	fetchDir  = hostos.Home + "/fetch"
	valuesDir = hostos.Home + "/values"
)

// getFunction runs one command of at_boot, and leaves its output in $v if the command file's rule takes it. It never
// logs that. iconv refuses what is not UTF-8, and so a NUL once tr has replaced it. The dot keeps the last line breaks.
const getFunction = `#!/bin/bash
set -e +x
umask 77
cd ` + hostos.Home + `
LC_ALL=C say='echo nodeconfig: at_boot:' then=${1:-this node does not join}
get() {
  { read -r _ input; read -r _ what; read -r _ takes; read -r _ refuses; } <at_boot/$1
  for pause in 5 10 15 20 0; do
    v=$(timeout -k 5 60 bash -o pipefail -c "bash -eo pipefail at_boot/$1|head -c 65537|tr '\0' '\377'|iconv -f UTF8 -t UTF8" </dev/null 2>$1.err && echo .) &&
    ((${#v} < 65538)) && v=${v%.} v=${v%$'\n'} v=${v%$'\r'} && [[ $v =~ $takes && ! $v =~ $refuses ]] && return
    $say "$input: its command failed, ran for 60s or did not print $what. See $PWD/$1.err"
    sleep $pause
  done
  $say "$input has no value, so $then"
  exit 1
}
`

// keepFunction fetches a value once. Its rule allows no character that sed or YAML would take for its own.
const keepFunction = `mkdir -p values
keep() { [ -s values/$1.sed ] || { get $1; echo "%s" >values/$1.sed; sync; }; }
`

// A label's value stands inside a flag. Any other may be a whole value in YAML, or an address in a URL.
const (
	inFlag = `s/$1/$v/g`
	inYAML = `s/[\"']$1[\"']/\"$v\"/g;s/: $1\$/: \"$v\"/;s|//$1|//$([[ $v = *:* ]] && echo "[$v]" || echo "$v")|g;` + inFlag
)

// loginFunction fetches a user name or password each time, and makes a script for sed of it. Its escapes are those of TOML and
// of YAML. It restarts the runtime for a changed one, which leaves the pods running.
const loginFunction = `mkdir -p logins
login() {
  get $1
  v=$(printf %%s "$v"|od -An -vtu1|LC_ALL=C awk '{for(i=1;i<=NF;i++)printf($i<32||$i~/^(34|38|47|92|127)$/?"\\\\u%%04x":"%%c",$i+0)}')
  v="%s"
  old=$(cat logins/$1 2>&-||echo "$v")
  echo "$v" >logins/$1
  [ "$old" = "$v" ] || systemctl try-restart %s
}
`

const (
	// inRuntimeConfig finds the key by its table, so that it can replace an earlier value too.
	inRuntimeConfig = `/configs\..\?$2.\?\.auth]/,/^ *\[/s/^\( *$3\) =.*/\1 = \"$v\"/`
	inTemplate      = `s/$1/\"$v\"/`
)

// AddAtBoot has the node run the commands of at_boot, after the before_runtime scripts, and fill their output in.
// Call it once the files with placeholders have been added. regenerated is a file that the bootstrap writes with
// placeholders in each boot, and that the kubelet's unit reads, or empty.
func (w *Work) AddAtBoot(regenerated string) {
	var once, logins []*setting.Entry
	for _, e := range w.n.Set.Pending(node.AtBoot) {
		if _, _, isLogin := atboot.LoginOf(e.Leaf()); isLogin {
			logins = append(logins, e)
		} else {
			once = append(once, e)
		}
	}
	if once == nil && logins == nil {
		return
	}
	fetch := w.Numbered(fetchDir)
	script := indentation.ReplaceAllString(getFunction+w.keepValues(once, regenerated, logins != nil), "") + w.renewLogins(logins, fetch)
	for _, e := range slices.Concat(once, logins) {
		w.AddFile(node.CommandsDir+"/"+idOf(e), e.Value.Get("content").Text, hostos.Private)
	}
	w.AddFile(fetch, script, hostos.Executable)
	w.AddStepTo(Values, fetch+"\n")
}

// indentation is left out on the node, since EC2 has room for only 16 KB.
var indentation = regexp.MustCompile(`(?m)^ +`)

func idOf(command *setting.Entry) string { return value.Placeholder(command.Leaf()).Text }

// keepValues returns the lines that fetch values once, and fill them in. isRenewed says that a timer runs the script too.
func (w *Work) keepValues(commands []*setting.Entry, regenerated string, isRenewed bool) string {
	if commands == nil {
		return ""
	}
	lines, expression := "", inFlag
	for _, e := range commands {
		w.AddBootStep(First, "rm -f "+valuesDir+"/"+idOf(e)+".sed\n") // an image that was made from a node has its values
		lines += "keep " + idOf(e) + "\n"
		if !atboot.IsLabel(e.Leaf()) {
			expression = inYAML
		}
	}
	var places []string
	for _, f := range w.Files {
		if slices.ContainsFunc(commands, func(e *setting.Entry) bool { return strings.Contains(f.Content, idOf(e)) }) {
			places = append(places, f.Path)
		}
	}
	if places != nil {
		lines += "cat values/*.sed | sed -i -f - " + shell.Join(places...) + "\nsync\n"
	}
	if regenerated != "" {
		w.addHook(w.n.Image.Kubelet, "values", "/bin/sh -c 'cat "+valuesDir+"/*.sed | sed -i -f - "+regenerated+"'")
	}
	if isRenewed {
		lines = "if [ $# = 0 ]; then\n" + lines + "fi\n"
	}
	return fmt.Sprintf(keepFunction, expression) + lines
}

// How often logins are fetched again. A token of ECR's lasts 12 hours and is new each time, so that each fetch
// restarts containerd. Google's last one hour.
const (
	usualRenewal = "30m"
	ecrRenewal   = "4h"
)

// Later boots start the service at once, since a token may have expired while the node was stopped.
const (
	renewalService = "[Unit]\nWants=%s\n[Service]\nType=oneshot\nExecStart=%s 'the old one stays'\n[Install]\nWantedBy=multi-user.target\n"
	renewalTimer   = "[Timer]\nOnActiveSec=%s\nOnUnitActiveSec=%[1]s\n"
)

// renewLogins returns the lines that fetch logins, and adds the timer that runs the script again.
func (w *Work) renewLogins(commands []*setting.Entry, script string) string {
	if commands == nil {
		return ""
	}
	expression := inTemplate
	if !w.hasLoginsTemplate {
		expression = inRuntimeConfig
	}
	lines, interval := w.Exports()+indentation.ReplaceAllString(fmt.Sprintf(loginFunction, expression, w.n.Image.Runtime), ""), ecrRenewal
	for _, e := range commands {
		registry, key, _ := atboot.LoginOf(e.Leaf())
		// The brackets of an IPv6 address match as any character.
		host := strings.NewReplacer("[", ".", "]", ".").Replace(containerd.AuthHost(registry))
		lines += "login " + shell.Join(idOf(e), host, key) + "\n"
		if !containerd.IsECR(registry) {
			interval = usualRenewal
		}
	}
	service := w.n.FreePath(w.n.Image.UnitDir + "/nodeconfig-logins.service")
	timer := strings.TrimSuffix(service, ".service") + ".timer"
	w.AddFile(service, fmt.Sprintf(renewalService, path.Base(timer), script), hostos.Public)
	w.AddFile(timer, fmt.Sprintf(renewalTimer, interval), hostos.Public)
	if !w.hasLoginsTemplate {
		w.addLoginsHook()
	}
	w.AddStep("systemctl enable " + strings.TrimSuffix(path.Base(service), ".service") + "\nsystemctl start " + path.Base(timer) + "\n")
	return lines
}
