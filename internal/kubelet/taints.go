package kubelet

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var (
	effects    = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
	eksEffects = map[string]string{"NO_SCHEDULE": "NoSchedule", "PREFER_NO_SCHEDULE": "PreferNoSchedule", "NO_EXECUTE": "NoExecute"}
)

// PlainEffect gives an effect Kubernetes' spelling, if it has EKS's.
func PlainEffect(text string) string { return cmp.Or(eksEffects[text], text) }

// EKSEffect gives an effect the spelling of EKS's API.
func EKSEffect(effect string) string {
	for spelt, plain := range eksEffects {
		if plain == effect {
			return spelt
		}
	}
	return effect
}

// Taint is identified by its key and effect.
type Taint struct{ Key, Value, Effect string }

// TaintOf reads an entry of the Taints domain.
func TaintOf(e *setting.Entry) Taint {
	i := strings.LastIndexByte(e.Leaf(), ':')
	return Taint{e.Leaf()[:i], e.Value.Text, e.Leaf()[i+1:]}
}

func (t Taint) String() string {
	if t.Value == "" {
		return t.Key + ":" + t.Effect
	}
	return t.Key + "=" + t.Value + ":" + t.Effect
}

// Object is the taint as the Kubernetes API spells it.
func (t Taint) Object() value.Value {
	fields := map[string]string{"key": t.Key, "effect": t.Effect}
	if t.Value != "" {
		fields["value"] = t.Value
	}
	return value.StringMap(fields)
}

// Startup is the attribute of a taint block that only Karpenter has a use for.
const Startup = "startup"

// ReadTaints reads a list of objects with key, value and effect.
func (k *Settings) ReadTaints(c value.Cursor, rank setting.Rank) {
	if c.IsNull() {
		return
	}
	isInput := rank == setting.Input
	if isInput {
		c = c.With(c.Clone())
		for _, block := range c.Items {
			delete(block.Fields, Startup)
		}
	}
	source{Settings: k, rank: rank, typed: isInput, hcl: isInput}.taintList(c)
}

func (s source) taintList(c value.Cursor) {
	var taints []value.Cursor
	for item := range c.Each() {
		taints = append(taints, item.With(s.convert(RegisterWithTaints, "struct", item)))
	}
	if c.IsUnknown() {
		s.addUnknown(setting.Key{Taints})
	} else if c.IsNull() || s.is(RegisterWithTaints, c, value.List) {
		s.taints(taints, c.At())
	}
}

// ReadJoinedTaints reads the taints among some flags, which the node adds to the others and does not put in their place.
func (k *Settings) ReadJoinedTaints(words []Word) {
	pair(words, &problem.List{}, func(a Arg, _, _ int) {
		if a.Name == "register-with-taints" {
			source{Settings: k, rank: setting.Existing, flag: true, joins: true}.taintFlag(a)
		}
	})
}

// HasComputedTaints reports whether some of the existing taints are worked out at boot.
func (k *Settings) HasComputedTaints() bool { return k.computedTaints }

func (s source) taintFlag(a Arg) {
	if s.rank == setting.Existing && !s.joins {
		s.computedTaints = shell.IsComputed(a.Value)
	}
	var taints []value.Cursor
	for spec := range strings.SplitSeq(a.Value, ",") {
		rest, effect, _ := strings.Cut(spec, ":")
		key, v, _ := strings.Cut(rest, "=")
		if a.Value == "" || shell.IsComputed(key+effect) {
			continue
		}
		taint := Taint{key, v, effect}.Object()
		if shell.IsComputed(v) {
			taint.Fields["value"] = value.UnknownValue
		}
		taints = append(taints, value.Cursor{Value: taint, Path: a.At})
	}
	s.taints(taints, a.At)
}

// taints adds one list. On the node, an existing list takes the place of those before it.
func (s source) taints(list []value.Cursor, at *problem.Path) {
	var entries []setting.Entry
	seen := map[string]bool{}
	for _, c := range list {
		key, effect := c.Get("key"), c.Get("effect")
		if s.typed {
			effect.Text = PlainEffect(effect.Text)
		}
		s.checkTaint(c, key, effect)
		if key.IsUnknown() || effect.IsUnknown() {
			s.addUnknown(setting.Key{Taints})
			continue
		}
		id := key.Text + ":" + effect.Text
		if seen[id] {
			s.Set.Problems.Add(problem.TaintRepeated, c.At(), "The taint %s is given twice. The API server refuses a node that repeats a key and effect.", problem.Clip(id))
			continue
		}
		seen[id] = true
		entries = append(entries, setting.Entry{
			Key: setting.Key{Taints, id}, Value: c.Get("value").Or(value.Str("")), At: c.At(), Name: problem.At("taint").Key(key.Text),
			Rank: s.rank, FromFlag: s.flag, Show: setting.Plain, Required: true,
		})
	}
	if s.rank == setting.Existing && !s.joins {
		s.Set.Replace(setting.Key{Taints}, at, entries...)
		return
	}
	for _, e := range entries {
		s.add(e)
	}
}

func (s source) checkTaint(c value.Cursor, key, effect value.Value) {
	report := func(attr, format string, args ...any) {
		at := c.At()
		if !s.flag && c.Get(attr).MayBeSet() {
			at = c.Attr(attr).Path.Line(int(c.Line))
		}
		s.Set.Problems.AddFor(problem.TaintInvalid, at, problem.At("taint"), format, args...)
	}
	if !key.IsUnknown() && len(content.IsLabelKey(key.Text)) > 0 {
		report("key", "%q is not a taint key. %s", problem.Clip(key.Text), keyRule)
	}
	if v := c.Get("value"); v.IsKnown() && len(content.IsLabelValue(v.Text)) > 0 {
		report("value", "%s is not a taint value. %s", v.Show(), valueRule)
	}
	if !effect.IsUnknown() && !slices.Contains(effects, effect.Text) {
		report("effect", "The effect %q is not %s.%s", problem.Clip(effect.Text), problem.OneOf(effects...), problem.Suggest(effect.Text, slices.Values(effects)))
	}
	if c.Get("timeAdded").IsKnown() {
		report("timeAdded", "The kubelet refuses a taint that has timeAdded. Remove it.")
	}
}

// TaintList is entries of the Taints domain as a list of objects.
func TaintList(entries []*setting.Entry) value.Value {
	list := value.ListOf()
	for _, e := range entries {
		list.Items = append(list.Items, TaintOf(e).Object())
	}
	return list
}
