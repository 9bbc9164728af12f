package eks

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The facts in this file are from amazon-eks-ami, templates/al2023/runtime/bin/setup-local-disks, which AL2 has too.
const (
	setUpDisks      = "setup-local-disks"
	defaultDisksDir = "/mnt/k8s-disks"
)

// LocalDisks is what the node's bootstrap is asked to do with the instance's own disks.
type LocalDisks struct {
	// Strategy is nil if it is asked nothing. Dir is null for the default folder.
	Strategy *setting.Entry
	Dir      value.Value
	// BootstrapStep is the existing data's last step before the bootstrap runs.
	BootstrapStep int
}

// CheckLocalDisks reports a strategy that needs many disks, and what the user data writes where the disks are mounted later.
func CheckLocalDisks(n *node.Node, asked LocalDisks) {
	if e := asked.Strategy; e != nil && strings.EqualFold(e.Value.Text, "raid10") {
		e.Report(n.Problems, problem.HostTrap, "RAID 10 needs at least four local disks. On an instance with one to three, the bootstrap stops and the node never joins. Check the instance types, or use RAID 0.")
	}
	if n.Set.WaitsForApply(node.Scripts) { // a script may mount the disks earlier
		return
	}
	uses, call := folderUses(n)
	switch {
	case call != nil:
		mountedBy(call.command).report(n, uses, func(u folderUse) bool { return u.precedes(*call) })
	case asked.Strategy != nil && !asked.Dir.IsUnknown():
		m := diskMount{strategy: asked.Strategy.Value.Text, dir: cmp.Or(asked.Dir.Text, defaultDisksDir), at: asked.Strategy.Origin()}
		m.report(n, uses, func(u folderUse) bool { return u.turn != existingScripts || u.step <= asked.BootstrapStep })
	}
}

// diskMount is one run of the image's script.
type diskMount struct {
	strategy, dir string
	at            *problem.Path
}

func mountedBy(call timeline.Command) diskMount {
	m := diskMount{dir: defaultDisksDir, at: call.At()}
	args := call.Args()
	for i := 0; i < len(args); i++ {
		if takesDir := args[i] == "-d" || args[i] == "--dir"; takesDir && i+1 < len(args) {
			i++
			m.dir = args[i]
		} else if !strings.HasPrefix(args[i], "-") {
			m.strategy = cmp.Or(m.strategy, args[i])
		}
	}
	return m
}

// pointOver is the mount point that a file lies below, or empty. An array is mounted on 0, and single disks from 1.
func (m diskMount) pointOver(file string) string {
	dir := strings.TrimSuffix(path.Clean(m.dir), "/") + "/"
	rest, isInDir := strings.CutPrefix(file, dir)
	first, _, isDeeper := strings.Cut(rest, "/")
	if !isInDir || !isDeeper {
		return ""
	}
	strategy := strings.ToLower(m.strategy)
	number, err := strconv.Atoi(first)
	isArray := strings.HasPrefix(strategy, "raid") && first == "0"
	isSingleDisk := strategy == "mount" && err == nil && number > 0
	if !isArray && !isSingleDisk {
		return ""
	}
	return dir + first
}

func (m diskMount) report(n *node.Node, uses []folderUse, isEarlier func(folderUse) bool) {
	for _, u := range uses {
		if point := m.pointOver(u.path); point != "" && isEarlier(u) {
			n.Problems.Add(problem.Lost.With(m.at), u.at, "%s mounts the instance's disks on %s afterwards, which hides what is written there now. Write it from a script with phase = \"after_kubelet\", or to another folder.", m.at, point)
		}
	}
}

// turn orders the sources as the node goes through them.
type turn uint8

const (
	envelopeFiles turn = iota
	existingScripts
	scriptBlocks
)

// folderUse is a file or folder that is made before the kubelet starts, or the command that mounts the disks.
type folderUse struct {
	path    string
	at      *problem.Path
	command timeline.Command
	turn    turn
	// index orders the uses of one turn, and step is the place among the existing data's commands.
	index, step int
}

func (u folderUse) precedes(other folderUse) bool {
	return cmp.Or(cmp.Compare(u.turn, other.turn), cmp.Compare(u.index, other.index)) < 0
}

func turnOf(n *node.Node, source timeline.Source, byScript bool) turn {
	isLateFile := source == timeline.FileBlock && n.Image.WritesFilesLate
	switch {
	case source == timeline.ScriptBlock || isLateFile:
		return scriptBlocks
	case byScript:
		return existingScripts
	}
	return envelopeFiles
}

// folderUses lists what every source makes before the kubelet. call is the first command that runs the image's script, or nil.
func folderUses(n *node.Node) (uses []folderUse, call *folderUse) {
	n.Timeline.Replay(func(c timeline.Change) {
		if !c.Phase.MayBe(timeline.AfterKubelet) {
			uses = append(uses, folderUse{path: c.Path, at: c.At, turn: turnOf(n, c.Source, c.ByScript), index: len(uses), step: c.Step})
		}
	}, func(c timeline.Command) {
		if c.Phase.MayBe(timeline.AfterKubelet) {
			return
		}
		use := folderUse{command: c, turn: turnOf(n, c.Source, true), index: len(uses), step: c.Step}
		if c.Program() == setUpDisks && call == nil {
			call = &use
		}
		for _, dir := range madeFolders(c.Call) {
			use.path, use.at = dir, c.At()
			uses = append(uses, use)
		}
	})
	return uses, call
}

func madeFolders(c shell.Call) []string {
	if c.Program() != "mkdir" {
		return nil
	}
	dirs := slices.DeleteFunc(c.Args(), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	for i, dir := range dirs {
		dirs[i] = c.Path(dir)
	}
	return dirs
}
