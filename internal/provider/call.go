package provider

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (s *server) CallFunction(ctx context.Context, req *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	f, exists := functions()[req.Name]
	if !exists {
		return s.ProviderServer.CallFunction(ctx, req)
	}
	result, err := s.call(f, req.Arguments)
	if err != nil {
		return &tfprotov6.CallFunctionResponse{Error: &tfprotov6.FunctionError{Text: err.Error()}}, nil //nolint:nilerr // the response carries it
	}
	return &tfprotov6.CallFunctionResponse{Result: result}, nil
}

func (s *server) call(f function, arguments []*tfprotov6.DynamicValue) (result *tfprotov6.DynamicValue, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in the provider. Please report this: %v\n%s", cause, debug.Stack())
		}
	}()
	growStack(0)
	answer, err := s.evaluate(f, arguments)
	if err != nil {
		return nil, err
	}
	result, err = f.result.encode(answer)
	if err != nil {
		return nil, fmt.Errorf("a fault in the provider. Please report this: %w", err)
	}
	return result, nil
}

func (s *server) evaluate(f function, arguments []*tfprotov6.DynamicValue) (value.Value, error) {
	args := make([]value.Value, len(arguments))
	for i, wire := range arguments {
		arg := s.readArgument(f, i, wire)
		if errors.Is(arg.err, errTooDeep) && f.refuse != nil {
			return f.refuse(pipeline.Result{Problems: tooDeep()})
		}
		if arg.err != nil {
			return value.Value{}, fmt.Errorf("unreadable request: %w", arg.err)
		}
		args[i] = arg.value
	}
	return f.call(args)
}

// argument is what came of reading one.
type argument struct {
	value value.Value
	err   error
}

func (s *server) readArgument(f function, position int, wire *tfprotov6.DynamicValue) argument {
	if wire == nil || len(wire.MsgPack) == 0 { // OpenTofu sends a null like this
		return argument{}
	}
	if position < len(f.parameters) {
		return asArgument(newWireType(f.parameters[position].Type).decode(wire))
	}
	return s.layers.get(wire.MsgPack, func() argument { return asArgument(s.dynamic.decode(wire)) })
}

func asArgument(given received, err error) argument { return argument{value: given.Value, err: err} }
