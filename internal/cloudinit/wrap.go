package cloudinit

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// Wrap adds a plan to the existing parts. With no plan they stay as they are.
func (d *Document) Wrap(plan *work.Plan) target.Document {
	out := d.NewOutput()
	if plan != nil {
		out.AddFiles(plan.AllFiles(), plan.Early...)
		if plan.Entry != nil {
			out.addEntry(plan.Entry)
		}
		out.AddAdjustments(plan.Adjustments)
	}
	doc := target.MIME(out.Parts())
	if plan != nil {
		doc.Reshaped = "nothing in it starts the node"
	}
	return doc
}

// CheckPlan judges the existing data as it goes out: with a plan, or as it came.
func (d *Document) CheckPlan(plan *work.Plan) {
	isAdded := plan != nil
	d.Check(!isAdded)
	d.CheckArrives(Additions{Files: isAdded, Scripts: isAdded})
}

// addEntry has cloud-init enter the runner: once, or on each side of the existing data's own call.
func (o *Output) addEntry(entry *work.Entry) {
	script := func(command string) string { return "#!/bin/bash\nexec " + command }
	if !entry.IsAroundCall() {
		if len(o.existing.n.Timeline.Scripts) > 0 { // one of them may reboot the node
			o.AddFirst(script(entry.Enable))
		}
		o.AddStep("bootstrap", script(entry.Whole))
		return
	}
	lines := entry.Exports + work.ExitOnFailure(entry.Before) + entry.Shims
	inserted := o.EditCalls(entry.Calls, func(c timeline.Call) []shell.Edit { return []shell.Edit{c.Closest.Fill(lines)} })
	if !inserted || entry.HasHiddenCall {
		o.AddFirst(script(entry.Before))
	}
	// What follows someone else's call may read its status, or never run.
	if entry.After != "" {
		o.AddStep("after", script(entry.After))
	}
}
