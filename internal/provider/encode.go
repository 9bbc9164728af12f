package provider

import (
	"fmt"
	"maps"
	"math/big"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (t wireType) encode(v value.Value) (*tfprotov6.DynamicValue, error) {
	sdk, err := toSDK(v, t.sdk)
	if err != nil {
		return nil, err
	}
	return t.marshal(sdk)
}

// encodeWith writes an object that came from the CLI, with some of its attributes replaced.
func (t wireType) encodeWith(object received, replaced value.Fields) (*tfprotov6.DynamicValue, error) {
	var attributes map[string]tftypes.Value
	if err := object.sdk.As(&attributes); err != nil {
		return nil, err
	}
	attributes = maps.Clone(attributes)
	for name, v := range replaced {
		sdk, err := toSDK(v, protoType(t.own.Field(name)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		attributes[name] = sdk
	}
	return t.marshal(tftypes.NewValue(t.sdk, attributes))
}

func (t wireType) marshal(v tftypes.Value) (*tfprotov6.DynamicValue, error) {
	wire, err := tfprotov6.NewDynamicValue(t.sdk, v)
	if err != nil {
		return nil, err
	}
	return &wire, nil
}

// toSDK converts a value that has the type t. Where t is any type, a map becomes an object and a list
// a tuple, as HCL would have them.
func toSDK(v value.Value, t tftypes.Type) (tftypes.Value, error) {
	switch v.Kind {
	case value.Null:
		return tftypes.NewValue(t, nil), nil
	case value.Unknown:
		return tftypes.NewValue(t, tftypes.UnknownValue), nil
	case value.Bool:
		return tftypes.NewValue(tftypes.Bool, v.IsTrue()), nil
	case value.String:
		return tftypes.NewValue(tftypes.String, asState(v.Text)), nil
	case value.Number:
		n, _, err := big.ParseFloat(v.Text, 10, cliPrecision, big.ToNearestEven)
		return tftypes.NewValue(tftypes.Number, n), err
	case value.List:
		return listToSDK(v, t)
	}
	return mapToSDK(v, t)
}

// cliPrecision is the number of bits with which the CLI reads a number in a configuration.
const cliPrecision = 512

func listToSDK(v value.Value, t tftypes.Type) (tftypes.Value, error) {
	var itemType tftypes.Type = tftypes.DynamicPseudoType
	switch t := t.(type) {
	case tftypes.List:
		itemType = t.ElementType
	case tftypes.Set:
		itemType = t.ElementType
	}
	items := make([]tftypes.Value, len(v.Items))
	types := make([]tftypes.Type, len(v.Items))
	for i, item := range v.Items {
		sdk, err := toSDK(item, itemType)
		if err != nil {
			return sdk, err
		}
		items[i] = sdk
		types[i] = sdk.Type()
	}
	if t.Is(tftypes.DynamicPseudoType) {
		t = tftypes.Tuple{ElementTypes: types}
	}
	return tftypes.NewValue(t, items), nil
}

func mapToSDK(v value.Value, t tftypes.Type) (tftypes.Value, error) {
	types := fieldTypes(v, t)
	fields := make(map[string]tftypes.Value, len(types))
	for key, fieldType := range types {
		sdk, err := toSDK(v.Fields[key], fieldType)
		if err != nil {
			return sdk, err
		}
		fields[asState(key)] = sdk
	}
	if t.Is(tftypes.DynamicPseudoType) {
		t = objectTypeOf(fields)
	}
	return tftypes.NewValue(t, fields), nil
}

// fieldTypes has each key that must be written: an object's every attribute, set or not, or else the keys of v.
func fieldTypes(v value.Value, t tftypes.Type) map[string]tftypes.Type {
	var elementType tftypes.Type = tftypes.DynamicPseudoType
	switch t := t.(type) {
	case tftypes.Object:
		return t.AttributeTypes
	case tftypes.Map:
		elementType = t.ElementType
	}
	types := make(map[string]tftypes.Type, len(v.Fields))
	for key := range v.Fields {
		types[key] = elementType
	}
	return types
}

func objectTypeOf(fields map[string]tftypes.Value) tftypes.Object {
	types := make(map[string]tftypes.Type, len(fields))
	for key, field := range fields {
		types[key] = field.Type()
	}
	return tftypes.Object{AttributeTypes: types}
}

// asState gives a string the one spelling that it has after a trip through the state file, whose
// JSON has U+FFFD for each byte that is not UTF-8. With any other, every plan would show a change.
func asState(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}
