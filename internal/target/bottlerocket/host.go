package bottlerocket

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// hostRoot is where a bootstrap container has the host's files. Paths in this file's comments are in bottlerocket-core-kit.
const hostRoot = "/.bottlerocket/rootfs"

var (
	// closedFolders are on the read-only root, or have the label etc_t, which a container may not change (packages/selinux-policy/rules.cil).
	closedFolders = strings.Fields("/bin/ /boot/ /etc/ /lib/ /lib64/ /sbin/ /usr/")
	// openFolders are file systems of their own inside those.
	openFolders = strings.Fields("/etc/cni/ /lib/modules/ /usr/lib/modules/ /usr/src/kernels/")
	// volatileFolders are gone after a reboot.
	volatileFolders = []string{"/proc/sys/", "/sys/", hostRoot + "/dev/", hostRoot + "/proc/", hostRoot + "/run/", hostRoot + "/sys/", hostRoot + "/tmp/"}
)

func isBelow(file string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(file, folder) })
}

// eachWrite visits the files that a script makes or changes.
func eachWrite(script *shell.Script, at *problem.Path, visit func(file string, at *problem.Path)) {
	script.Replay(func(w shell.Write) { visit(w.Path, at.Line(w.Line)) }, func(change shell.Change) {
		visit(change.Path, change.From.Origin(at))
	}, func(call shell.Call) {
		if call.Program() == "touch" {
			for _, arg := range call.Args() {
				visit(call.Path(arg), call.Origin(at))
			}
		}
	})
}

// checkHostWrites reports what a bootstrap container's script writes where the host lets no container write.
func (b *builder) checkHostWrites(script *shell.Script, at *problem.Path) {
	var reported string
	eachWrite(script, at, func(file string, at *problem.Path) {
		onHost, isHosts := strings.CutPrefix(file, hostRoot)
		isClosed := isHosts && isBelow(onHost, closedFolders) && !isBelow(onHost, openFolders)
		// The destination of a copy is visited as a file, and again as a folder.
		if isClosed && path.Dir(file) != reported {
			reported = file
			b.Problems.Add(problem.Lost, at, "Bottlerocket lets no container write the host's %s, so this fails. Use typed settings, bottlerocket.settings or apiclient. A script can write the host's /local, /mnt, /opt and /var.", problem.Clip(onHost))
		}
	})
}

// checkContainers judges the scripts of the bootstrap containers, and what a reboot undoes of them.
func (b *builder) checkContainers() {
	reboot := b.rebootCause()
	for _, e := range b.Set.Under(node.Scripts) {
		if reboot != nil && e.Value.Get("content").IsKnown() {
			b.checkBeforeReboot(b.parse(node.ScriptOf(e).Content), e, reboot)
		}
	}
	for _, e := range b.Set.Under(name, containers) {
		isForDefaultImage := e.Leaf() == "user-data" && b.beside(e, "source").IsNull()
		text, isBase64 := blob.FromBase64(e.Value.Text)
		mode := b.beside(e, "mode").Text
		runs := mode == "once" || mode == "always"
		if !isForDefaultImage || !isBase64 || !runs || b.isOfScriptBlocks(e) {
			continue
		}
		script := b.parse(text)
		b.checkHostWrites(script, e.At.In("decoded"))
		if reboot != nil && mode == "once" {
			b.checkBeforeReboot(script, e, reboot)
		}
	}
	if reboot != nil {
		b.checkCommandsBeforeReboot(reboot)
	}
}

func (b *builder) isOfScriptBlocks(e *setting.Entry) bool {
	return slices.ContainsFunc(b.Set.From(setting.Input, e.Key...), func(input *setting.Entry) bool { return input.Source == scriptBlocks })
}

// parse gives a script with no commands for another language than the shell's.
func (b *builder) parse(text string) *shell.Script {
	var script shell.Script
	if shell.IsShell(text) {
		script, _ = b.Timeline.ParseAlone(text, 1) // what does not parse has no commands to judge
	}
	return &script
}

