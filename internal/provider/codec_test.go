package provider

import (
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// drawn is one value in both forms: the SDK's, and what decode must make of its bytes.
type drawn struct {
	sdk  tftypes.Value
	want value.Value
}

var numbers = []string{"0", "-1", "110", "65536", "-2147483649", "9007199254740993", "9223372036854775807", "18446744073709551615", "0.5", "-1.25"}

// What a dynamic attribute may hold, beside null and unknown.
var dynamicTypes = []schema.Type{
	schema.String, schema.Number, schema.ListOf(schema.Bool), schema.MapOf(schema.Number),
	schema.Object(map[string]schema.Type{"a": schema.ListOf(schema.String), "b": schema.Number}),
}

func draw(t *rapid.T, typ schema.Type, inDynamic bool) drawn {
	sdk := protoType(typ)
	switch rapid.IntRange(0, 7).Draw(t, "presence") {
	case 0:
		return drawn{tftypes.NewValue(sdk, nil), value.Value{}}
	case 1:
		return drawn{tftypes.NewValue(sdk, tftypes.UnknownValue), value.UnknownValue}
	}
	return drawKnown(t, typ, inDynamic)
}

func drawKnown(t *rapid.T, typ schema.Type, inDynamic bool) drawn {
	sdk := protoType(typ)
	switch typ.Kind {
	case value.String:
		text := testkit.AnyText().Draw(t, "text")
		return drawn{tftypes.NewValue(sdk, text), value.Str(text)}
	case value.Bool:
		b := rapid.Bool().Draw(t, "bool")
		return drawn{tftypes.NewValue(sdk, b), value.Boolean(b)}
	case value.Number:
		text := rapid.SampledFrom(numbers).Draw(t, "number")
		n, _ := new(big.Float).SetPrec(512).SetString(text)
		return drawn{tftypes.NewValue(sdk, n), value.Value{Kind: value.Number, Text: text}}
	case value.List:
		items, want := []tftypes.Value{}, value.ListOf()
		for range rapid.IntRange(0, 2).Draw(t, "items") {
			item := draw(t, *typ.Elem, inDynamic)
			items, want.Items = append(items, item.sdk), append(want.Items, item.want)
		}
		return drawn{tftypes.NewValue(sdk, items), want}
	case value.Map:
		return drawMap(t, typ, inDynamic)
	default:
		return drawKnown(t, rapid.SampledFrom(dynamicTypes).Draw(t, "type"), true)
	}
}

func drawMap(t *rapid.T, typ schema.Type, inDynamic bool) drawn {
	types := typ.Fields
	if typ.Elem != nil {
		types = map[string]schema.Type{}
		for range rapid.IntRange(0, 2).Draw(t, "keys") {
			types[testkit.AnyText().Draw(t, "key")] = *typ.Elem
		}
	}
	fields, want := map[string]tftypes.Value{}, value.MapOf(nil)
	for _, key := range slices.Sorted(maps.Keys(types)) {
		field := draw(t, types[key], inDynamic)
		fields[key] = field.sdk
		// A block's null attribute is left out. Any other null stays.
		if field.want.MayBeSet() || typ.Elem != nil || inDynamic {
			want.Fields[key] = field.want
		}
	}
	return drawn{tftypes.NewValue(protoType(typ), fields), want}
}

func toWire(t rapid.TB, typ schema.Type, v tftypes.Value) *tfprotov6.DynamicValue {
	wire, err := tfprotov6.NewDynamicValue(protoType(typ), v)
	if err != nil {
		t.Fatal(err)
	}
	return &wire
}

func fromWire(t rapid.TB, typ schema.Type, data []byte) tftypes.Value {
	v, err := tfprotov6.DynamicValue{MsgPack: data}.Unmarshal(protoType(typ))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// fromDynamic reads a value through the SDK.
func fromDynamic(v tftypes.Value) value.Value {
	var (
		s      string
		b      bool
		n      big.Float
		items  []tftypes.Value
		fields map[string]tftypes.Value
	)
	switch {
	case !v.IsKnown():
		return value.UnknownValue
	case v.IsNull():
		return value.Value{}
	case v.As(&s) == nil:
		return value.Str(s)
	case v.As(&b) == nil:
		return value.Boolean(b)
	case v.As(&n) == nil && n.IsInt() && n.MantExp(nil) <= 64:
		return value.Value{Kind: value.Number, Text: n.Text('f', 0)}
	case v.As(&n) == nil:
		f, _ := n.Float64()
		return value.Float(f)
	case v.As(&items) == nil:
		list := value.ListOf()
		for _, item := range items {
			list.Items = append(list.Items, fromDynamic(item))
		}
		return list
	}
	_ = v.As(&fields) // nothing else is left
	out := value.MapOf(nil)
	for k, field := range fields {
		out.Fields[k] = fromDynamic(field)
	}
	return out
}

func TestDecodeKeepsEveryValueButABlocksNulls(t *testing.T) {
	for _, suite := range testkit.Suites() {
		typ := suite.Block.Type()
		testkit.Property(t, func(t *rapid.T) {
			config := drawKnown(t, typ, false)
			got, err := newWireType(typ).decode(toWire(t, typ, config.sdk))
			if err != nil || !value.Equal(got.Value, config.want) {
				t.Fatalf("%v\ngot  %s\nwant %s", err, got.JSON(), config.want.JSON())
			}
		})
	}
}

// Every output that a case has must read back through the SDK, and every input must stay as it was.
func TestAStateHasTheOutputsBesideItsInputs(t *testing.T) {
	for _, suite := range testkit.Suites() {
		typ := suite.Block.Type()
		wire := newWireType(typ)
		var all []value.Fields
		for _, c := range suite.Cases(t) {
			if outputs := suite.Build(c.Config).Outputs; outputs != nil {
				all = append(all, outputs)
			}
		}
		testkit.Property(t, func(t *rapid.T) {
			config := toWire(t, typ, drawKnown(t, typ, false).sdk)
			outputs := all[rapid.IntRange(0, len(all)-1).Draw(t, "case")]
			given, err := wire.decode(config)
			if err != nil {
				t.Fatal(err)
			}
			state, err := wire.encodeWith(given, outputs)
			if err != nil {
				t.Fatal(err)
			}
			before, after := fromDynamic(fromWire(t, typ, config.MsgPack)), fromDynamic(fromWire(t, typ, state.MsgPack))
			for name := range typ.Fields {
				want, isOutput := outputs[name]
				if !isOutput {
					want = before.Get(name)
				}
				if got := after.Get(name); !value.Equal(testkit.WithoutNulls(got), testkit.WithoutNulls(want)) {
					t.Fatalf("%s is %s, not %s", name, got.Show(), want.Show())
				}
			}
		})
	}
}

func TestTextIsAsTheStateFileWillHaveIt(t *testing.T) {
	for _, text := range []string{"caf\xe9", "\xff\xfe", "\xe6\x97", "caf\u00e9"} {
		var want string
		data, err := json.Marshal(text)
		if err = errors.Join(err, json.Unmarshal(data, &want)); err != nil || asState(text) != want {
			t.Errorf("%q is %q, not %q: %v", text, asState(text), want, err)
		}
	}
}

func TestDamagedRequestsAreErrors(t *testing.T) {
	typ := schema.Object(map[string]schema.Type{"a": schema.String})
	for _, data := range []string{"", "\x81", "\x81\xa1b\xc0", "\x81\xa1a\x01", "\xa1a"} {
		if v, err := newWireType(typ).decode(&tfprotov6.DynamicValue{MsgPack: []byte(data)}); err == nil {
			t.Errorf("%q gives %s", data, v.JSON())
		}
	}
}
