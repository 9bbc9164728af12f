package provider

import (
	"bytes"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
)

// dynamicReader reads values of any type. A fleet's layers differ in their values and share their
// types, and the SDK takes longer over a type than over its value, so each type is read once.
type dynamicReader struct{ types recent[tftypes.Type] }

func (r *dynamicReader) decode(wire *tfprotov6.DynamicValue) (received, error) {
	if err := checkDepth(wire.MsgPack); err != nil {
		return received{}, err
	}
	if head, body, isPair := cutType(wire.MsgPack); isPair {
		if t := r.types.get(head, func() tftypes.Type { return typeIn(head) }); t != nil {
			return wireType{own: schema.Dynamic, sdk: t}.unmarshal(&tfprotov6.DynamicValue{MsgPack: body})
		}
	}
	return newWireType(schema.Dynamic).unmarshal(wire)
}

// cutType splits a value after its type. The two are sent as a pair, unless the type is not known
// (Terraform, docs/plugin-protocol/object-wire-format.md).
func cutType(data []byte) (head, body []byte, isPair bool) {
	rest := bytes.NewReader(data)
	dec := msgpack.NewDecoder(rest)
	if n, err := dec.DecodeArrayLen(); err != nil || n != 2 || dec.Skip() != nil {
		return nil, nil, false
	}
	end := len(data) - rest.Len()
	return data[:end], data[end:], true
}

// typeIn has the SDK read a null of the type, since its parser of types is not public. It is nil for a damaged one.
func typeIn(head []byte) tftypes.Type {
	null, err := tfprotov6.DynamicValue{MsgPack: slices.Concat(head, []byte{msgpcode.Nil})}.Unmarshal(tftypes.DynamicPseudoType)
	if err != nil {
		return nil
	}
	return null.Type()
}
