//go:build linux

package boot

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// Packages has signed repositories of both kinds: Kubernetes' in /kubernetes, and in /debian one that stands for the host's own.
type Packages struct {
	// URL reaches them directly. Through Proxy, which wants its password, they are at ProxiedHost too.
	URL, Proxy string
	// Root is the system that made them. It has dnf.
	Root string
}

// ProxiedHost is a name that only the proxy knows.
const ProxiedHost = "packages.example.com"

// StartPackages serves them until the test ends.
func StartPackages(t testing.TB) Packages {
	t.Helper()
	root := t.TempDir()
	must(t, run("bash", "-ec", `tar -xf "$2" -C "$1" --numeric-owner; mkdir "$1/programs"
cp "$3"/usr/bin/kube{let,adm,ctl} "$3/opt/containerd.deb" "$3/usr/lib/systemd/system/kubelet.service" testdata/packages.sh "$1/programs"
unshare --mount sh -ec 'mount -t proc proc "$1/proc"; exec chroot "$1" env -u TMPDIR HOME=/root bash /programs/packages.sh "$2"' - "$1" "$4"`,
		"-", root, tool("boot-packages/root.tar"), scratch("disk"), Version))
	files := http.FileServer(http.Dir(root + "/srv"))
	serve := func(handler http.Handler) string {
		server, err := newServer(gateway+":0", handler)
		must(t, err)
		server.Start()
		t.Cleanup(server.Close)
		return server.URL
	}
	proxy := serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("u:"+Secret)) || request.Host != ProxiedHost {
			http.Error(w, "the proxy leads only to "+ProxiedHost+", and only with its password", http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, request)
	}))
	return Packages{URL: serve(files), Proxy: strings.Replace(proxy, "://", "://u:"+Secret+"@", 1), Root: root}
}

// Bare takes Kubernetes and containerd off a host, and gives it one source of packages: the folder /debian at a URL.
func (p Packages) Bare(url string) Change {
	return func(t testing.TB, root string) {
		t.Helper()
		File("/etc/apt/keyrings/lab.asc", testkit.ReadFile(t, p.Root+"/srv/debian/Release.key"))(t, root)
		Chroot(`dpkg --purge containerd
rm -rf /etc/containerd /usr/bin/kube{let,adm,ctl} /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/99mmdebstrap
rm /usr/lib/systemd/system/kubelet.service
echo 'deb [signed-by=/etc/apt/keyrings/lab.asc] `+url+`/debian/ /' >/etc/apt/sources.list
echo 'apt: {preserve_sources_list: true}' >/etc/cloud/cloud.cfg.d/99-apt.cfg`)(t, root)
	}
}
