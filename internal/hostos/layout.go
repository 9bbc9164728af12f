package hostos

import (
	"path"
	"slices"
	"strings"
)

// Layout is what a distribution of Kubernetes calls its services, and where they read their settings.
type Layout struct {
	// Runtime and Kubelet name the services that run the two, without ".service". They may be the same one.
	Runtime, Kubelet string
	// Proxied lists the services that get the proxy's variables.
	Proxied []string
	// KubeletStarters are the units that come before the kubelet, and after the user data.
	KubeletStarters []string
	// FlagsVariable is the variable that the kubelet's unit puts last on the command line.
	FlagsVariable string
	// KubeletConfig is the kubelet's main config. KubeletUnitSource, if set, is a file that the bootstrap copies over the kubelet's unit.
	KubeletConfig, KubeletUnitSource string
	// RuntimeConfig is the config that containerd loads, and HostsDir has a folder for each registry.
	RuntimeConfig, HostsDir string
	// ReadAtStart are further places that the kubelet's service reads, and only as it starts.
	ReadAtStart []Place
	// HasVariableFiles is true if the services' units name files of variables, which beat any Environment line.
	HasVariableFiles bool
	// Unread are places that people write to, and that nothing on this node reads.
	Unread []Place
	// Generated are the files that its bootstrap writes, over whatever is there by then.
	Generated []Place
	// LimitsInSpec is true where containers take their limits from an OCI spec, not from containerd's unit.
	LimitsInSpec bool
	// WritesFilesLate is true where a script writes the file blocks, so that the existing scripts may have run by then.
	WritesFilesLate bool
}

// Place is a file, or with a slash at its end a folder.
type Place struct {
	Path string
	// Instead says where its settings belong.
	Instead string
}

// Holds reports whether a file is the place, or is anywhere below it.
func (p Place) Holds(file string) bool {
	if strings.HasSuffix(p.Path, "/") {
		return strings.HasPrefix(file, p.Path)
	}
	return file == p.Path
}

// DockerConfig is read only by a Docker that the user data brings.
var DockerConfig = Place{"/etc/docker/daemon.json", "Pods run on containerd, not Docker. Use the runtime block: registry_mirror for mirrors."}

// ExtraArgs is the FlagsVariable of Kubernetes' own packages, and of AL2.
const ExtraArgs = "KUBELET_EXTRA_ARGS"

// UpstreamPackages is the layout of containerd's and Kubernetes' own packages.
func UpstreamPackages() Layout {
	return Layout{
		Runtime:       "containerd",
		Kubelet:       "kubelet",
		Proxied:       []string{"containerd", "kubelet"},
		FlagsVariable: ExtraArgs,
		KubeletConfig: "/var/lib/kubelet/config.yaml",
		RuntimeConfig: "/etc/containerd/config.toml",
		HostsDir:      "/etc/containerd/certs.d",
	}
}

// Image is a distribution on a host OS.
type Image struct {
	OS
	Layout
}

// AllServices stands for every service, where variables are given by service.
const AllServices = "default"

// Services lists the runtime's service, the kubelet's, and the others that get the proxy, each once.
func (l Layout) Services() []string {
	var services []string
	for _, service := range slices.Concat([]string{l.Runtime, l.Kubelet}, l.Proxied) {
		if service != "" && service != AllServices && !slices.Contains(services, service) {
			services = append(services, service)
		}
	}
	return services
}

// RunsOnlyRuntime reports whether a service has containerd, and not the kubelet too.
func (l Layout) RunsOnlyRuntime(service string) bool {
	return service == l.Runtime && service != l.Kubelet
}

// DropInDir is the folder of a service's drop-ins.
func (o OS) DropInDir(service string) string { return o.UnitDir + "/" + service + ".service.d" }

// DropInOf names the service that a file is a drop-in of. It is empty for any other file.
func (i *Image) DropInOf(file string) string {
	if path.Ext(file) != ".conf" {
		return ""
	}
	for _, service := range i.Services() {
		if path.Dir(file) == i.DropInDir(service) {
			return service
		}
	}
	return ""
}
