package work

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
)

// Plan is all that an envelope has to take to a host: files, units, and the way into the runner.
type Plan struct {
	Files []hostos.File
	Units []Unit
	// Entry is nil if the existing data enters the runner already.
	Entry *Entry
	// Early has commands for before the files are written.
	Early []string
	// Adjustments are commands that apply overrides again, for after the existing scripts.
	Adjustments string
	// WrittenAgain has those of Files that a step writes once more, after the disks are mounted.
	WrittenAgain []hostos.File

	unitDir string
}

// Unit is a whole unit of systemd's. The runner enables it.
type Unit struct{ Name, Content string }

// Entry has the command lines that enter the runner.
type Entry struct {
	Start
	// Whole does all the work. Enable only has the next boot do it, should something reboot the node first.
	Whole, Enable string
	// Before and After are for each side of the existing data's own call, which needs Exports too. After may be empty.
	Before, After, Exports string
	// Shims is a line for between Before and that call.
	Shims string
}

// AllFiles is the files and the units, for an envelope that knows only files.
func (p *Plan) AllFiles() []hostos.File {
	files := slices.Clone(p.Files)
	for _, u := range p.Units {
		files = append(files, hostos.File{Path: path.Join(p.unitDir, u.Name), Content: u.Content, Mode: hostos.Public})
	}
	return files
}

// AsText has the content of every file by its path, for a host without an envelope. The plan's beat the existing ones.
// Text has no modes, so the runner's first step gives each file its mode, and decodes those that are not text.
func (p *Plan) AsText(existing []hostos.File) map[string]string {
	all := map[string]hostos.File{}
	for _, f := range slices.Concat(existing, p.AllFiles()) {
		all[f.Path] = f
	}
	texts := map[string]string{}
	var restore strings.Builder
	restore.WriteString(strictBash)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		// Terraform changes a string that is not in Unicode's composed form.
		if f := all[name]; norm.NFC.IsNormalString(f.Content) && utf8.ValidString(f.Content) {
			texts[name] = f.Content
			restore.WriteString("chmod " + f.Mode + " " + shell.Quote(name) + "\n")
		} else {
			restore.WriteString(shell.WriteFile(name, f.Content, f.Mode))
		}
	}
	texts[hostos.Home+"/restore"] = restore.String()
	return texts
}

func (p *Plan) addFile(path, content, mode string) {
	p.Files = append(p.Files, hostos.File{Path: path, Content: content, Mode: mode})
}

func (p *Plan) addSteps(path, commands string) {
	if commands != "" {
		p.addFile(path, strictBash+commands, hostos.Executable)
	}
}
