// Package hostos says where a node keeps things. Its operating system decides some of that, and its
// distribution of Kubernetes the rest. An empty field means that the node has no such thing, and a setting
// that would need it is refused.
package hostos

import "fmt"

// OS is what the host's operating system decides, whichever Kubernetes runs on it.
type OS struct {
	// UnitDir has systemd's units and their drop-ins.
	UnitDir string
	// SysctlFile and ModulesFile are where the provider's settings last beyond the first boot.
	SysctlFile, ModulesFile string
	Trust                   Trust
	// Kernel is the oldest that the host has.
	Kernel Kernel
	// IsUsersOwn is true if the user builds the image, so that its kernel may be any later one, and its disks of any kind.
	IsUsersOwn bool
	IsWindows  bool
	// LastSysctls are those of the image's /etc/sysctl.conf, which a reload applies after every other file.
	LastSysctls map[string]string
	// ForwardingFile is the sysctl file in which the image switches IPv4 forwarding on, if it does.
	ForwardingFile string
	// Immutable is nil on a host with cloud-init.
	Immutable *Immutable
}

// Trust is how a host takes further certificate authorities: a folder, and the commands that read it.
type Trust struct {
	Dir, Update string
	// Ending is set where Dir has other files too, and only those with it are read.
	Ending string
	// Stores are the folders to which Update may copy the certificates, and Refresh the commands that read those alone.
	Stores  []string
	Refresh string
}

// Kernel is a release of Linux.
type Kernel struct{ Major, Minor int }

func (k Kernel) String() string { return fmt.Sprintf("%d.%d", k.Major, k.Minor) }

// IsBefore reports whether k is the older release.
func (k Kernel) IsBefore(other Kernel) bool {
	if k.Major != other.Major {
		return k.Major < other.Major
	}
	return k.Minor < other.Minor
}

// Systemd has the paths that every Linux with systemd and a writable /etc shares.
func Systemd() OS {
	return OS{
		UnitDir:     "/etc/systemd/system",
		SysctlFile:  "/etc/sysctl.d/zz-nodeconfig.conf",
		ModulesFile: "/etc/modules-load.d/nodeconfig.conf",
	}
}

// AnyLinux is a host of the user's own, from the Debian, Red Hat or SUSE family.
func AnyLinux() OS {
	host := Systemd()
	host.IsUsersOwn = true
	host.Kernel = Kernel{Major: 5, Minor: 10} // that of Debian 11 and Amazon Linux 2
	host.Trust = anyTrust
	return host
}

// The host's family is not known, so certificates wait here until the node finds its own store.
var anyTrust = Trust{Dir: "/etc/nodeconfig/trusted_cas", Update: `if command -v update-ca-trust >/dev/null; then
  cp /etc/nodeconfig/trusted_cas/*.crt /etc/pki/ca-trust/source/anchors/
  update-ca-trust extract
else
  store=/usr/local/share/ca-certificates
  [ ! -d /etc/pki/trust/anchors ] || store=/etc/pki/trust/anchors
  mkdir -p $store
  cp /etc/nodeconfig/trusted_cas/*.crt $store/
  update-ca-certificates
fi
`,
	Stores:  []string{"/etc/pki/ca-trust/source/anchors", "/etc/pki/trust/anchors", "/usr/local/share/ca-certificates"},
	Refresh: "if command -v update-ca-trust >/dev/null; then update-ca-trust extract; else update-ca-certificates --fresh; fi\n",
}
