package setting_test

import (
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// A source is written "rank key=value", with slashes in the key. A value of ? is unknown, and {} an empty map.
func entry(source string) setting.Entry {
	rank, rest, _ := strings.Cut(source, " ")
	name, text, _ := strings.Cut(rest, "=")
	key := strings.Split(name, "/")
	at := problem.At(rank)
	if rank == "existing" || rank == "dormant" {
		at = problem.At("existing_user_data")
	}
	special := map[string]value.Value{"?": value.UnknownValue, "{}": value.MapOf(nil), "[?]": value.ListOf(value.UnknownValue)}
	return setting.Entry{
		Key: key, Value: special[text].Or(value.Str(text)), At: at, Name: problem.At(key...), Show: setting.Plain,
		Rank:     map[string]setting.Rank{"baseline": setting.Baseline, "existing": setting.Existing, "dormant": setting.Existing, "input": setting.Input, "required": setting.Input}[rank],
		Dormant:  rank == "dormant",
		Required: rank == "required",
	}
}

func merge(policy setting.Policy, sources ...string) *setting.Set {
	set := &setting.Set{Problems: &problem.List{}}
	for _, source := range sources {
		switch source {
		case "unknown existing":
			set.AddUnknownExisting()
		case "unreadable":
			set.AddUnreadable()
		default:
			set.Add(entry(source))
		}
	}
	set.Resolve(policy)
	return set
}

// describe lists what holds, each with + if it is pending, = if it is in place, and ~ if neither is certain.
func describe(set *setting.Set) string {
	var words []string
	for _, e := range set.Under() {
		mark := "~"
		if e.IsPending() {
			mark = "+"
		} else if e.IsInPlace() {
			mark = "="
		}
		words = append(words, mark+strings.Join(e.Key, "/")+":"+e.Value.Text)
	}
	for _, p := range set.Problems.All() {
		words = append(words, p.Code.ID)
	}
	return strings.Join(words, " ")
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, sources, overrides, want string }{
		{"an input is pending", "input a=1", "", "+a:1"},
		{"equal inputs agree", "input a=1, input a=1", "", "+a:1"},
		{"unequal inputs conflict", "input a=1, input a=2", "a", "+a:1 conflict override-unused"},
		{"the existing data has it", "existing a=1, input a=1", "", "=a:1"},
		{"it has it, and does not apply it", "dormant a=1, input a=1", "", "+a:1"},
		{"nobody asks for what is dormant", "dormant a=1", "", "=a:1"},
		{"it has another", "existing a=1, input a=2", "", "+a:2 conflict"},
		{"an override", "existing a/b=1, input a/b=2", "a", "+a/b:2"},
		{"an override of something else", "existing a=1, input a=2", "b", "+a:2 conflict override-unused"},
		{"later existing data wins", "existing a=1, existing a=2", "", "=a:2 existing-shadowed"},
		{"a baseline loses quietly", "baseline a=1, baseline b=1, existing a=2", "", "=a:2 +b:1"},
		{"an empty map clears a baseline", "baseline a/b=1, input a={}", "", "+a:"},
		{"an empty map against existing keys", "existing a/b=1, input a={}", "", "+a: conflict"},
		{"an empty map against another input", "input a/b=1, input a={}", "", "+a: +a/b:1 conflict"},
		{"new keys join an existing map flag", "existing a={}, existing a/b=1, input a/c=1", "", "=a: =a/b:1 +a/c:1"},

		{"an unknown input may be null", "input a=?", "", ""},
		{"a required one may not", "required a=?", "", "+a:"},
		{"a known input holds beside it", "input a=?, input a=1", "", "+a:1"},
		{"it hides a baseline", "input a=?, baseline a/b=1, baseline c=1", "", "+c:1"},
		{"it cannot beat the existing data", "existing a=1, input a=?", "", "=a:1"},
		{"with an override it can", "existing a=1, input a=?", "a", ""},
		{"an unknown override may allow anything", "existing a=1, input a=2", "?", "+a:2"},
		{"a partly unknown input may agree", "existing a=1, input a=[?]", "", "~a:"},
		{"unknown existing data may have it", "unknown existing, input a=1, baseline b=1", "c", "~a:1"},
		{"unreadable data stays so", "unreadable, input a=1, baseline b=1", "c", "+a:1 +b:1"},
		{"a computed value is no conflict", "existing a=?, input a=1", "", "+a:1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			overrides := value.Strings(strings.Fields(c.overrides)...)
			if c.overrides == "?" {
				overrides = value.UnknownValue
			}
			set := merge(setting.Policy{Overrides: value.Cursor{Value: overrides}}, strings.Split(c.sources, ", ")...)
			if got := describe(set); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestValueTellsUnknownFromUnset(t *testing.T) {
	set := merge(setting.Policy{}, "input a/b=?", "input c=[?]")
	for _, c := range []struct {
		key   string
		kind  value.Kind
		waits bool
	}{{"a", value.Null, true}, {"a/b", value.Unknown, true}, {"a/b/c", value.Unknown, true}, {"a/c", value.Null, false}, {"c", value.List, true}} {
		key := strings.Split(c.key, "/")
		if set.Value(key...).Kind != c.kind || set.WaitsForApply(key...) != c.waits {
			t.Errorf("%s is %s, and waits: %t", c.key, set.Value(key...).Kind, set.WaitsForApply(key...))
		}
	}
	if set := merge(setting.Policy{}, "unreadable"); !set.Value("a").IsUnknown() || set.WaitsForApply() {
		t.Error("unreadable data may set anything, and apply will not tell")
	}
}

func TestATargetMayNeedNothing(t *testing.T) {
	set := merge(setting.Policy{NeedsNothing: func(e *setting.Entry) bool { return e.Leaf() == "a" }}, "input a=1", "input b=1")
	if got := describe(set); got != "=a:1 +b:1" {
		t.Error(got)
	}
}

func TestReplace(t *testing.T) {
	set := &setting.Set{Problems: &problem.List{}}
	set.Add(entry("existing a/b=1"))
	set.Add(entry("existing a/c=1"))
	set.Replace(setting.Key{"a"}, problem.At("later"), entry("existing a/c=1"))
	set.Resolve(setting.Policy{})
	if got := describe(set); got != "=a/c:1 existing-shadowed" {
		t.Error(got)
	}
}

func TestAConflictShowsNoMoreThanEitherSideMay(t *testing.T) {
	set := &setting.Set{Problems: &problem.List{}}
	secret := entry("existing a=hunter2")
	secret.Show = setting.Masked
	set.Add(secret)
	set.Add(entry("input a=hunter3"))
	set.Resolve(setting.Policy{})
	if problems := set.Problems.All(); len(problems) != 1 || strings.Contains(problems[0].Detail, "hunter") {
		t.Error(problems)
	}
}

func TestPhasesCannotBeMixed(t *testing.T) {
	for name, misuse := range map[string]func(){
		"adding after the merge": func() { merge(setting.Policy{}).Add(entry("input a=1")) },
		"reading before it":      func() { (&setting.Set{}).Get("a") },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it went through")
				}
			}()
			misuse()
		})
	}
}
