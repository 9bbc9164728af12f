package hostos

import (
	"slices"
	"strings"
)

// Immutable is what differs on a host that boots with Ignition, and has no package manager.
type Immutable struct {
	// Title is what messages call it.
	Title string
	// ReadOnly has the folders that take no file, and Writable those below them that do.
	ReadOnly, Writable []string
	// Links has the folders that are links to others.
	Links map[string]string
	// RuntimeConfig is the config that containerd's unit reads while ConfigVariable names no other. It is empty if the unit reads the usual one.
	RuntimeConfig string
}

// Input is the input that names such a host.
const Input = "os"

// ConfigVariable is that of Flatcar's unit (flatcar/scripts, coreos/sysext/containerd).
const ConfigVariable = "CONTAINERD_CONFIG"

// Names lists the values of Input.
var Names = []string{"flatcar", "fedora_coreos"}

// Named is the host for one of Names.
func Named(name string) OS {
	host := AnyLinux()
	host.Kernel = Kernel{Major: 6, Minor: 1}
	if name == "flatcar" { // flatcar/scripts, app-misc/ca-certificates
		host.Trust = Trust{Dir: "/etc/ssl/certs", Ending: ".pem", Update: "update-ca-certificates\n", Refresh: "update-ca-certificates\n"}
		host.Immutable = &Immutable{
			Title: "Flatcar", RuntimeConfig: "/usr/share/containerd/config.toml",
			ReadOnly: []string{"/bin", "/lib", "/lib64", "/sbin", "/usr"}, Writable: []string{"/usr/share/oem"},
		}
		return host
	}
	host.Trust = Trust{Dir: "/etc/pki/ca-trust/source/anchors", Update: "update-ca-trust extract\n", Refresh: "update-ca-trust extract\n"}
	host.Immutable = &Immutable{ // ostreedev/ostree, docs/adapting-existing.md
		Title: "Fedora CoreOS", ReadOnly: []string{"/"},
		Writable: []string{"/etc", "/var"},
		Links: map[string]string{
			"/home": "/var/home", "/mnt": "/var/mnt", "/opt": "/var/opt", "/root": "/var/roothome", "/srv": "/var/srv", "/usr/local": "/var/usrlocal",
		},
	}
	return host
}

// IsBelow reports whether a file is anywhere below one of some folders, or is one of them.
func IsBelow(file string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(file+"/", strings.TrimSuffix(dir, "/")+"/") })
}

// IsVolatile reports whether a file is on a file system that each boot makes anew.
func IsVolatile(file string) bool {
	return IsBelow(file, "/dev", "/proc", "/run", "/sys", "/tmp", "/var/lock", "/var/run")
}

// Resolve follows the link that a path starts with, if it does.
func (i *Immutable) Resolve(file string) string {
	for link, dir := range i.Links {
		if IsBelow(file, link) {
			return dir + file[len(link):]
		}
	}
	return file
}

// IsReadOnly reports whether nothing can write a file.
func (i *Immutable) IsReadOnly(file string) bool {
	file = i.Resolve(file)
	return IsBelow(file, i.ReadOnly...) && !IsBelow(file, i.Writable...) && !IsVolatile(file)
}
