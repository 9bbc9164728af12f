package kubelet

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var (
	//go:embed tables/flags.tsv
	flagTable string
	//go:embed tables/flag-versions.tsv
	flagVersionTable string

	flagVersions = measured.Read(flagVersionTable)
)

// Flag is a command-line flag.
type Flag struct {
	Name string
	// Field is nil for a flag that the config file cannot replace.
	Field    *Field
	Type     string
	versions measured.Span
}

// unmeasuredFlags has the last version of those that only Windows has, or that went before Oldest and are still in
// people's user data.
var unmeasuredFlags = map[string]int{
	"windows-priorityclass": measured.Open, "windows-service": measured.Open,
	"container-runtime": 26, "logtostderr": 25, "network-plugin": 23,
}

// AllFlags has the flags by name.
var AllFlags = func() map[string]*Flag {
	flags := map[string]*Flag{}
	for row := range shape.Rows(flagTable) {
		f := &Flag{Name: row[0], Type: strings.TrimPrefix(row[1], "="), Field: fieldsByPath[row[1]]}
		f.versions, _ = flagVersions.Span(f.Name)
		if last, isListed := unmeasuredFlags[f.Name]; isListed {
			f.versions = measured.Span{First: min(Oldest, last), Last: last}
		}
		flags[f.Name] = f
		if f.Field != nil {
			f.Type, f.Field.Flag = f.Field.Type, f
		}
	}
	return flags
}()

// In reports whether the kubelet of a minor version has the flag.
func (f *Flag) In(minor int) bool { return f != nil && f.versions.Has(minor) }

// IsMap reports whether the flag takes pairs of key and value. Repeats of such a flag add up.
func (f *Flag) IsMap() bool { return f != nil && strings.HasPrefix(f.Type, "map:") }

// Word is one argument of the kubelet's command line, with its origin.
type Word struct {
	Text string
	At   *problem.Path
	// unknown marks an item of kubelet.flags that is not known yet. It may be any number of words.
	unknown bool
}

// Words splits a command line as systemd does.
func Words(line string, at *problem.Path, problems *problem.List) []Word {
	texts, err := systemd.Split(line)
	if err != nil {
		problems.Add(problem.KubeletFlagSyntax, at, "On the node, %v.", err)
	}
	words := make([]Word, len(texts))
	for i, text := range texts {
		words[i] = Word{Text: text, At: at}
	}
	return words
}

// Arg is a flag with its value.
type Arg struct {
	Name, Value string
	At          *problem.Path
}

func (a Arg) String() string { return "--" + a.Name + "=" + a.Value }

// pair joins flags with their values as spf13/pflag's flag.go does. pflag itself stops at the first fault, and
// does not say which word it was. from and to are the words that each flag takes up.
func pair(words []Word, problems *problem.List, yield func(a Arg, from, to int)) {
	for i := 0; i < len(words); i++ {
		w, from := words[i], i
		text, isFlag := strings.CutPrefix(w.Text, "--")
		if rest, short := strings.CutPrefix(w.Text, "-v"); short && !isFlag && strings.Trim(rest, "=0123456789") == "" {
			text, isFlag = strings.TrimSuffix("v="+strings.TrimPrefix(rest, "="), "="), true
		}
		name, v, hasValue := strings.Cut(text, "=")
		name = strings.ReplaceAll(name, "_", "-")
		flag := AllFlags[name]
		switch {
		case shell.IsComputed(w.Text) && (!isFlag || shell.IsComputed(name)):
			name = shell.Computed
		case !isFlag && i > 0 && words[i-1].unknown: // that may be its flag
			continue
		case !isFlag || name == "":
			problems.Add(problem.KubeletFlagSyntax, w.At, "A word that is not a flag stops the kubelet%s. Flags start with two dashes, and a boolean is written --name=false.", after(words, i))
			continue
		case hasValue:
			yield(Arg{name, v, w.At}, from, i+1)
			continue
		case takesNoValue(flag, words[i+1:]):
			v = "true"
		case i+1 == len(words) || strings.HasPrefix(words[i+1].Text, "--"):
			problems.Add(problem.KubeletFlagSyntax, w.At, "--%s needs a value.", name)
			continue
		default:
			i++
			v = words[i].Text
		}
		yield(Arg{name, v, w.At}, from, i+1)
	}
}

