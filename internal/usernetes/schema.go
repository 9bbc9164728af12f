// Package usernetes renders one tenant's rootless cluster as files that are laid over a Usernetes checkout.
package usernetes

import (
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
)

// The checkout that the bundle was written against.
const (
	defaultSource   = "https://github.com/rootless-containers/usernetes.git"
	defaultRevision = "9658658396ec51fe74a8e9f2bc0b62792a7223e5"
)

var standardPorts = ports.Tenant{6443, 2379, 10250, 8472}

// Schema describes the data source and the resource.
var Schema = sync.OnceValue(func() schema.Block {
	b := node.Inputs().Only("kubernetes_version", "labels", "taint", "strict", "ignore_checks", "trusted_cas", proxy.Block)
	b.Name = "nodeconfig_usernetes_bundle"
	b.Doc = "One tenant's rootless Kubernetes cluster, as files that are laid over a Usernetes checkout."
	for i := range b.Blocks {
		if b.Blocks[i].Name == proxy.Block {
			b.Blocks[i].Doc = "The proxy for the host's setup, the tenant's container engine, the image's build and containerd in the node."
		}
	}
	for i := range b.Attrs {
		if b.Attrs[i].Name == "trusted_cas" {
			b.Attrs[i].Doc = "Certificates that the same programs trust, each as PEM or base64 of PEM. The host's own store, and so every other tenant, is left alone."
		}
	}
	volume := schema.Block{Name: "volume", Repeat: true, Doc: "A file or folder of the host that the node's container gets.", Attrs: []schema.Attr{
		schema.Text("host_path", "/scratch", "Its absolute path on the host.").Require(),
		schema.Text("path", "/mnt/scratch", "Its absolute path in the node.").Require().Identifies(nil),
		schema.Boolean("read_only", true, "The node cannot write to it."),
	}}
	published := schema.Block{Name: "ports", Doc: "The ports that every host publishes. An unset one has Usernetes' default."}
	for i, role := range ports.Roles {
		published.Attrs = append(published.Attrs, schema.Integer(role.Name, int(standardPorts[i])+10000, "The "+role.Purpose+" port, "+strings.ToUpper(role.Protocol)+"."))
	}
	host := node.Inputs().Only("labels", "taint")
	host.Name, host.Repeat = "node", true
	host.Doc = "A host. Without any, the entry script takes its rank and the control plane's address when it runs. Its labels and taints add to the bundle's, and cannot replace one."
	host.Attrs = append(host.Attrs,
		schema.Text("hostname", "node002", "The host's name. The Node is `u7s-` and this.").Require().Identifies(nil),
		schema.Text("host_ip", "192.0.2.2", "The IPv4 address at which the other hosts reach it.").Require(),
		schema.Text("role", roleControlPlane, "`control_plane`, or `worker`, the default."),
		schema.Text("subnet", "10.101.17.0/24", "Pins the node's private `x.y.z.0/24`. The default follows from the tenant's and the host's names."))
	b.Blocks = append(b.Blocks, published, host, volume, kubelet.Schema(), containerd.Schema())
	texts := schema.MapOf(schema.String)
	b.Attrs = append(b.Attrs,
		schema.Text("name", "sample", "The tenant: lower-case letters, digits, `-` and `_`. It names the compose project and the folder.").Require(),
		schema.Text("node_image", "registry.example.com/node:v1.34.3", "In place of `docker.io/kindest/node` at `kubernetes_version`. It must have that version's kubelet."),
		schema.Text("prebuilt_image", "registry.example.com/usernetes:v1.34.3", "An image that has been built from Usernetes' Dockerfile, and is run as it is. It is pulled only if the engine lacks it."),
		schema.Texts("devices", "/dev/fuse", "Devices of the host that the node's container gets, by path or by CDI name, such as `nvidia.com/gpu=all`.").InLayers(layer.Set{}),
		schema.Texts("ports_in_use", "22/tcp", "Ports that are taken on the hosts, as in another bundle's `host_ports`. A bare number stands for TCP and UDP.").InLayers(layer.Set{}),
		schema.Integer("job_slots", 2, "For batch jobs: how many may run at once, each on its own ports. The default is 1."),
		schema.Integer("job_port_step", 1000, "What each further slot adds to every port. More than one slot needs it. With ports from an allocation, take that one's `job_port_step`."),
		schema.Text("token", "sample.0123456789abcdef", "A bootstrap token that does not expire, so that workers need no file from the control plane. It needs the CA too.").Secret(),
		schema.Text("ca_cert", certs.SampleCA, "The cluster's CA, as PEM, by which workers verify the control plane."),
		schema.Text("ca_key", certs.SampleCA, "The private key of `ca_cert`. With `node` blocks only the control plane's files have it.").Secret(),
		schema.Boolean("unsafe_skip_ca_verification", true, "Lets workers join by `token` without the CA, so that anyone who has the token can pose as the cluster."),
		schema.Text("shared_dir", "/shared/usernetes", "A folder that every host sees, where the control plane leaves its join file. `--share` overrides it."),
		schema.Boolean("control_plane_taint", false, "`false` lets ordinary pods run on the control plane."),
		schema.Text("user", "tenant", "The account that runs the node. The default is `name`. It is made if the host lacks it, unless it is a directory's, with `@` in its name."),
		schema.Text("container_engine", "podman", "`docker`, `podman` or `nerdctl`. The default is the one that Usernetes finds, and `docker` where `user_data` installs one."),
		schema.Text("source", "https://git.example.com/usernetes.git", "The repository that a host fetches Usernetes from. On a host without a network, the path of a clone."),
		schema.Text("revision", "main", "The commit or tag of `source`. The default is the commit that the bundle was written against."),

		schema.Result("files", texts, "Content by path, to lay over a Usernetes checkout.").Secret(),
		schema.Result("env", texts, "The variables that every node shares."),
		schema.Result("host_ports", schema.ListOf(schema.String), "Every port that the bundle may take on a host, such as `26443/tcp`."),
		schema.Result("nodes", schema.MapOf(schema.Object(map[string]schema.Type{"env": texts, "files": texts, "user_data": schema.String, "host_script": schema.String})),
			"By host name: its variables, all its files, cloud-init user data that prepares the host and starts the node, and a script for root that does the same on a running host. That takes `--check` and `--down`.").Secret(),
	)
	return pipeline.Layered(b)
})
