//go:build linux

package boot

import (
	"slices"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/ignition"
)

// AsFlatcar shapes the common disk like Flatcar's, and has Ignition apply the host's user data to it.
func (h Host) AsFlatcar() Host {
	apply := func(t testing.TB, root string) {
		t.Helper()
		must(t, ignition.Apply(t, h.UserData, root))
	}
	shape := Chroot(`rm -rf /etc/containerd /etc/machine-id /var/lib/cloud
mkdir -p /opt/bin
[ ! -e /usr/bin/kubeadm ] || mv /usr/bin/kube{adm,ctl} /opt/bin
systemctl --quiet enable read-only-usr
systemctl --quiet mask systemd-firstboot # it would ask at the console`)
	h.Changes = slices.Concat(h.Changes, h.WithoutCloudInit(), []Change{Files("testdata/flatcar"), shape, apply})
	return h
}