// A flag that the tables lack takes the next word, unless that is a flag too.
func takesNoValue(flag *Flag, rest []Word) bool {
	if flag != nil {
		return flag.Type == "bool"
	}
	return len(rest) == 0 || strings.HasPrefix(rest[0].Text, "-")
}

// The stray word itself is not shown, since it may be part of a secret.
func after(words []Word, i int) string {
	if i == 0 || !strings.HasPrefix(words[i-1].Text, "--") {
		return ""
	}
	name, _, _ := strings.Cut(words[i-1].Text, "=")
	return ", and one follows " + problem.Clip(name)
}

// Without returns the words less the named flags and their values.
func Without(words []Word, names []string) []Word {
	var kept []Word
	pair(words, &problem.List{}, func(a Arg, from, to int) {
		if !slices.Contains(names, a.Name) {
			kept = append(kept, words[from:to]...)
		}
	})
	return kept
}

// LastValue is what a command line gives a flag that takes one value.
func LastValue(words []Word, name string) (text string) {
	pair(words, &problem.List{}, func(a Arg, _, _ int) {
		if a.Name == name {
			text = a.Value
		}
	})
	return text
}

func (k *Settings) readFlagList(c value.Cursor) {
	if c.HasUnknown() {
		k.AddUnknown()
	}
	k.ReadFlags(listWords(c, k.Set.Problems), setting.Input)
}

