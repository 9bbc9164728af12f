package kubelet

import (
	"slices"
	"strings"
	"unicode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Delivery is what a target must add, after the existing data, for the kubelet to run as merged.
type Delivery struct {
	// Config is laid over the config file.
	Config value.Value
	// Flags go at the end of the command line. Labels are among them.
	Flags []Arg
	// Taints is every taint of the node if any is new, since the last list replaces the others. With JoinsTaints it is the new ones.
	Taints []Taint
	// Drop names existing flags that must go, because a repeat would add to them.
	Drop []string
}

// CommandLine is Flags and Taints as words.
func (d Delivery) CommandLine() []string {
	var words, taints []string
	for _, a := range d.Flags {
		words = append(words, a.String())
	}
	for _, t := range d.Taints {
		taints = append(taints, t.String())
	}
	if taints != nil {
		words = append(words, "--register-with-taints="+strings.Join(taints, ","))
	}
	return words
}

// ComputedTaints is the message for a new taint beside existing ones that are not known.
const ComputedTaints = "The existing taints are worked out at boot, so they cannot be repeated with the new ones, which would replace them. Move them into taint blocks."

// HidesTaints reports whether a script names taints outside the known part of its flags.
func HidesTaints(script, flags string) bool {
	const flag = "--register-with-taints"
	return strings.Count(script, flag) > strings.Count(flags, flag)
}

// deliver chooses, for each setting that the existing data lacks, the config file or a flag.
func (k *Lowered) deliver() Delivery {
	d := Delivery{Config: value.MapOf(nil)}
	var last *Field
	for _, e := range k.Set.Pending(Fields) {
		f := FieldOf(e)
		if f == nil {
			k.deliverConfig(&d, e, e.Value, e.Key[1:])
			continue
		}
		// The choice between the file and a flag depends on the whole value.
		if k.Set.WaitsForApply(f.key...) && (f.IsMap() || e.Value.HasUnknown()) {
			continue
		}
		switch {
		case f.IsMap() && f != last:
			last = f
			k.deliverMap(&d, f, e)
		case !f.IsMap():
			k.deliverField(&d, f, e)
		}
	}
	for _, e := range k.Set.Pending(Flags) {
		k.deliverFlag(&d, e, e.Leaf(), e.Value.Text)
	}
	if labels := k.Set.Pending(Labels); len(labels) > 0 {
		d.Flags = append(d.Flags, Arg{Name: "node-labels", Value: AllFlags["node-labels"].format(setting.Tree(labels, 1))})
	}
	if pending := k.Set.Pending(Taints); len(pending) > 0 {
		if !k.Profile.JoinsTaints {
			if k.computedTaints {
				pending[0].Report(k.Set.Problems, problem.Conflict, ComputedTaints)
			}
			pending = k.Set.Under(Taints)
		}
		for _, e := range pending {
			d.Taints = append(d.Taints, TaintOf(e))
		}
	}
	return d
}

// fits reports whether text can stand unquoted on the node's command line.
func (k *Lowered) fits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		if k.Profile.KeepsSpaces {
			return unicode.IsControl(r)
		}
		if r == '\\' {
			return !k.Profile.Windows
		}
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`"'`, r)
	})
}

func (k *Lowered) deliverFlag(d *Delivery, e *setting.Entry, name, text string) {
	if !k.fits(name + text) {
		e.Report(k.Set.Problems, problem.KubeletFlagSyntax, "Here %s has to travel as the flag --%s, and the node's command line does not keep spaces, quotes or backslashes.", e.Name, problem.Clip(name))
	}
	d.Flags = append(d.Flags, Arg{Name: name, Value: text, At: e.At})
}

func (k *Lowered) deliverConfig(d *Delivery, e *setting.Entry, v value.Value, keys []string) {
	// The target's table has already refused the fields that never had a flag.
	if f := FieldOf(e); k.Profile.NoConfig && (f == nil || f.Flag != nil) {
		e.Report(k.Set.Problems, problem.Unsupported, "This target takes kubelet settings only as flags, and Kubernetes %s has no flag for %s.", k.Version, e.Name)
	}
	d.Config.Put(v.Clone(), keys...)
}

// hasFlag reports whether the field can travel as a flag.
func (k *Lowered) hasFlag(f *Field) bool {
	return !k.Profile.NoFlags && f.Flag.In(k.Version.Minor)
}

