package node

import (
	"path"
	"slices"
)

// Image is what a Linux target calls its services, and where it keeps things. Each target gives its own.
type Image struct {
	// Runtime and Kubelet name the two services, without ".service".
	Runtime, Kubelet string
	// Proxied lists the services that get the proxy's variables.
	Proxied []string
	// KubeletStarters are the units that come before the kubelet, and after the user data.
	KubeletStarters []string
	// UnitDir has the units and their drop-ins.
	UnitDir string
	// SysctlFile and ModulesFile are where the provider's settings last beyond the first boot.
	SysctlFile, ModulesFile string
	// RuntimeConfig is the config that containerd loads, and HostsDir has a folder for each registry.
	RuntimeConfig, HostsDir string
	Trust                   Trust
	// Kernel is the oldest that the image comes with.
	Kernel Kernel
	// LastSysctls are those of the image's /etc/sysctl.conf, which a reload applies after every other file.
	LastSysctls map[string]string
	// ForwardingFile is the sysctl file in which the image switches IPv4 forwarding on, if it does.
	ForwardingFile string
	// Unread are places that people write to, and that nothing on this image reads.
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

// Trust is how a distribution takes further certificate authorities: a folder, and the commands that read it.
type Trust struct{ Dir, Update string }

// StockImage has the names and paths of systemd's, containerd's and Kubernetes' own packages.
func StockImage() Image {
	return Image{
		Runtime:       "containerd",
		Kubelet:       "kubelet",
		Proxied:       []string{"containerd", "kubelet"},
		UnitDir:       "/etc/systemd/system",
		SysctlFile:    "/etc/sysctl.d/zz-nodeconfig.conf",
		ModulesFile:   "/etc/modules-load.d/nodeconfig.conf",
		RuntimeConfig: "/etc/containerd/config.toml",
		HostsDir:      "/etc/containerd/certs.d",
	}
}

// Services lists the runtime, the kubelet, and the other services that get the proxy.
func (i Image) Services() []string {
	services := []string{i.Runtime, i.Kubelet}
	for _, service := range i.Proxied {
		if service != AllServices && !slices.Contains(services, service) {
			services = append(services, service)
		}
	}
	return services
}

// AllServices stands for every service in the Environment domain.
const AllServices = "default"

// DropInDir is the folder of a service's drop-ins.
func (i Image) DropInDir(service string) string { return i.UnitDir + "/" + service + ".service.d" }

// dropInOf names the service that a file is a drop-in of. It is empty for any other file.
func (i Image) dropInOf(file string) string {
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
