package ports

import (
	"math"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Allocation describes nodeconfig_port_allocation.
var Allocation = func() schema.Block {
	tenant := map[string]schema.Type{}
	for _, role := range Roles {
		tenant[role.Name] = schema.Number
	}
	names := schema.ListOf(schema.String)
	names.IsSet = true
	return schema.Block{
		Name: "nodeconfig_port_allocation",
		Doc:  "Gives each Usernetes tenant four ports, and keeps them in state. They are known at plan, and no change moves a tenant.",
		Attrs: []schema.Attr{
			{Name: "tenants", Type: names, Required: true, Doc: "The tenants' names."},
			schema.Integer("from", 20000, "The first port of the range, from 1024.").Require(),
			schema.Integer("to", 29999, "The last port of the range.").Require(),
			schema.Texts("exclude", "20022", "Ports to leave out, such as `20022`, `20053/udp` or `20100-20199`. The ports that a node uses inside are always left out."),
			schema.Integer("slots", 2, "Reserves each tenant's ports for this many job slots. The default is 1."),
			schema.Result("job_port_step", schema.Number, "With more than one slot: the `job_port_step` for every tenant's bundle. It stays while it fits."),
			schema.Result("freed", schema.ListOf(schema.Number), "The ports of tenants that have left, the oldest first. They are handed out only when no unused one is left. It is null if there are none."),
			schema.Result("ports", schema.MapOf(schema.Object(tenant)), "Each tenant's `api_server`, `etcd`, `kubelet` and `flannel`."),
		},
	}
}()

// MaxSlots is the most job slots that a tenant can have, since each takes a share of the subnets.
const MaxSlots = 28

// readPool is the ports that may be handed out. While an input is unknown it is as wide as it can turn
// out to be, and complete is false.
func readPool(config value.Cursor, problems *problem.List) (pool *Pool, complete bool) {
	for _, a := range Allocation.Attrs {
		if a.Required && config.Get(a.Name).IsNull() {
			problems.Add(problem.ValueMissing, problem.At(a.Name), "%s must be set.", a.Name)
		}
	}
	from, to, exclude := config.Attr("from"), config.Attr("to"), config.Attr("exclude")
	pool = &Pool{From: readEnd(from, Unprivileged, problems), To: readEnd(to, math.MaxUint16, problems)}
	if from.IsKnown() && to.IsKnown() && pool.From > pool.To {
		problems.Add(problem.PortRange, to.Path, "The range ends at %d, before it starts.", pool.To)
	}
	for _, text := range exclude.Texts() {
		if !pool.Exclude(text) {
			problems.Add(problem.ValueInvalid, exclude.Path, `%q is not a port such as "20022" or "20053/udp", or a range such as "20100-20199".`, problem.Clip(text))
		}
	}
	pool.Slots, _ = config.Attr("slots").Between(problem.ValueUnusable, problems, 1, MaxSlots)
	return pool, from.IsKnown() && to.IsKnown() && !exclude.HasUnknown() && !config.Get("slots").IsUnknown()
}

func readEnd(end value.Cursor, widest int64, problems *problem.List) int64 {
	if !end.IsKnown() {
		return widest
	}
	n, isWhole := end.Int64()
	if !isWhole || n < Unprivileged || n > math.MaxUint16 {
		problems.Add(problem.PortRange, end.Path, "%s is not a whole number from %d to 65535. A rootless node cannot publish a lower port.", end.Show(), Unprivileged)
	}
	return n
}

// CheckAllocation judges a configuration without its state.
func CheckAllocation(config value.Value, problems *problem.List) {
	if pool, complete := readPool(value.Cursor{Value: config}, problems); complete && !problems.Failed() {
		pool.CheckShared(problems)
	}
}

// PlanAllocation returns the outputs, given the state. Every settled tenant keeps its ports,
// whatever else is unknown: an unknown port would replace its hosts.
func PlanAllocation(config, prior value.Value, problems *problem.List) value.Fields {
	pool, complete := readPool(value.Cursor{Value: config}, problems)
	tenants, held := config.Get("tenants"), map[string]Tenant{}
	for name, ports := range prior.Get("ports").Fields {
		var tenant Tenant
		for i, role := range Roles {
			tenant[i], _ = ports.Get(role.Name).Int64()
		}
		held[name] = tenant
	}
	// A map with an unknown key is unknown as a whole, so there is no plan that would keep the others' ports.
	if tenants.HasUnknown() && len(held) > 0 {
		problems.Add(problem.PortAllocation, problem.At("tenants"), "A tenant's name is not known until apply. That would make every tenant's ports unknown in this plan, "+
			"and replace the hosts that use them. Give the name from a value that is known now, or first apply what it comes from with -target.")
	}
	names := tenants.Texts()
	outputs := value.Fields{"ports": value.UnknownValue, "job_port_step": value.UnknownValue, "freed": value.UnknownValue}
	if config.Get("slots").IsNull() {
		outputs["job_port_step"] = value.Value{}
	}
	if tenants.HasUnknown() || problems.Failed() {
		return outputs
	}
	if !complete {
		outputs["ports"] = portsValue(pool.Keep(held, names, problems), names)
		return outputs
	}
	state := State{Tenants: held}
	state.Step, _ = prior.Get("job_port_step").Int64()
	for _, item := range prior.Get("freed").Items {
		port, _ := item.Int64()
		state.Freed = append(state.Freed, port)
	}
	return pool.Allocate(state, names, problems).outputs(names)
}

// outputs has null for what there is none of, as a state of an earlier release has.
func (s State) outputs(names []string) value.Fields {
	outputs := value.Fields{"ports": portsValue(s.Tenants, names), "job_port_step": {}, "freed": {}}
	if s.Step > 0 {
		outputs["job_port_step"] = value.Int(s.Step)
	}
	var freed []value.Value
	for _, port := range s.Freed {
		freed = append(freed, value.Int(port))
	}
	if freed != nil {
		outputs["freed"] = value.ListOf(freed...)
	}
	return outputs
}

// portsValue has the named tenants. One that is not in the allocation is unknown.
func portsValue(allocation map[string]Tenant, names []string) value.Value {
	all := value.Fields{}
	for _, name := range names {
		all[name] = value.UnknownValue
	}
	for name, tenant := range allocation {
		ports := value.Fields{}
		for i, role := range Roles {
			ports[role.Name] = value.Int(tenant[i])
		}
		all[name] = value.MapOf(ports)
	}
	return value.MapOf(all)
}

// ImportAllocation is the state that an import id stands for.
func ImportAllocation(id string, problems *problem.List) value.Value {
	allocation, err := ParseAllocation(id)
	if err != nil {
		problems.Add(problem.PortAllocation, nil, "The import id cannot be read: %v.", err)
	}
	ports := portsValue(allocation, nil)
	return value.MapOf(value.Fields{"ports": ports, "tenants": value.Strings(ports.Keys()...)})
}
