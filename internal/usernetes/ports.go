package usernetes

import (
	"fmt"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// kubeletPort is the place of the kubelet in ports.Roles.
const kubeletPort = 2

func (b *bundle) readPorts() {
	slots, step := b.readSlotInput("job_slots", 1, ports.MaxSlots), b.readSlotInput("job_port_step", 0, 60000)
	if count, _ := slots.Int64(); count > 1 && b.config.Get("job_port_step").IsNull() {
		b.problems.Add(problem.ValueUnusable, problem.At("job_slots"), "Each further slot takes further ports, which may be another tenant's. Set job_port_step: to that of a nodeconfig_port_allocation with as many slots, or to a step whose ports are free.")
		step = value.UnknownValue
	}
	// Until both are known, only the first slot is certain.
	b.slots = 1
	if slots.IsKnown() && step.IsKnown() {
		b.slots, _ = slots.Int64()
		b.step, _ = step.Int64()
	}
	for i := range ports.Roles {
		b.ports[i] = b.readPort(i)
	}
	b.hostPorts = b.checkHostPorts()
	if value.ListOf(append(b.ports[:], slots, step)...).HasUnknown() {
		b.hostPorts = value.UnknownValue
	}
}

func (b *bundle) readSlotInput(input string, standard, most int64) value.Value {
	c := b.config.Attr(input)
	if c.IsKnown() && len(b.config.Get("node").Items) > 0 {
		b.problems.Add(problem.UsernetesNodes, c.At(), "Slots are for batch jobs, which have no node blocks. Remove one or the other.")
	}
	if _, ok := c.Between(problem.ValueUnusable, b.problems, 1, most); c.IsKnown() && !ok {
		return value.UnknownValue
	}
	return c.Or(value.Int(standard))
}

func (b *bundle) readPort(i int) value.Value {
	role := ports.Roles[i]
	c := b.config.Attr("ports", role.Name)
	if i == kubeletPort && c.IsNull() {
		c = b.config.Attr("kubelet", "port")
	}
	n, whole := c.Or(value.Int(standardPorts[i])).Int64()
	switch last := n + (b.slots-1)*b.step; {
	case c.IsUnknown():
		return value.UnknownValue
	case !whole || n < ports.Unprivileged || n > 65535:
		b.problems.Add(problem.PortRange, c.At(), "%s is not from %d to 65535. A rootless node cannot publish a lower port.", c.Show(), ports.Unprivileged)
	case last > 65535:
		b.problems.Add(problem.PortRange, problem.At("job_slots"), "In the last slot the %s port would be %d, which is past 65535.", role.Name, last)
	}
	return value.Int(n)
}

// published lists the ports that are known, in one slot.
func (b *bundle) published(slot int64) []ports.Listener {
	var listeners []ports.Listener
	for i, role := range ports.Roles {
		n, known := b.ports[i].Int64()
		l := ports.Listener{Port: ports.Port{Number: n + slot*b.step, Protocol: role.Protocol}, Purpose: role.Purpose, At: problem.At("ports", role.Name)}
		if slot > 0 {
			l.Purpose += fmt.Sprintf(" of slot %d", slot)
		}
		if known && n != 0 {
			listeners = append(listeners, l)
		}
	}
	return listeners
}

// checkHostPorts returns the known ports of every slot.
func (b *bundle) checkHostPorts() value.Value {
	var all []ports.Listener
	for slot := range b.slots {
		all = append(all, b.published(slot)...)
	}
	inUse := map[ports.Port]*problem.Path{}
	for item := range b.config.Attr("ports_in_use").Each() {
		parsed, ok := ports.Parse(item.Text)
		if item.IsKnown() && !ok {
			b.problems.Add(problem.ValueInvalid, item.At(), `%s is not a port such as "16443/tcp" or "18472/udp".`, item.Show())
		}
		for _, p := range parsed {
			inUse[p] = item.At()
		}
	}
	var names []string
	for _, l := range all {
		ports.CheckShared(l, b.problems)
		names = append(names, l.String())
		if inUse[l.Port] != nil {
			b.problems.Add(problem.PortClash, l.At, "Port %s, for the %s, is already in use on the hosts: see %s. Choose another.", l.Port, l.Purpose, inUse[l.Port])
		}
	}
	ports.CheckClashes(slices.Concat(ports.InsideNode, all), b.problems)
	return value.Strings(names...)
}
