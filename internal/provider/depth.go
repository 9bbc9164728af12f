package provider

import (
	"bytes"
	"errors"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// maxDepth bounds the nesting of a value from the CLI. The SDK has no limit, and its time grows with the
// square of the depth: milliseconds at this one, and seconds at the 5,000 that the CLI can send.
const maxDepth = 512

var errTooDeep = errors.New("the value is nested too deeply")

func tooDeep() []problem.Problem {
	var problems problem.List
	problems.Add(problem.InputTooLarge, nil, "An input is nested deeper than %d levels.", maxDepth)
	return problems.All()
}

// checkDepth returns errTooDeep as soon as it has passed maxDepth.
func checkDepth(data []byte) error {
	return skipValue(msgpack.NewDecoder(bytes.NewReader(data)), maxDepth)
}

func skipValue(dec *msgpack.Decoder, levelsLeft int) error {
	if levelsLeft < 0 {
		return errTooDeep
	}
	children, err := skipToChildren(dec)
	for i := 0; i < children && err == nil; i++ {
		err = skipValue(dec, levelsLeft-1)
	}
	return err
}

// skipToChildren passes over a scalar, or over the head of a list or map. A map's keys count as children.
func skipToChildren(dec *msgpack.Decoder) (children int, err error) {
	code, err := dec.PeekCode()
	switch {
	case err != nil:
		return 0, err
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		return dec.DecodeArrayLen()
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		pairs, err := dec.DecodeMapLen()
		return 2 * pairs, err
	}
	return 0, dec.Skip()
}
