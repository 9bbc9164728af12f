package provider

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// wireType is a type in our terms and in the SDK's. It reads and writes the protocol's values.
type wireType struct {
	own schema.Type
	sdk tftypes.Type
}

func newWireType(t schema.Type) wireType { return wireType{own: t, sdk: protoType(t)} }

// received is a value from the CLI. The SDK's form has what ours leaves out, and must be sent back: the
// exact type of a passthrough, and every digit of its numbers.
type received struct {
	value.Value
	sdk tftypes.Value
}

func isNull(v *tfprotov6.DynamicValue) bool {
	if v == nil {
		return true
	}
	null, err := v.IsNull()
	return err == nil && null
}

func (t wireType) decode(v *tfprotov6.DynamicValue) (received, error) {
	if v == nil || len(v.MsgPack) == 0 {
		return received{}, errors.New("the CLI sent no value in MessagePack")
	}
	if err := checkDepth(v.MsgPack); err != nil {
		return received{}, err
	}
	return t.unmarshal(v)
}

func (t wireType) unmarshal(v *tfprotov6.DynamicValue) (received, error) {
	sdk, err := v.Unmarshal(t.sdk)
	if err != nil {
		return received{}, err
	}
	own, err := fromSDK(sdk, t.own)
	return received{Value: own, sdk: sdk}, err
}

// fromSDK converts a value. Inside a passthrough, declared is schema.Dynamic at every level.
func fromSDK(v tftypes.Value, declared schema.Type) (value.Value, error) {
	if !v.IsKnown() {
		return value.UnknownValue, nil
	}
	if v.IsNull() {
		return value.Value{}, nil
	}
	switch v.Type().(type) {
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		return listFromSDK(v, declared)
	case tftypes.Map, tftypes.Object:
		return mapFromSDK(v, declared)
	}
	return scalarFromSDK(v, declared)
}

func scalarFromSDK(v tftypes.Value, declared schema.Type) (value.Value, error) {
	switch t := v.Type(); {
	case t.Is(tftypes.String):
		var text string
		err := v.As(&text)
		return value.Str(text), err
	case t.Is(tftypes.Bool):
		var truth bool
		err := v.As(&truth)
		return value.Boolean(truth), err
	case t.Is(tftypes.Number):
		var number big.Float
		err := v.As(&number)
		return spellNumber(&number, declared), err
	}
	return value.Value{}, fmt.Errorf("a known value has the type %s", v.Type())
}

// spellNumber keeps every digit of a typed input. A passthrough's number is whole if it fits in
// 64 bits, and otherwise a float64, as the node's own programs read it.
func spellNumber(n *big.Float, declared schema.Type) value.Value {
	if n.IsInt() && n.MantExp(nil) <= 64 {
		return value.Value{Kind: value.Number, Text: n.Text('f', 0)}
	}
	if declared.Kind == value.Number {
		return value.Value{Kind: value.Number, Text: n.Text('f', -1)}
	}
	nearest, _ := n.Float64()
	return value.Float(nearest)
}

func listFromSDK(v tftypes.Value, declared schema.Type) (value.Value, error) {
	var items []tftypes.Value
	err := v.As(&items)
	list := value.ListOf(make([]value.Value, len(items))...)
	for i := 0; i < len(items) && err == nil; i++ {
		list.Items[i], err = fromSDK(items[i], declared.Item())
	}
	return list, err
}

// mapFromSDK leaves out a block's null attributes. Any other null stays, or a map of only nulls
// would look like {}, which can be a setting.
func mapFromSDK(v tftypes.Value, declared schema.Type) (value.Value, error) {
	var fields map[string]tftypes.Value
	if err := v.As(&fields); err != nil {
		return value.Value{}, err
	}
	isBlock := declared.Fields != nil
	out := value.MapOf(nil)
	for key, field := range fields {
		if isBlock && field.IsNull() {
			continue
		}
		converted, err := fromSDK(field, declared.Field(key))
		if err != nil {
			return value.Value{}, err
		}
		out.Fields[key] = converted
	}
	return out, nil
}
