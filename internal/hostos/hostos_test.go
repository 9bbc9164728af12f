package hostos_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestEachServiceIsListedOnce(t *testing.T) {
	oneUnit := hostos.Layout{Runtime: "k", Kubelet: "k", Proxied: []string{"k", hostos.AllServices, "other"}}
	testkit.Equal(t, "one unit", oneUnit.Services(), []string{"k", "other"})
	testkit.Equal(t, "no units", len(hostos.Layout{}.Services()), 0)
	testkit.Equal(t, "it runs the kubelet too", oneUnit.RunsOnlyRuntime("k"), false)
	testkit.Equal(t, "containerd alone", hostos.UpstreamPackages().RunsOnlyRuntime("containerd"), true)
}

func TestDropInOf(t *testing.T) {
	image := testkit.StockImage()
	for file, service := range map[string]string{
		"/etc/systemd/system/kubelet.service.d/10-a.conf":     "kubelet",
		"/etc/systemd/system/kubelet.service.d/10-a.conf.bak": "",
		"/etc/systemd/system/sshd.service.d/10-a.conf":        "",
	} {
		testkit.Equal(t, file, image.DropInOf(file), service)
	}
}

func TestCleanPath(t *testing.T) {
	linux, windows := hostos.Systemd(), hostos.OS{IsWindows: true}
	for _, c := range []struct {
		host       hostos.OS
		text, want string
	}{
		{linux, "/etc//a/../b", "/etc/b"},
		{linux, "/etc/a/", ""},
		{linux, "etc/a", ""},
		{linux, "/etc/a\n", ""},
		{windows, "C:/a/b", `C:\a\b`},
		{windows, "/etc/a", ""},
	} {
		clean, fault := c.host.CleanPath(c.text)
		if fault != "" {
			clean = ""
		}
		testkit.Equal(t, c.text, clean, c.want)
	}
	testkit.Equal(t, "Windows knows no case", hostos.FileIdentity(`C:/A`), hostos.FileIdentity(`c:\a`))
}

func TestKernelsAreOrderedByNumber(t *testing.T) {
	older, newer := hostos.Kernel{Major: 5, Minor: 15}, hostos.Kernel{Major: 6, Minor: 1}
	testkit.Equal(t, "order", []bool{older.IsBefore(newer), newer.IsBefore(older), older.IsBefore(older)}, []bool{true, false, false})
}