// listWords splits the items of kubelet.flags.
func listWords(c value.Cursor, problems *problem.List) (words []Word) {
	for item := range c.Each() {
		if item.IsUnknown() {
			words = append(words, Word{Text: shell.Computed, At: item.Path, unknown: true})
			continue
		}
		// The user's backslashes are text. Lower finds a way for them, or refuses.
		words = append(words, Words(strings.ReplaceAll(strings.TrimSpace(item.Text), `\`, `\\`), item.Path, problems)...)
	}
	return words
}

// ReadFlags reads a whole command line.
func (k *Settings) ReadFlags(words []Word, rank setting.Rank) {
	s := source{Settings: k, rank: rank, flag: true}
	s.moreFlags = slices.ContainsFunc(words, func(w Word) bool { return w.unknown })
	var order []string
	byName := map[string][]Arg{}
	pair(words, k.Set.Problems, func(a Arg, _, _ int) {
		if byName[a.Name] == nil {
			order = append(order, a.Name)
		}
		byName[a.Name] = append(byName[a.Name], a)
	})
	for _, name := range order {
		if rank == setting.Existing {
			if k.existingFlags == nil {
				k.existingFlags = map[string]bool{}
			}
			k.existingFlags[name] = true
		}
		s.readFlag(name, byName[name])
	}
}

func (s source) computed(a Arg, what string) {
	if s.rank == setting.Existing {
		s.Set.Problems.Add(problem.ExistingComputed, a.At, "%s worked out at boot, so conflicts and mistakes in it cannot be found.", what)
	}
}

func (s source) readFlag(name string, args []Arg) {
	flag := AllFlags[name]
	if name == shell.Computed {
		s.computed(args[0], "Part of the kubelet's command line is")
		return
	}
	if !slices.Contains(s.TakenFlags, name) {
		s.checkExists(name, flag, args[0].At)
	}
	for _, a := range args {
		if shell.IsComputed(a.Value) {
			s.computed(a, "The value of --"+name+" is")
		}
	}
	switch {
	case name == "node-labels":
		for _, a := range args {
			s.labelFlag(a)
		}
	case name == "register-with-taints":
		for _, a := range args {
			s.taintFlag(a)
		}
	case flag == nil || flag.Field == nil:
		for _, a := range args {
			s.plainFlag(flag, a)
		}
	case flag.Field.IsMap():
		s.mapFlag(flag, args)
	case flag.Field.isList():
		list := value.ListOf()
		for _, a := range args {
			if v := s.parse(flag, a); v.Kind != value.List || list.IsUnknown() {
				list = value.UnknownValue
			} else {
				list.Items = append(list.Items, v.Items...)
			}
		}
		if s.moreFlags && list.IsKnown() { // a repeat would add to the list
			list.Items = append(list.Items, value.UnknownValue)
		}
		s.read(flag.Field, value.Cursor{Value: list, Path: args[0].At})
	default:
		for _, a := range args {
			s.read(flag.Field, value.Cursor{Value: s.parse(flag, a), Path: a.At})
		}
	}
}

func (s source) checkExists(name string, flag *Flag, at *problem.Path) {
	minor, problems := s.Version.Minor, s.Set.Problems
	switch {
	case flag == nil && s.Version.IsNewer():
		problems.Add(s.Version.unlisted(name, maps.Keys(AllFlags), problem.KubeletFlag), at, "--%s is not a kubelet flag up to 1.%d, and the kubelet exits on one that it does not know.%s", problem.Clip(name), Newest, problem.Suggest(name, maps.Keys(AllFlags)))
	case flag == nil:
		problems.Add(problem.KubeletFlag, at, "The kubelet exits on --%s, which it does not know.%s", problem.Clip(name), suggestFlag(name))
	case minor > flag.versions.Last:
		problems.Add(problem.KubeletFlag, at, "--%s was removed after Kubernetes 1.%d, and the kubelet exits on it. Remove it.", name, flag.versions.Last)
	case minor < flag.versions.First:
		problems.Add(problem.KubeletFlag, at, "--%s came with Kubernetes 1.%d. The kubelet of %s exits on it.", name, flag.versions.First, s.Version)
	}
}

func suggestFlag(name string) string {
	if f := Root.child(strings.ReplaceAll(name, "-", "_"), true); f != nil {
		return " Set " + f.Name.String() + " instead."
	}
	return problem.Suggest(name, maps.Keys(AllFlags))
}

func (s source) plainFlag(flag *Flag, a Arg) {
	e := setting.Entry{Key: setting.Key{Flags, a.Name}, Value: value.Str(a.Value), At: a.At, Name: problem.At("kubelet", "flags").Key(a.Name), Rank: s.rank, FromFlag: true}
	if shell.IsComputed(a.Value) {
		e.Value = value.UnknownValue
	} else if flag != nil {
		s.parse(flag, a)
		e.Same = (&Field{Type: flag.Type}).Same
	}
	if flag != nil && !strings.HasPrefix(a.Name, "storage-driver") {
		e.Show = setting.Plain
	}
	s.Set.Add(e)
}

func (s source) mapFlag(flag *Flag, args []Arg) {
	f := flag.Field
	var entries []setting.Entry
	for _, a := range args {
		for key, item := range (value.Cursor{Value: s.parse(flag, a)}).Pairs() {
			entries = append(entries, s.mapEntry(f, key, value.Cursor{Value: item.Value, Path: a.At}))
		}
	}
	cleared := s.entry(f, value.Cursor{Path: args[0].At}, value.MapOf(nil))
	switch {
	case s.rank == setting.Existing && f != FeatureGates:
		if entries == nil && f == TopologyManagerPolicyOptions {
			s.emptyTopology = &cleared
		}
		s.Set.Replace(f.key, cleared.At, append(entries, cleared)...)
		return
	case entries == nil && f == EvictionHard && !s.moreFlags:
		s.Set.Add(cleared)
	}
	for _, e := range entries {
		// A user's map means the same however it is given: its keys join the target's.
		e.FromFlag = s.rank == setting.Existing
		s.Set.Add(e)
	}
}

// IsClosed reports whether every quote in a piece of a command line is closed.
func IsClosed(line string) bool {
	_, err := systemd.Split(strings.ReplaceAll(line, "\n", " "))
	return err == nil
}

// Quoted writes words so that Words gives them back.
func Quoted(words []Word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		switch texts[i] = w.Text; {
		case strings.Contains(w.Text, `"`):
			texts[i] = "'" + w.Text + "'"
		case w.Text == "" || strings.ContainsAny(w.Text, " \t'"):
			texts[i] = `"` + w.Text + `"`
		}
	}
	return texts
}
