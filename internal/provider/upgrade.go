package provider

import (
	"bytes"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// derived are the outputs that an earlier release lacked or wrote otherwise, and that reach no node.
var derived = []string{pipeline.Findings.Name, "preview"}

// upgrade opens the state of an earlier release. The schema only gains attributes, and the CLI reads a missing one as null.
// The derived outputs are worked out from the state's inputs. Otherwise every resource would have a change in its
// first plan, and the CLI would put off the data sources that read it.
func (r *renderer) upgrade(state *tfprotov6.RawState) []byte {
	var attributes map[string]json.RawMessage
	if json.Unmarshal(state.JSON, &attributes) != nil {
		return state.JSON
	}
	preview := attributes["preview"]
	if attributes[pipeline.Findings.Name] != nil && (preview == nil || bytes.Contains(preview, []byte(userdata.DigestLine))) {
		return state.JSON
	}
	config, ok := r.read(state)
	if !ok { // the plan says what is wrong
		return state.JSON
	}
	oldSum := config.Get("sha256")
	for _, a := range r.block().Attrs {
		if a.Output {
			delete(config.Fields, a.Name)
		}
	}
	outputs := r.build(config).Outputs
	if !value.Equal(outputs["sha256"], oldSum) { // a correction, which the plan is to show
		delete(outputs, "preview")
	}
	for _, name := range derived {
		if outputs[name].IsKnown() {
			attributes[name] = json.RawMessage(outputs[name].JSON())
		}
	}
	upgraded, err := json.Marshal(attributes)
	if err != nil {
		return state.JSON
	}
	return upgraded
}

func (r *renderer) read(state *tfprotov6.RawState) (v value.Value, ok bool) {
	sdkType := protoType(r.typ())
	old, err := state.Unmarshal(sdkType)
	if err != nil {
		return v, false
	}
	wire, err := tfprotov6.NewDynamicValue(sdkType, old)
	if err != nil {
		return v, false
	}
	v, err = decode(&wire, r.typ())
	return v, err == nil
}
