package provider

import (
	"maps"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// reports are the outputs that are written for people, and reach no node. A new release may word them otherwise.
var reports = []string{pipeline.Findings.Name, "preview"}

// heldReports returns the reports that a plan must have in place of the new ones, so that they are never
// its only change. The CLI puts off each data source that reads a resource with any change, and a machine
// whose user data comes through that data source would be replaced.
func heldReports(prior, planned value.Value) value.Fields {
	held := value.Fields{}
	onlyReportsDiffer := value.Equal(withoutReports(prior), withoutReports(planned))
	for _, name := range reports {
		if value.Equal(prior.Get(name), planned.Get(name)) {
			continue
		}
		if onlyReportsDiffer {
			held[name] = prior.Get(name)
		} else if planned.HasUnknown() { // the plan at apply may find that nothing else differs
			held[name] = value.UnknownValue
		}
	}
	return held
}

func withoutReports(state value.Value) value.Value {
	state.Fields = maps.Clone(state.Fields)
	for _, name := range reports {
		delete(state.Fields, name)
	}
	return state
}
