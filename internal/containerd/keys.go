// Package containerd turns the runtime block into containerd's config and hosts.toml files, and
// reads config of either schema into one set of keys. Paths in its comments are in containerd/containerd.
package containerd

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Domain holds containerd's config. Keys under "cri" are the CRI plugin's, spelt as in config version 2.
const Domain = "containerd"

// The CRI plugin is one table in config version 2, and three from version 3.
const (
	grpcPlugin    = "io.containerd.grpc.v1.cri"
	imagesPlugin  = "io.containerd.cri.v1.images"
	runtimePlugin = "io.containerd.cri.v1.runtime"
)

var pluginNames = map[string]string{"grpc": grpcPlugin, "images": imagesPlugin, "runtime": runtimePlugin}

//go:embed keys.tsv
var criTable string

// rootTable is from cmd/containerd/server/config/config.go.
const rootTable = `
cgroup/path string
debug/address string
debug/format string
debug/gid int
debug/level string
debug/log_trace_id bool
debug/uid int
disabled_plugins list:string
grpc/address string
grpc/gid int
grpc/max_recv_message_size int
grpc/max_send_message_size int
grpc/tcp_address string
grpc/tcp_tls_ca string
grpc/tcp_tls_cert string
grpc/tcp_tls_common_name string
grpc/tcp_tls_key string
grpc/uid int
imports list:string
metrics/address string
metrics/grpc_histogram bool
oom_score int
plugin_dir string
plugins/* any
proxy_plugins any
required_plugins list:string
root string
state string
stream_processors any
temp string
timeouts/* string
ttrpc/address string
ttrpc/gid int
ttrpc/uid int
version int
`

var otherPlugins = strings.Fields(`differ.v1.erofs gc.v1.scheduler image-verifier.v1.bindir internal.v1.opt internal.v1.restart
	internal.v1.tracing metadata.v1.bolt metrics.v1.grpc-prometheus monitor.container.v1.restart monitor.task.v1.cgroups monitor.v1.cgroups
	mount-handler.v1.erofs nri.v1.nri runtime.v1.linux runtime.v2.task server.v1.debug server.v1.grpc server.v1.grpc-tcp server.v1.metrics
	server.v1.ttrpc service.v1.diff-service service.v1.tasks-service shim.v1.manager snapshotter.v1.aufs snapshotter.v1.blockfile
	snapshotter.v1.btrfs snapshotter.v1.devmapper snapshotter.v1.erofs snapshotter.v1.native snapshotter.v1.overlayfs snapshotter.v1.zfs
	tracing.processor.v1.otlp transfer.v1.local`)

// runcOptions are what the runc shim reads, in any letter case. It ignores any other option (api/types/runc/options/oci.proto).
var runcOptions = map[string]value.Kind{
	"BinaryName": value.String, "CriuImagePath": value.String, "CriuPath": value.String, "CriuWorkPath": value.String,
	"IoGid": value.Number, "IoUid": value.Number, "NoNewKeyring": value.Bool, "NoPivotRoot": value.Bool,
	"Root": value.String, "ShimCgroup": value.String, "SystemdCgroup": value.Bool,
}

// criKey is a row of keys.tsv, as the cells of a shape.
type criKey []string

// majors is "1", "2" or "both". A key without a row is left to both.
func (k criKey) majors() string {
	if k == nil {
		return "both"
	}
	return k[0]
}

func (k criKey) plugin() string { return pluginNames[k[1]] }

// renamed is the key's path in each schema, or nil if it is the same in both.
func (k criKey) renamed() (v2, v3 []string) {
	if len(k) < 4 {
		return nil, nil
	}
	return strings.Split(k[3], "/"), strings.Split(k[2], "/")
}

// shapes gives a whole config of any version, and the CRI keys by their name in the merge.
var shapes = sync.OnceValues(func() (config, cri *shape.Shape) {
	config, cri = shape.Parse(rootTable), &shape.Shape{}
	for row := range shape.Rows(criTable) {
		v2, key := strings.Split(row[0], "/"), criKey(row[2:])
		v3 := v2
		if len(key) > 2 {
			key = append(slices.Clip(key), row[0])
			_, v3 = key.renamed()
		}
		cri.Add(v2, row[1], key...)
		if key.majors() != "2" {
			config.Add(append([]string{"plugins", grpcPlugin}, v2...), row[1], key...)
		}
		if key.majors() != "1" {
			config.Add(append([]string{"plugins", key.plugin()}, v3...), row[1], key...)
		}
	}
	return config, cri
})

// criKeyOf finds the row of a key of the merge. It is nil outside the CRI plugin, and for an unknown key.
func criKeyOf(key []string) criKey {
	if _, cri := shapes(); len(key) > 2 && key[1] == "cri" {
		if s := cri.Find(key[2:]...); s != nil && len(s.Cells) > 0 {
			return s.Cells
		}
	}
	return nil
}
