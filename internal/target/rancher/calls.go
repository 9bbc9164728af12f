package rancher

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// call is a command that installs the program, starts it, or does both.
type call struct {
	timeline.Call
	installs, starts bool
	// command and service are empty where the call does not show them.
	command, service string
	// args are the program's, after its command. hasArgs is true if the call decides those.
	args    []string
	hasArgs bool
	// lacksToken marks an installer that exits for want of one, whatever config.yaml has.
	lacksToken bool
	// variables are those that an installer gets.
	variables map[string]string
}

func (p *product) installerURL() string { return "https://get." + p.name + ".io" }

// isInstallerURL knows the makers' own addresses of the script, and their mirror in China.
func (p *product) isInstallerURL(url string) bool {
	_, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		rest = url
	}
	host, file, _ := strings.Cut(rest, "/")
	isScript := strings.HasSuffix(file, "install.sh") && slices.Contains(strings.Split(file, "/"), p.name)
	return host == "get."+p.name+".io" || (hasScheme && isScript)
}

func (p *product) fetchesInstaller(c shell.Call) bool {
	return (c.Program() == "curl" || c.Program() == "wget") && slices.ContainsFunc(c.Args(), p.isInstallerURL)
}

// pipedArgs gives the arguments of a script that a shell reads from its standard input.
func pipedArgs(c shell.Call) (args []string, readsInput bool) {
	words := slices.Concat(c.Wrappers, c.Words)
	start := slices.IndexFunc(words, isShell)
	if start < 0 || start > len(c.Wrappers) {
		return nil, false
	}
	for _, w := range words[start+1:] {
		args = append(args, w.Text)
	}
	options := ""
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option := args[0]
		if args = args[1:]; option == "-" || option == "--" {
			break
		}
		options += option
	}
	return args, !strings.Contains(options, "c") && (len(args) == 0 || strings.Contains(options, "s"))
}

