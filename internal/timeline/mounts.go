package timeline

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// mount is a step after which a folder no longer has what the image put there.
type mount struct {
	Dir string
	At  *problem.Path
	// Keeps marks the opposite: a command that saves the folder's content, or imports images again.
	Keeps bool
}

// AddMount records that something is mounted on a folder.
func (t *Timeline) AddMount(dir string, at *problem.Path) {
	if path.IsAbs(dir) {
		t.mounts = append(t.mounts, mount{Dir: path.Clean(dir), At: at})
	}
}

// readFstab reads the lines of /etc/fstab, and mount units.
func (t *Timeline) readFstab(w Write) {
	isUnit := path.Ext(w.Path) == ".mount"
	if !isUnit && w.Path != "/etc/fstab" {
		return
	}
	for line := range strings.Lines(w.Content) {
		where, isWhere := strings.CutPrefix(strings.TrimSpace(line), "Where=")
		switch fields := strings.Fields(line); {
		case !isUnit && len(fields) > 2 && fields[0][0] != '#':
			t.AddMount(fields[1], w.Origin())
		case isUnit && isWhere:
			t.AddMount(where, w.Origin())
		}
	}
}

func (t *Timeline) readMountCommand(c Command) {
	program := c.Program()
	if !slices.Contains([]string{"mount", "rm", "cp", "mv", "rsync", "tar", "ctr", "nerdctl", "cache-pause-container"}, program) {
		return
	}
	paths := slices.DeleteFunc(c.Args(), func(a string) bool { return !path.IsAbs(a) })
	switch program {
	case "mount":
		if len(paths) > 0 && !keepsContent(c.Args(), paths) {
			t.AddMount(paths[len(paths)-1], c.At())
		}
	case "rm":
		for _, name := range paths {
			t.AddMount(strings.TrimSuffix(name, "/*"), c.At())
		}
	case "cp", "mv", "rsync", "tar":
		for _, name := range c.Args() {
			if dir := path.Clean(strings.TrimSuffix(name, "*")); dir != "/" {
				t.mounts = append(t.mounts, mount{Dir: dir, Keeps: true})
			}
		}
	default:
		mayBringPause := func(w shell.Word) bool {
			return w.Text == "import" || w.Text == "load" || strings.Contains(w.Text, "pause") || shell.IsComputed(w.Text)
		}
		if slices.ContainsFunc(c.Words, mayBringPause) {
			t.mounts = append(t.mounts, mount{Dir: "/", Keeps: true})
		}
	}
}

// keepsContent reports whether a mount command only changes options, or binds a folder to itself.
func keepsContent(args, paths []string) bool {
	changesOptions := func(a string) bool { return strings.Contains(a, "remount") || strings.HasPrefix(a, "--make-") }
	bindsToItself := len(paths) == 2 && path.Clean(paths[0]) == path.Clean(paths[1])
	return bindsToItself || slices.ContainsFunc(args, changesOptions)
}

func (m mount) covers(dir string) bool {
	return strings.HasPrefix(dir+"/", strings.TrimSuffix(m.Dir, "/")+"/")
}

// MountedOver returns the place of a step that hides or empties a folder, or nil.
func (t *Timeline) MountedOver(dir string) *problem.Path {
	i := slices.IndexFunc(t.mounts, func(m mount) bool { return !m.Keeps && m.Dir != "/" && m.covers(dir) })
	if i < 0 {
		return nil
	}
	return t.mounts[i].At
}

// MayRestore reports whether a command may keep a folder's content, or bring it to another place.
func (t *Timeline) MayRestore(dir string) bool {
	keeps := func(m mount) bool { return m.Keeps && (m.covers(dir) || m.Dir == path.Base(dir)) } // the second is after a cd
	return slices.ContainsFunc(t.mounts, keeps)
}

// MountedDirs lists the folders that a step so far hides.
func (t *Timeline) MountedDirs() (dirs []string) {
	for _, m := range t.mounts {
		if !m.Keeps && m.Dir != "/" {
			dirs = append(dirs, m.Dir)
		}
	}
	return dirs
}
