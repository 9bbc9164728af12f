package containerd

import (
	_ "embed"
	"fmt"
	"path"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// On containerd 1 an imported file replaces a plugin's whole table, and a new config.toml would
// lose the host's own settings. So the node lays our keys over the config that it has.
var mergeProgram = "# Lays the tables and one-line keys of the first TOML file over the second.\n" + tomlFunctions + mergeRules

var (
	//go:embed toml.awk
	tomlFunctions string
	//go:embed merge.awk
	mergeRules string
	// unmergeRules take the keys of a first file out of a third, and put back the values that a second has.
	//
	//go:embed unmerge.awk
	unmergeRules string
	//go:embed host.sh
	hostFunctions string
)

// HostFunctions is containerd's share of a host script.
var HostFunctions = "unmerge=$(cat <<'AWK'\n" + tomlFunctions + unmergeRules + "AWK\n)\n" + handlerKeyFunction + hostFunctions

// handlerKeyFunction prints one key of a handler's table, or of a table below it, as containerd has it.
const handlerKeyFunction = `handler_key() {
  containerd config dump | tr -d "\"'" | awk -v table=".runtimes.$1]" -v key="$2" '/^ *\[/ { inside = index($0, table) } inside && $1 == key { sub(/^[^=]*= */, ""); print }'
}
`

// EnsureConfig gives a host without a config its image's or the default one, since containerd 1 dumps nothing without a file (cmd/containerd/command/config.go).
func (s *Settings) EnsureConfig() string {
	if host := s.Image.Immutable; host != nil && host.RuntimeConfig != "" {
		return fmt.Sprintf("[ -e %s ] || install -D -m 0600 %s %[1]s\n", s.Image.RuntimeConfig, host.RuntimeConfig)
	}
	return fmt.Sprintf("[ -e %s ] || containerd config default | install -D -m 0600 /dev/stdin %[1]s\n", s.Image.RuntimeConfig)
}

// KeepBefore saves the config that Edit will find, so that a host script can take the keys back.
func (s *Settings) KeepBefore() string {
	return fmt.Sprintf("[ -e %s-before.toml ] || (umask 077 && containerd config dump >%[1]s.new && mv %[1]s.new %[1]s-before.toml)\n", s.editPrefix())
}

func (s *Settings) editPrefix() string { return fmt.Sprintf("%s/%03d", editsDir, s.rounds+1) }

const editsDir = hostos.Home + "/containerd"

// ReadEdits reads the keys that an earlier rendering put into the existing data.
func (s *Settings) ReadEdits() {
	for _, w := range s.Timeline.Writes {
		isV2 := strings.HasSuffix(w.Path, "-v2.toml")
		isV3 := strings.HasSuffix(w.Path, "-only-v3.toml")
		isEdit := path.Dir(w.Path) == editsDir && (isV2 || isV3)
		if !isEdit {
			continue
		}
		at, line := w.Lines()
		s.ReadTOML(w.Content, at, line, setting.Existing)
		if isV2 {
			s.rounds++
		}
	}
	s.v2At, s.v3At = nil, nil // each has its own file
}

// Edit returns the files and commands that lay the pending keys over the template. If that is
// the file that containerd loads, the config is first completed with containerd's defaults, in whichever schema it has.
func (s *Settings) Edit() (files []hostos.File, commands string) {
	if len(s.Set.Pending(Domain)) == 0 {
		return nil, ""
	}
	target, v2 := s.template, s.render(false, func(majors string) bool { return majors != "2" })
	isTemplate := target != s.Image.RuntimeConfig
	if isTemplate && v2.IsEmpty() {
		return nil, ""
	}
	prefix, program := s.editPrefix(), editsDir+"/merge.awk"
	write := func(suffix string, tree value.Value, mayBeUsed bool) {
		w := toml.Writer{InlineArrays: true}
		w.Body(tree)
		content := w.String()
		if content == "" && mayBeUsed { // awk counts a file by its first line
			content = "\n"
		}
		files = append(files, hostos.File{Path: prefix + suffix, Content: content, Mode: hostos.Private})
	}
	files = append(files, hostos.File{Path: program, Content: mergeProgram, Mode: hostos.Public, IsStock: !isTemplate})
	write("-v2.toml", v2, s.renderedMajor() != 2)
	merged := editsDir + "/merged.toml"
	if isTemplate {
		return files, fmt.Sprintf("(umask 077 && awk -f %s %s-v2.toml %s >%s)\ninstall -m 0600 %[4]s %[3]s\n", program, prefix, shell.Quote(target), merged)
	}
	write("-v3.toml", s.withServerPlugins(s.render(true, func(majors string) bool { return majors != "1" })), s.renderedMajor() != 1)
	if only := s.render(true, func(majors string) bool { return majors == "2" }); !only.IsEmpty() {
		write("-only-v3.toml", only, false)
	}
	// containerd 1 has already folded its imports into the dump, and would lay them over it again.
	return files, fmt.Sprintf(`(
  umask 077
  containerd config dump >%[1]s/host.toml
  if grep -q '^version = 2' %[1]s/host.toml; then
    sed '/^imports = /d' %[1]s/host.toml | awk -f %[2]s %[3]s-v2.toml -
  else
    awk -f %[2]s %[3]s-v3.toml %[1]s/host.toml
  fi >%[4]s
)
install -D -m 0600 %[4]s %[5]s
`, editsDir, program, prefix, merged, target)
}
