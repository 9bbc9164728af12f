package target

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The outputs of the targets for hosts of the user's own.
var (
	HostScript = schema.Result("host_script", schema.String,
		"On `kubeadm`, `k3s` and `rke2`: one bash script for root that [brings a running host to this configuration](../guides/running-nodes.md). With `--check` it only lists what differs, and with `--accept` it records a change that you have made with kubeadm.").Secret()
	ListeningPorts = schema.Result("listening_ports",
		schema.ListOf(schema.Object(map[string]schema.Type{"port": schema.Number, "protocol": schema.String, "purpose": schema.String, "loopback": schema.Bool})),
		"On `kubeadm`, `k3s` and `rke2`: the ports that the node listens on, for firewalls and health checks. `loopback` marks those that no other host reaches.")
)

// PortList is the value of ListeningPorts.
func PortList(listeners []ports.Listener) value.Value {
	byNumber := func(a, b ports.Listener) int { return cmp.Compare(a.Number, b.Number) }
	list := value.ListOf()
	for _, listener := range slices.SortedStableFunc(slices.Values(listeners), byNumber) {
		address, _ := netip.ParseAddr(listener.Address)
		list.Items = append(list.Items, value.MapOf(value.Fields{
			"port":     value.Int(listener.Number),
			"protocol": value.Str(listener.Protocol),
			"purpose":  value.Str(listener.Purpose),
			"loopback": value.Boolean(address.IsLoopback()),
		}))
	}
	return list
}

// Join is the output of an init node that the others take as a layer.
const Join = "join"

// JoinOutput has the inputs that the output sets on any of the targets. inputs is their type.
func JoinOutput(targets []Target, inputs schema.Type) schema.Attr {
	layer := schema.Object(map[string]schema.Type{})
	for _, t := range targets {
		for _, input := range t.JoinInputs {
			block, attr, isNested := strings.Cut(input, ".")
			if !isNested {
				layer.Fields[input] = inputs.Field(input)
				continue
			}
			if layer.Fields[block].Fields == nil {
				layer.Fields[block] = schema.Object(map[string]schema.Type{})
			}
			layer.Fields[block].Fields[attr] = inputs.Field(block).Field(attr)
		}
	}
	return schema.Result(Join, layer, "On an init node of `kubeadm`, `k3s` or `rke2`: a layer for the `settings` of every other node, with the version, the endpoint, the token, the ranges and the control plane's ports, and on `kubeadm` the CA. It has no private key.").Secret()
}

// JoinLayer nests the values of that output, which are given by their dotted names.
func JoinLayer(names []string, inputs map[string]value.Value) value.Value {
	layer := value.MapOf(nil)
	for _, name := range names {
		layer.Put(inputs[name], strings.Split(name, ".")...)
	}
	return layer
}
