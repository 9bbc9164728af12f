package kubelet

import (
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
	// Taints is every taint of the node if any is new, since the last list replaces the others.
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
const ComputedTaints = "The existing taints are worked out at boot, so they cannot be repeated beside the new ones, which would replace them. Move them into taint blocks."

// Hides reports whether the new taints would replace some that a script names outside the known part of its flags.
func (d Delivery) Hides(script, flags string) bool {
	const flag = "--register-with-taints"
	return len(d.Taints) > 0 && strings.Count(script, flag) > strings.Count(flags, flag)
}

// Deliver chooses, for each setting that the existing data lacks, the config file or a flag.
// It reports a setting that has no way to the kubelet.
func (k *Settings) Deliver() Delivery {
	d := Delivery{Config: value.MapOf(nil)}
	var last *Field
	for _, e := range k.Set.Pending(Fields) {
		switch f := FieldOf(e); {
		case f == nil:
			k.deliverConfig(&d, e, e.Value, e.Key[1:])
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
		if k.computedTaints {
			pending[0].Report(k.Set.Problems, problem.Conflict, ComputedTaints)
		}
		for _, e := range k.Set.Under(Taints) {
			d.Taints = append(d.Taints, TaintOf(e))
		}
	}
	return d
}

// fits reports whether text can stand unquoted on the node's command line.
func (k *Settings) fits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '"' || r == '\'' || r == '\\' && !k.Profile.Windows
	})
}

func (k *Settings) deliverFlag(d *Delivery, e *setting.Entry, name, text string) {
	if !k.fits(name + text) {
		e.Report(k.Set.Problems, problem.KubeletFlagSyntax, "Here %s has to travel as the flag --%s, and the node's command line does not keep spaces, quotes or backslashes.", e.Name, problem.Clip(name))
	}
	d.Flags = append(d.Flags, Arg{Name: name, Value: text, At: e.At})
}

func (k *Settings) deliverConfig(d *Delivery, e *setting.Entry, v value.Value, keys []string) {
	// The target's table has already refused the fields that never had a flag.
	if f := FieldOf(e); k.Profile.NoConfig && (f == nil || f.Flag != nil) {
		e.Report(k.Set.Problems, problem.Unsupported, "This target takes kubelet settings only as flags, and Kubernetes %s has no flag for %s.", k.Version, e.Name)
	}
	d.Config.Put(v.Clone(), keys...)
}

// hasFlag reports whether the field can travel as a flag.
func (k *Settings) hasFlag(f *Field) bool {
	return !k.Profile.NoFlags && f.Flag.In(max(k.Version.Minor, Oldest))
}

func (k *Settings) deliverField(d *Delivery, f *Field, e *setting.Entry) {
	v, inFile, lostZero := e.Value, e.Value, f.replaces(e.Value)
	if lostZero && !k.keepsZero(f, e) { // it means the default on every target and version; Check has warned
		v = f.Default(k.Version.Minor)
		if k.hasOldDropIn() {
			inFile = v
		}
	}
	if !k.hasFlag(f) && (!e.FromFlag || k.Profile.NoFlags) {
		k.deliverConfig(d, e, inFile, f.key[1:])
		return
	}
	existing, text := k.existingFlags[f.Flag.Name], f.Flag.format(v)
	if existing && f.isList() {
		d.Drop = append(d.Drop, f.Flag.Name)
	}
	must := existing || k.Profile.NoConfig || lostZero && k.keepsZero(f, e) || k.Profile.MainFile && v.IsEmpty() && f.Default(0).MayBeSet()
	byFlag := must || k.onlyByFlag(f) || (e.FromFlag || k.Profile.FlagsFirst) && k.fits(text) && !f.secret()
	if byFlag {
		k.deliverFlag(d, e, f.Flag.Name, text)
	}
	// The kubelet turns seccomp on if either says so, so a flag alone could not turn it off.
	if !byFlag || f.Path == "seccompDefault" && !k.Profile.NoConfig && !k.Profile.FlagsFirst {
		k.deliverConfig(d, e, inFile, f.key[1:])
	}
}

func (k *Settings) deliverMap(d *Delivery, f *Field, first *setting.Entry) {
	pending := k.Set.Pending(f.key...)
	own, whole := setting.Tree(pending, len(f.key)), k.Value(f.Path)
	existing := k.hasFlag(f) && k.existingFlags[f.Flag.Name]
	if own.Kind != value.Map { // not a map, and the check for that is off
		k.deliverConfig(d, first, own, f.key[1:])
		return
	}
	cleared := len(first.Key) == len(f.key)
	switch {
	case f.Flag != nil && f.Flag.takesOnePair(): // kubeadm's v1beta3 cannot repeat a flag
		if existing {
			d.Drop, own = append(d.Drop, f.Flag.Name), whole
		}
		k.deliverConfig(d, first, own, f.key[1:])
	case existing && (cleared || f.secret()):
		d.Drop = append(d.Drop, f.Flag.Name)
		k.deliverFlag(d, first, f.Flag.Name, f.Flag.format(whole))
	case existing, k.hasFlag(f) && (cleared || k.Profile.NoConfig && (f.Path == "featureGates" || whole.HasUnknown())): // repeats of a map flag add up
		k.deliverFlag(d, first, f.Flag.Name, f.Flag.format(own))
	case k.hasFlag(f) && (k.Profile.NoConfig || k.Profile.FlagsFirst && k.fits(f.Flag.format(whole)) && !f.secret() && f.Path != "featureGates") && !whole.HasUnknown():
		k.deliverFlag(d, first, f.Flag.Name, f.Flag.format(whole))
	case k.Profile.MainFile && f.Path == "evictionHard":
		k.deliverConfig(d, first, whole, f.key[1:])
	default:
		k.deliverConfig(d, first, own, f.key[1:])
	}
}