// rebootCause is a parameter for which the node reboots before it joins, or nil (sources/api/prairiedog).
func (b *builder) rebootCause() *setting.Entry {
	parameters := slices.Concat(b.Set.Under(name, "boot", "kernel-parameters"), b.Set.Under(name, "boot", "init-parameters"))
	if len(parameters) == 0 || !b.valueOf("boot", "reboot-to-reconcile").IsTrue() {
		return nil
	}
	if i := slices.IndexFunc(parameters, (*setting.Entry).IsPending); i >= 0 {
		return parameters[i]
	}
	return parameters[0]
}

const (
	runsBeforeReboot = "This runs once, before the reboot for %s, and not in the boot in which the node joins."
	runAlways        = `Give the script as an entry of bootstrap-containers in bottlerocket.settings, with mode = "always".`
)

// checkBeforeReboot judges a script of the mode once. That switches a container off when it ends
// (sources/api/bootstrap-containers), and reboot-if-required.service comes after them all.
func (b *builder) checkBeforeReboot(script *shell.Script, e, reboot *setting.Entry) {
	if lost := volatileWork(script); lost != "" {
		e.Report(b.Problems, problem.Lost.With(reboot.Origin()), runsBeforeReboot+" So %s is undone. "+runAlways, reboot.Name, lost)
		return
	}
	mayBeVolatile := func(c shell.Call) bool {
		return !slices.Contains(strings.Fields("apiclient cat cd chmod chown cp echo exit mkdir printf set tee touch true"), c.Program())
	}
	if len(script.Calls) == 0 || slices.ContainsFunc(script.Calls, mayBeVolatile) {
		e.Report(b.Problems, problem.ScriptBlocks, runsBeforeReboot+" Only what it stores on a disk or in the settings is left by then. If that is not all: "+runAlways, reboot.Name)
	}
}

// volatileWork names something that a script does and that does not outlast a reboot. It is empty if none is seen.
func volatileWork(script *shell.Script) (lost string) {
	for _, c := range script.Calls {
		if changesKernel(c) {
			return "its " + c.Program() + " command"
		}
	}
	eachWrite(script, problem.At("script"), func(file string, _ *problem.Path) {
		if lost == "" && isBelow(file, volatileFolders) {
			lost = "its write to " + problem.Clip(file)
		}
	})
	return lost
}

// changesKernel leaves out the calls that only print, such as a bare mount or ip route show.
func changesKernel(c shell.Call) bool {
	args := c.Args()
	has := func(words ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words, arg) })
	}
	switch c.Program() {
	case "apiclient":
		return bindsLocalDisks(args)
	case "ip", "tc", "nft":
		return has("add", "change", "del", "delete", "replace", "set")
	case "iptables", "ip6tables":
		return has("-A", "-I", "-N", "-P")
	case "ethtool":
		return has("-C", "-G", "-K", "-L", "-s")
	case "sysctl":
		return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "=") })
	case "insmod", "modprobe", "mount", "swapon":
		return slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	}
	return false
}

// bindsLocalDisks matches the arguments of apiclient that mount the instance's disks (sources/api/apiserver/src/server/ephemeral_storage.rs).
func bindsLocalDisks(args []string) bool {
	return slices.Contains(args, "ephemeral-storage") && slices.Contains(args, "bind")
}

func (b *builder) checkCommandsBeforeReboot(reboot *setting.Entry) {
	for _, e := range b.Set.Under(name, "bootstrap-commands") {
		if e.Leaf() != "commands" || b.beside(e, "mode").Text != "once" {
			continue
		}
		for _, command := range e.Value.Items {
			if bindsLocalDisks(command.Texts()) {
				e.Report(b.Problems, problem.Lost.With(reboot.Origin()), runsBeforeReboot+` So its mounts are undone. Set mode = "always".`, reboot.Name)
			}
		}
	}
}
