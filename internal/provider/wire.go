package provider

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The SDK builds and type-checks a value for each of the 250 attributes, set or not, on every call.
// Reading the wire format directly costs only as much as the user wrote.

func isNull(v *tfprotov6.DynamicValue) bool {
	return v == nil || bytes.Equal(v.MsgPack, []byte{msgpcode.Nil})
}

func decode(v *tfprotov6.DynamicValue, t schema.Type) (value.Value, error) {
	if v == nil || len(v.MsgPack) == 0 {
		return value.Value{}, errors.New("the CLI sent no configuration in MessagePack")
	}
	return decodeValue(msgpack.NewDecoder(bytes.NewReader(v.MsgPack)), t, false)
}

// decodeValue reads one value. free is true inside a dynamic one, whose objects are the user's own.
func decodeValue(dec *msgpack.Decoder, t schema.Type, free bool) (value.Value, error) {
	code, err := dec.PeekCode()
	switch {
	case err != nil:
		return value.Value{}, err
	case code == msgpcode.Nil:
		return value.Value{}, dec.DecodeNil()
	case msgpcode.IsExt(code):
		return value.UnknownValue, dec.Skip()
	}
	switch t.Kind {
	case value.String:
		s, err := dec.DecodeString()
		return value.Str(s), err
	case value.Bool:
		b, err := dec.DecodeBool()
		return value.Boolean(b), err
	case value.Number:
		n, err := decodeNumber(dec, code)
		if err != nil || !free {
			return n, err
		}
		return plainNumber(n, code)
	case value.List:
		n, err := dec.DecodeArrayLen()
		list := value.Value{Kind: value.List, Items: make([]value.Value, max(n, 0))}
		for i := 0; i < n && err == nil; i++ {
			list.Items[i], err = decodeValue(dec, t.Item(i), free)
		}
		return list, err
	case value.Map:
		return decodeMap(dec, t, free)
	default:
		return decodeDynamic(dec)
	}
}

func decodeNumber(dec *msgpack.Decoder, code byte) (value.Value, error) {
	switch {
	case msgpcode.IsString(code):
		s, err := dec.DecodeString()
		return value.Value{Kind: value.Number, Text: s}, err
	case code == msgpcode.Float || code == msgpcode.Double:
		f, err := dec.DecodeFloat64()
		return value.Float(f), err
	}
	n, err := dec.DecodeInt64()
	return value.Int(n), err
}

func decodeMap(dec *msgpack.Decoder, t schema.Type, free bool) (value.Value, error) {
	n, err := dec.DecodeMapLen()
	out := value.MapOf(nil)
	for i := 0; i < n && err == nil; i++ {
		var key string
		key, err = dec.DecodeString()
		if err != nil {
			break
		}
		elem, ok := t.Fields[key]
		if t.Elem != nil {
			elem = *t.Elem
		} else if !ok {
			return out, fmt.Errorf("the schema has no %q", key)
		}
		var v value.Value
		// A map's null element stays, or a map of only nulls would look like {}, which can be a setting.
		v, err = decodeValue(dec, elem, free)
		if v.MayBeSet() || t.Elem != nil || free {
			out.Fields[key] = v
		}
	}
	return out, err
}

// replace copies an object's bytes, with some of its attributes replaced.
func replace(object []byte, block schema.Block, with value.Fields) ([]byte, error) {
	in := bytes.NewReader(object)
	dec := msgpack.NewDecoder(in)
	out := bytes.NewBuffer(make([]byte, 0, len(object)+4096))
	enc := msgpack.NewEncoder(out)
	n, err := dec.DecodeMapLen()
	err = errors.Join(err, enc.EncodeMapLen(n))
	for i := 0; i < n && err == nil; i++ {
		key, keyErr := dec.DecodeString()
		start := len(object) - in.Len()
		err = errors.Join(keyErr, dec.Skip(), enc.EncodeString(key))
		if err != nil {
			break
		}
		raw := object[start : len(object)-in.Len()]
		v, replaced := with[key]
		if !replaced {
			out.Write(raw)
		} else {
			attr, _ := block.Attr(key)
			err = encodeValue(enc, v, attr.Type)
		}
	}
	return out.Bytes(), err
}

// asState gives a string the one spelling that it has after a trip through the state file, whose
// JSON has U+FFFD for each byte that is not UTF-8. With any other, every plan would show a change.
func asState(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

func encode(v value.Value, t schema.Type) (*tfprotov6.DynamicValue, error) {
	out := bytes.NewBuffer(make([]byte, 0, v.Size()+1024))
	err := encodeValue(msgpack.NewEncoder(out), v, t)
	return &tfprotov6.DynamicValue{MsgPack: out.Bytes()}, err
}

func encodeValue(enc *msgpack.Encoder, v value.Value, t schema.Type) error {
	if v.IsKnown() && t.Kind == value.Null {
		return encodeDynamic(enc, v)
	}
	switch v.Kind {
	case value.Null:
		return enc.EncodeNil()
	case value.Unknown:
		return enc.Encode(msgpack.RawMessage{msgpcode.FixExt1, 0, 0})
	case value.Bool:
		return enc.EncodeBool(v.IsTrue())
	case value.Number:
		return encodeNumber(enc, v.Text)
	case value.String:
		return enc.EncodeString(asState(v.Text))
	case value.List:
		err := enc.EncodeArrayLen(len(v.Items))
		for i, item := range v.Items {
			err = errors.Join(err, encodeValue(enc, item, t.Item(i)))
		}
		return err
	default:
		types := t.Fields
		if t.Elem != nil {
			types = make(map[string]schema.Type, len(v.Fields))
			for key := range v.Fields {
				types[key] = *t.Elem
			}
		}
		err := enc.EncodeMapLen(len(types))
		for key, elem := range types {
			err = errors.Join(err, enc.EncodeString(asState(key)), encodeValue(enc, v.Fields[key], elem))
		}
		return err
	}
}
