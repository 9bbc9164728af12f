package provider

import (
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
)

// stateVersion is the schema version of the resources that render. In version 0 an absent single block
// is null, and findings may be missing. In version 1 such a block is an object of nulls.
const stateVersion = 1

// openState brings a stored state to the resource's current schema.
func openState(r localResource, version int64, stored *tfprotov6.RawState) (*tfprotov6.DynamicValue, []*tfprotov6.Diagnostic) {
	if version > r.resourceSchema().Version {
		return nil, failure("State from a newer provider", "Upgrade the provider to the release that wrote this state.")
	}
	if stored == nil {
		return nil, failure("Unreadable state", "The CLI sent none.")
	}
	upgraded, err := r.upgrade(stored.JSON)
	if err != nil {
		return nil, failure("Unreadable state", err.Error())
	}
	state := &tfprotov6.DynamicValue{JSON: upgraded}
	if r, renders := r.(*renderer); renders && version == 0 && r.addedOutputs != nil {
		if state, err = r.withAddedOutputs(state); err != nil {
			return nil, failure("Unreadable state", err.Error())
		}
	}
	return state, nil
}

// withAddedOutputs spares the first plan an update, which would put off whatever reads the resource, and so replace machines.
func (r *renderer) withAddedOutputs(state *tfprotov6.DynamicValue) (*tfprotov6.DynamicValue, error) {
	stored, err := r.typ().unmarshal(state)
	if err != nil {
		return nil, err
	}
	dropEmptyBlocks(r.block(), stored.Value)
	return r.typ().encodeWith(stored, r.addedOutputs(stored.Value))
}

// storedBlock is one block of a state file. Its attributes stay as they were written, and the CLI reads a missing one as null.
type storedBlock map[string]json.RawMessage

// upgrade serves every version alike, because a release may add a block without a new version.
func (r *renderer) upgrade(stored []byte) ([]byte, error) {
	state, err := withEveryBlock(r.block(), stored)
	if err != nil {
		return nil, err
	}
	if state[pipeline.Findings.Name] == nil {
		state[pipeline.Findings.Name] = json.RawMessage("[]")
	}
	return json.Marshal(state)
}

// withEveryBlock reads a stored block, and spells each nested block that it lacks as the CLI does in a
// configuration. Any other spelling would show as a change in the first plan.
func withEveryBlock(b schema.Block, stored json.RawMessage) (storedBlock, error) {
	var block storedBlock
	if err := unmarshalIfPresent(stored, &block); err != nil {
		return nil, err
	}
	if block == nil {
		block = storedBlock{}
	}
	for _, child := range b.Blocks {
		complete := completeSingle
		if child.Repeat {
			complete = completeRepeated
		}
		completed, err := complete(child, block[child.Name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", child.Name, err)
		}
		block[child.Name] = completed
	}
	return block, nil
}

func completeSingle(b schema.Block, stored json.RawMessage) (json.RawMessage, error) {
	block, err := withEveryBlock(b, stored)
	if err != nil {
		return nil, err
	}
	return json.Marshal(block)
}

func completeRepeated(b schema.Block, stored json.RawMessage) (json.RawMessage, error) {
	var items []json.RawMessage
	if err := unmarshalIfPresent(stored, &items); err != nil {
		return nil, err
	}
	blocks := make([]storedBlock, len(items))
	for i, item := range items {
		block, err := withEveryBlock(b, item)
		if err != nil {
			return nil, err
		}
		blocks[i] = block
	}
	return json.Marshal(blocks)
}

func unmarshalIfPresent[T storedBlock | []json.RawMessage](stored json.RawMessage, into *T) error {
	if stored == nil {
		return nil
	}
	return json.Unmarshal(stored, into)
}
