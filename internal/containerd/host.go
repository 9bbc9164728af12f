package containerd

import (
	"maps"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Host is what a target's containerd has before any setting.
type Host struct {
	// Config is the image's own config over containerd's defaults. It is nil where the user made the host's.
	Config Config
	// Major is containerd's version, or zero if that varies.
	Major int64
	// Releases are those that its images have. It is nil where the user chooses.
	Releases []Release
	// Major2From is the first Kubernetes minor whose images of today have containerd 2.2, or zero if that is not known.
	Major2From int
	// NewestSchema is the last config version that it reads, or zero if that varies.
	NewestSchema int64
	// BaseSpec is the OCI spec that the host's own handlers start from.
	BaseSpec string
	// Snapshotters are those that it has beside containerd's own.
	Snapshotters []string
	// GPUHandler is a handler that only some builds of the image have.
	GPUHandler string
	// HasGPU says whether the node has such a build. It is null if that is not stated.
	HasGPU value.Value
	// LocalPause names a pause image whose only copy is in containerd's root folder.
	LocalPause string
	// PauseFromECR is true if a unit pulls the pause image with the node's ECR credentials.
	PauseFromECR bool
	// FoundHandlers are added to the config where the host has their programs, each of whose names has the handler's first word.
	FoundHandlers []string
	// HowToInstall is the advice for one of those, on a host that runs no script.
	HowToInstall string
	// HasNoSystemd is true for a host whose kubelet has the driver cgroupfs.
	HasNoSystemd bool
	// IsFromTemplate is true if another program writes the whole config from a template. It then has its own input for
	// mirrors and logins, and the target reads those.
	IsFromTemplate bool
	// HasCgroupV2 is true if that is certain.
	HasCgroupV2 bool
}

// Config has values by their key in the merge, with slashes between its steps.
type Config map[string]value.Value

// With returns a copy with other values laid over it.
func (c Config) With(other Config) Config {
	all := maps.Clone(c)
	maps.Copy(all, other)
	return all
}

// The keys that rules and images name.
const (
	Root           = "root"
	Imports        = "imports"
	Socket         = "grpc/address"
	BinDir         = "cri/cni/bin_dir"
	ConfigPath     = "cri/registry/config_path"
	DefaultHandler = "cri/containerd/default_runtime_name"
	DiscardLayers  = "cri/containerd/discard_unpacked_layers"
	RuncSystemd    = "cri/containerd/runtimes/runc/options/SystemdCgroup"
	Snapshotter    = "cri/containerd/snapshotter"
	State          = "state"
	PauseImage     = "cri/sandbox_image"
	Handlers       = "cri/containerd/runtimes"

	binDirs   = "cri/cni/bin_dirs"
	enableCDI = "cri/enable_cdi"

	streamingCert = "cri/x509_key_pair_streaming/tls_cert_file"
	streamingKey  = "cri/x509_key_pair_streaming/tls_key_file"
	streamingTLS  = "cri/enable_tls_streaming"
)

// KeyOf is such a key as the merge has it.
func KeyOf(slashed string) setting.Key {
	return setting.Key{Domain}.Then(slashed, "/")
}

const runcShim = "io.containerd.runc.v2"

// Defaults is what containerd has with an empty config (cmd/containerd/command/config_linux.go and internal/cri/config/config_unix.go).
var Defaults = Config{
	Root:           value.Str("/var/lib/containerd"),
	Socket:         value.Str("/run/containerd/containerd.sock"),
	State:          value.Str("/run/containerd"),
	DefaultHandler: value.Str("runc"),
	RuncSystemd:    value.Boolean(false),
	Snapshotter:    value.Str("overlayfs"),
}

// defaultImports is in every config that containerd prints, from 2.2. It follows only the imports that a file
// has, so with any other config it does not read that folder (LoadConfig, cmd/containerd/server/config/config.go).
const defaultImports = "/etc/containerd/conf.d/*.toml"

// defaultHostsDirs is what an empty config_path means from 2.2 (plugins/cri/images/plugin.go).
const defaultHostsDirs = "/etc/containerd/certs.d:/etc/docker/certs.d"

// importDirs are the folders in which people put files for containerd to import.
var importDirs = []string{"/etc/containerd/conf.d/", "/etc/containerd/config.d/"}

var (
	// readySnapshotters work on any Linux host (plugins/snapshots).
	readySnapshotters = []string{"overlayfs", "native"}
	// preparedSnapshotters need a file system, a device or a module of their own. Each has the words of a command that may set that up.
	preparedSnapshotters = map[string][]string{
		"aufs":      {"aufs"},
		"blockfile": {"blockfile", "mkfs"},
		"btrfs":     {"btrfs"},
		"devmapper": {"devmapper", "dmsetup", "lvcreate"},
		"erofs":     {"erofs"},
		"zfs":       {"zfs", "zpool"},
	}
)

// PlacesOfState lists the new settings that say where containerd keeps its images and containers. It does not move them.
func PlacesOfState(set *setting.Set) []*setting.Entry {
	return slices.Concat(set.Pending(KeyOf(Root)...), set.Pending(KeyOf(State)...), set.Pending(KeyOf(Snapshotter)...))
}