func (k *Lowered) deliverField(d *Delivery, f *Field, e *setting.Entry) {
	asFlag, inFile := e.Value, e.Value
	// A lost zero means the default on every target and version. The rules warn of it.
	if k.losesZero(f, e) {
		asFlag = f.DefaultIn(k.Version)
		if k.hasOldDropIn() {
			inFile = asFlag
		}
	}
	// A flag that this version lacks is rendered as given if its check is off.
	givenAsFlag := e.FromFlag && !k.Profile.NoFlags
	if !k.hasFlag(f) && !givenAsFlag {
		k.deliverConfig(d, e, inFile, f.Keys())
		return
	}
	if k.existingFlags[f.Flag.Name] && f.isList() {
		d.Drop = append(d.Drop, f.Flag.Name)
	}
	text := f.Flag.format(asFlag)
	if !k.needsFlag(f, e, asFlag) && !k.prefersFlag(f, e, text) {
		k.deliverConfig(d, e, inFile, f.Keys())
		return
	}
	k.deliverFlag(d, e, f.Flag.Name, text)
	// The kubelet turns seccomp on if either says so, so a flag alone could not turn it off (cmd/kubelet/app/server.go).
	if f == SeccompDefault && !k.Profile.NoConfig && !k.Profile.FlagsFirst {
		k.deliverConfig(d, e, inFile, f.Keys())
	}
}

// needsFlag reports whether the value would be lost, or beaten, in the config file.
func (k *Lowered) needsFlag(f *Field, e *setting.Entry, v value.Value) bool {
	if k.Profile.NoConfig || k.existingFlags[f.Flag.Name] || k.onlyByFlag(f) || slices.Contains(k.Profile.OwnFlags, f) {
		return true
	}
	usefulZero := f.replaces(e.Value) && k.keepsZero(f, e)
	clearsDefault := k.Profile.MainFile && v.IsEmpty() && f.Default().IsKnown()
	return usefulZero || clearsDefault
}

// prefersFlag reports whether a flag is the user's or the target's choice, and can hold the text.
func (k *Lowered) prefersFlag(f *Field, e *setting.Entry, text string) bool {
	chosen := e.FromFlag || k.Profile.FlagsFirst
	return chosen && k.fits(text) && !f.secret()
}

// deliverMap sends a map's new keys, or all of its keys where the way replaces the map.
func (k *Lowered) deliverMap(d *Delivery, f *Field, first *setting.Entry) {
	added := setting.Tree(k.Set.Pending(f.key...), len(f.key))
	if added.Kind != value.Map { // the check for that is off
		k.deliverConfig(d, first, added, f.Keys())
		return
	}
	all := k.Value(f)
	hasFlag := k.hasFlag(f)
	gatesNeedFlag := hasFlag && f == FeatureGates && k.gatesTravelAsFlag()
	onCommandLine := gatesNeedFlag || (hasFlag && k.existingFlags[f.Flag.Name])
	cleared := len(first.Key) == len(f.key)
	switch {
	case f.Flag != nil && f.Flag.takesOnePair(): // kubeadm's v1beta3 cannot repeat a flag
		if onCommandLine {
			d.Drop, added = append(d.Drop, f.Flag.Name), all
		}
		k.deliverConfig(d, first, added, f.Keys())
	case onCommandLine && (cleared || f.secret()):
		d.Drop = append(d.Drop, f.Flag.Name)
		k.deliverFlag(d, first, f.Flag.Name, f.Flag.format(all))
	case onCommandLine || (hasFlag && cleared): // repeats of a map flag add up
		k.deliverFlag(d, first, f.Flag.Name, f.Flag.format(added))
	case hasFlag && k.Profile.NoConfig:
		// Only the flag for gates adds to the file's keys (kubeletConfigFlagPrecedence, cmd/kubelet/app/server.go).
		if f == FeatureGates || all.HasUnknown() {
			all = added
		}
		k.deliverFlag(d, first, f.Flag.Name, f.Flag.format(all))
	case hasFlag && k.prefersMapFlag(f, all):
		k.deliverFlag(d, first, f.Flag.Name, f.Flag.format(all))
	case k.Profile.MainFile && f == EvictionHard:
		k.deliverConfig(d, first, all, f.Keys())
	default:
		k.deliverConfig(d, first, added, f.Keys())
	}
}

// prefersMapFlag reports whether a target that prefers flags can give the whole map as one.
func (k *Lowered) prefersMapFlag(f *Field, all value.Value) bool {
	if !k.Profile.FlagsFirst || f.secret() || f == FeatureGates {
		return false
	}
	return !all.HasUnknown() && k.fits(f.Flag.format(all))
}
