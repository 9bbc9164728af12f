//go:build linux

package nodeadm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"strconv"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/net/http/httpproxy"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
)

// Instance is what nodeadm finds around it. The zero value has a standard image, no local disks and no such proxy.
type Instance struct {
	HasNVIDIA  bool
	LocalDisks int
	// ProxySigns is true if the proxy for HTTPS answers with certificates of a CA that the image does not have.
	ProxySigns bool
}

// describeInstance stands for the call to EC2 in us-west-2 that gives the node's name. nodeadm makes it with the
// variables of environment.default, before cloud-init has installed any CA (nodeadm/internal/api/status.go).
func (n Node) describeInstance() error {
	if !n.Instance.ProxySigns || n.settings.Gates["InstanceIdNodeName"] {
		return nil
	}
	env := n.settings.Instance.Environment["default"]
	config := httpproxy.Config{HTTPSProxy: cmp.Or(env["HTTPS_PROXY"], env["https_proxy"]), NoProxy: cmp.Or(env["NO_PROXY"], env["no_proxy"])}
	proxy, err := config.ProxyFunc()(&url.URL{Scheme: "https", Host: "ec2.us-west-2.amazonaws.com"})
	if proxy != nil {
		return errors.New("nodeadm: the proxy's certificate for EC2 is of an unknown CA")
	}
	return err
}

// Run is nodeadm's second run, after cloud-init, up to where it starts containerd (nodeadm/cmd/nodeadm/init/init.go).
// It also runs what the drop-ins of containerd's unit put before that start. An error is one that nodeadm exits on.
func (n Node) Run(t testing.TB, m *machine.Machine, minor int) error {
	t.Helper()
	differs, err := n.settings.differsFromCache()
	if err != nil {
		t.Fatal(err)
	}
	if differs || n.hasFiles {
		if err := n.writeFiles(t, m, minor); err != nil {
			return err
		}
	}
	if err := n.mountDisks(m); err != nil {
		return err
	}
	return m.BeforeStart("containerd")
}

// mountDisks follows templates/al2023/runtime/bin/setup-local-disks, with a tmpfs for each disk or array.
func (n Node) mountDisks(m *machine.Machine) error {
	asked, disks := n.settings.Instance.Disks, n.Instance.LocalDisks
	if asked.Strategy == "" || disks == 0 {
		return nil
	}
	if asked.Strategy == "RAID10" && disks < 4 {
		return fmt.Errorf("nodeadm: %d disks are too few for RAID 10", disks)
	}
	first, last := 0, 0
	if asked.Strategy == "Mount" {
		first, last = 1, disks
	}
	for i := first; i <= last; i++ {
		m.Run(fmt.Sprintf("mkdir -p %[1]q; mount -t tmpfs tmpfs %[1]q", path.Join(cmp.Or(asked.Dir, "/mnt/k8s-disks"), strconv.Itoa(i))))
	}
	return nil
}

// LayersHaveLogin reports whether the program that fetches an image's layers has a login for a registry. With FastImagePull
// that is SOCI, which has Docker's file and not containerd's config (soci-snapshotter, docs/registry-authentication.md).
func (n Node) LayersHaveLogin(t testing.TB, m *machine.Machine, registry string) bool {
	t.Helper()
	if n.settings.Gates["FastImagePull"] {
		text, _ := os.ReadFile(m.Path("/root/.docker/config.json")) // a missing file has no logins
		docker, _ := decodeExactly(text)
		return below(docker, "auths", registry) != nil
	}
	var config tree
	if err := toml.Unmarshal([]byte(m.Read(ConfigFile)), &config); err != nil {
		t.Fatal(err)
	}
	hasLogin := func(plugin string) bool {
		return below(config, "plugins", plugin, "registry", "configs", registry, "auth") != nil
	}
	return hasLogin(imagesPlugin) || hasLogin(version2Plugin)
}
