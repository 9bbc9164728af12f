package kubelet

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// parse turns a flag's text into the value that the config file would hold.
func (s source) parse(flag *Flag, a Arg) value.Value {
	if shell.IsComputed(a.Value) && !flag.IsMap() {
		return value.UnknownValue
	}
	if flag.takesIP() && a.Value == "" { // IPVar in pkg/util/flag/flags.go
		s.Set.Problems.Add(problem.KubeletFlagSyntax, a.At, "The kubelet passes over an empty --%s, and panics if another follows it. Remove the flag, or give an IP address.", a.Name)
		return value.UnknownValue
	}
	grammar := flag
	if flag.Field == TopologyManagerPolicyOptions && s.Version.Minor >= topologyOptionList {
		grammar = &Flag{Type: flag.Type}
	}
	v, err := grammar.parse(a.Value)
	if err != nil {
		shown := value.Str(a.Value).Show()
		if flag.Field != nil && flag.Field.secret() {
			shown = value.Mask
		}
		s.Set.Problems.Add(problem.KubeletFlagSyntax, a.At, "The kubelet cannot read %s as the value of --%s: %v.", shown, a.Name, err)
		return value.UnknownValue
	}
	return v
}

func (f *Flag) parse(text string) (value.Value, error) {
	switch f.Type {
	case "bool":
		b, err := strconv.ParseBool(text)
		return value.Boolean(b), expected(err, "true or false")
	case "int32", "int64":
		n, err := strconv.ParseInt(text, 0, map[string]int{"int32": 32, "int64": 64}[f.Type])
		return value.Int(n), expected(err, "a whole number")
	case "uint32":
		n, err := strconv.ParseUint(text, 10, 31)
		return value.Int(int64(n)), expected(err, "a whole number from 0")
	case "duration":
		_, err := time.ParseDuration(text)
		return value.Str(text), expected(err, `a duration such as "90s"`)
	case "list:string":
		var set pflag.FlagSet
		items := set.StringSlice(f.Name, nil, "")
		err := set.Set(f.Name, text)
		return value.Strings(*items...), expected(err, "a list with commas between the items")
	case "list:struct":
		if f.Name == "vmodule" {
			return parseVModule(text)
		}
		return parseReservedMemory(text)
	}
	if elem, isMap := strings.CutPrefix(f.Type, "map:"); isMap {
		return f.parseMap(text, elem)
	}
	if f.takesIP() && !IsIP(text) {
		return value.UnknownValue, errors.New("it takes an IP address")
	}
	return value.Str(text), nil
}

func (f *Flag) takesIP() bool { return f.Field == Address || f.Field == HealthzBindAddress }

func expected(err error, what string) error {
	if err != nil {
		return errors.New("it takes " + what)
	}
	return nil
}

// separator stands between a key and its value in a map flag.
func (f *Flag) separator() string {
	switch f.Name {
	case "eviction-hard", "eviction-soft":
		return "<"
	case "manifest-url-header":
		return ":"
	}
	return "="
}

func (f *Flag) takesOnePair() bool { return strings.HasSuffix(f.Name, "-policy-options") }

func (f *Flag) parseMap(text, elem string) (value.Value, error) {
	out := value.MapOf(nil)
	items := strings.Split(text, ",")
	if f.takesOnePair() {
		items = []string{text}
		if strings.Count(text, "=") != 1 {
			return out, errors.New("it takes one key=value; repeat the flag for more")
		}
	}
	for _, item := range items {
		key, rest, paired := strings.Cut(item, f.separator())
		key, rest = strings.TrimSpace(key), strings.TrimSpace(rest)
		v, err := value.Str(rest), error(nil)
		switch {
		case item == "" || shell.IsComputed(key):
			continue
		case !paired && f.Name != "node-labels":
			err = errors.New("it takes pairs of the form key" + f.separator() + "value, with commas between them")
		case shell.IsComputed(rest):
			v = value.UnknownValue
		case elem == "bool":
			v, err = (&Flag{Type: elem}).parse(rest)
		case elem == "list:string":
			v = value.ListOf(append(out.Fields[key].Items, v)...)
		}
		if err != nil {
			return out, err
		}
		out.Fields[key] = v
	}
	return out, nil
}

func parseVModule(text string) (value.Value, error) {
	out := value.ListOf()
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		pattern, level, _ := strings.Cut(item, "=")
		n, err := strconv.ParseUint(level, 10, 31)
		if err != nil || pattern == "" {
			return out, errors.New("it takes pairs of the form pattern=level")
		}
		out.Items = append(out.Items, value.MapOf(value.Fields{"filePattern": value.Str(pattern), "verbosity": value.Int(int(n))}))
	}
	return out, nil
}

func parseReservedMemory(text string) (value.Value, error) {
	out := value.ListOf()
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		numa, pairs, _ := strings.Cut(item, ":")
		n, err := strconv.Atoi(numa)
		limits, pairErr := (&Flag{}).parseMap(pairs, "string")
		if err != nil || pairErr != nil || limits.IsEmpty() {
			return out, errors.New("it takes a NUMA node and its limits, as in 0:memory=1Gi, with semicolons between nodes")
		}
		out.Items = append(out.Items, value.MapOf(value.Fields{"numaNode": value.Int(n), "limits": limits}))
	}
	return out, nil
}

// Merge gives repeats of a map flag as one value, for a carrier that has each flag once.
func (f *Flag) Merge(values []string) string {
	joined := strings.Trim(strings.Join(values, ","), ",")
	if v, err := f.parse(joined); err == nil {
		return f.format(v)
	}
	return joined
}

// format is the inverse of parse.
func (f *Flag) format(v value.Value) string {
	var items []string
	for _, key := range v.Keys() {
		for _, text := range v.Fields[key].Texts() {
			items = append(items, key+f.separator()+text)
		}
		if v.Fields[key].Kind != value.List {
			items = append(items, key+f.separator()+v.Fields[key].Text)
		}
	}
	between := ","
	for _, item := range v.Items {
		switch f.Name {
		case "vmodule":
			item.Text = item.Get("filePattern").Text + "=" + item.Get("verbosity").Or(value.Int(0)).Text
		case "reserved-memory":
			item.Text, between = item.Get("numaNode").Or(value.Int(0)).Text+":"+(&Flag{}).format(item.Get("limits")), ";"
		}
		items = append(items, item.Text)
	}
	return v.Text + strings.Join(items, between)
}