// mayTakeVariables picks the commands that may be the installer, or the program.
func (p *product) mayTakeVariables(c shell.Call) bool {
	isSystems := func(dir string) bool { return strings.HasPrefix(c.Words[0].Text, dir) }
	isScript := strings.Contains(c.Words[0].Text, "/") && !slices.ContainsFunc([]string{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"}, isSystems)
	return isScript || c.Program() == p.name || c.Words[0].Text == shell.Computed || slices.ContainsFunc(append(slices.Clip(c.Wrappers), c.Words[0]), isShell)
}

func isShell(w shell.Word) bool { return path.Base(w.Text) == "sh" || path.Base(w.Text) == "bash" }

// isLocalInstaller is for a script that the host has already, or gets from a mirror.
func (p *product) isLocalInstaller(c shell.Call) bool {
	isScript := !c.Followed && strings.Contains(c.Program(), install) && !strings.Contains(c.Program(), "uninstall") && c.Program() != install
	hasOption := slices.ContainsFunc(slices.Collect(maps.Keys(c.Env)), func(name string) bool { return strings.HasPrefix(name, "INSTALL_"+p.variable("")) })
	return isScript && hasOption
}

// findCalls lists the calls in the existing data, and those in the script blocks.
func (p *product) findCalls(t *timeline.Timeline) (existing, inBlocks []call) {
	var saved []string
	for _, w := range t.Writes {
		if p.isInstallerURL(w.URL) {
			saved = append(saved, w.Path)
		}
	}
	isPiping := false
	read := func(scripts []timeline.Script) (found []call) {
		for _, script := range scripts {
			var fetch timeline.Call
			for _, c := range script.Calls {
				at := timeline.Call{Call: c, Script: script}
				args, isPiped := pipedArgs(c)
				switch {
				case p.fetchesInstaller(c):
					files := savedBy(script, c)
					saved, isPiping = append(saved, files...), files == nil
					fetch = at
				case isPiping && c.Words[0].Text == shell.Computed: // bash <(curl), or sh -c "$(curl)", whose arguments do not show
					if args = c.Args(); len(c.Wrappers) == 0 {
						args = []string{shell.Computed}
					}
					found, isPiping = append(found, p.installerCall(at, args, t)), false
				case isPiped && isPiping:
					found, isPiping = append(found, p.installerCall(at, args, t)), false
				case slices.Contains(saved, c.Path(c.Words[0].Text)) || p.isLocalInstaller(c):
					found = append(found, p.installerCall(at, c.Args(), t))
				case c.Words[0].Text == installPath && len(c.Words) == 5 && c.Words[1].Text == p.name:
					found = append(found, call{Call: at, installs: true, variables: map[string]string{"INSTALL_" + p.variable("VERSION"): c.Words[4].Text}})
				default:
					found = append(found, p.startCalls(at, t.MayReboot)...)
				}
			}
			if isPiping { // something that does not show has taken the script
				found, isPiping = append(found, p.installerCall(fetch, []string{shell.Computed}, t)), false
			}
		}
		return slices.CompactFunc(found, func(a, b call) bool { return a.Place == b.Place && slices.Equal(a.Words, b.Words) })
	}
	return read(t.Scripts), read(t.Blocks)
}

// savedBy lists the files that a command writes.
func savedBy(script timeline.Script, c shell.Call) (files []string) {
	for _, change := range script.Changes {
		if change.From.Step == c.Step && path.Base(change.Path) != "-" {
			files = append(files, change.Path)
		}
	}
	return files
}

// installerCall follows setup_env in each product's install.sh.
func (p *product) installerCall(at timeline.Call, args []string, t *timeline.Timeline) call {
	c := call{Call: at, installs: true, variables: at.Env}
	option := func(name string) string { return at.Env["INSTALL_"+p.variable(name)] }
	if p == rke2 { // it takes no arguments, keeps no variable, and starts nothing
		c.command = knownCommand(cmp.Or(option("TYPE"), option("EXEC")))
		return c
	}
	exec, _ := systemd.Split(strings.ReplaceAll(option("EXEC"), "\n", " "))
	c.args, c.hasArgs = slices.Concat(exec, args), true
	isOfExistingData := at.Script.Phase == ""
	c.starts = option("SKIP_ENABLE") != "true" && (option("SKIP_START") != "true" || (isOfExistingData && t.MayReboot()))
	url := at.Env[p.variable("URL")]
	switch {
	case len(c.args) > 0 && !strings.HasPrefix(c.args[0], "-"):
		if c.command = knownCommand(c.args[0]); !shell.IsComputed(c.args[0]) {
			c.args = c.args[1:]
		}
	case url == "" && at.Sourced != "":
		c.command = noCommand
	case url == "":
		c.command = server
	default:
		c.command = agent
		c.lacksToken = at.Sourced == "" && url != shell.Computed && at.Env[p.variable("TOKEN")]+at.Env[p.variable("TOKEN_FILE")] == ""
	}
	if name := option("NAME"); name != "" && !shell.IsComputed(name) {
		c.service = p.name + "-" + name
	}
	return c
}

func knownCommand(word string) string {
	if word == server || word == agent {
		return word
	}
	return noCommand
}

// startCalls reads a command that runs the program or starts its service.
func (p *product) startCalls(at timeline.Call, mayReboot func() bool) (found []call) {
	if at.Program() == p.name && len(at.Words) > 1 && knownCommand(at.Words[1].Text) != noCommand {
		return []call{{Call: at, starts: true, command: at.Words[1].Text, args: at.Args()[1:], hasArgs: true, variables: at.Env}}
	}
	if at.Program() != "systemctl" && at.Program() != "service" {
		return nil
	}
	args := at.Args()
	enables := slices.Contains(args, "enable")
	startsNow := slices.Contains(args, "start") || slices.Contains(args, "restart") || (enables && slices.Contains(args, "--now"))
	for _, arg := range args {
		service := strings.TrimSuffix(arg, ".service")
		c := call{Call: at, command: p.commandOfService(service)}
		isOurs := c.command != noCommand || (strings.HasPrefix(service, p.name) && shell.IsComputed(service))
		if isOurs && (startsNow || enables) {
			c.starts = startsNow || mayReboot()
			found = append(found, c)
		}
	}
	return found
}

func (p *product) commandOfService(service string) string {
	for command, own := range p.units {
		if own == service {
			return command
		}
	}
	return noCommand
}

func (p *product) setUpAt(t *timeline.Timeline) *problem.Path {
	dir := p.configDir()
	if changes := t.Changes(dir+"/config.yaml", dir+"/config.yaml.d/", dir+"/registries.yaml"); changes != nil {
		return changes[0].At
	}
	existing, inBlocks := p.findCalls(t)
	if calls := slices.Concat(existing, inBlocks); len(calls) > 0 {
		return calls[0].At()
	}
	return nil
}
