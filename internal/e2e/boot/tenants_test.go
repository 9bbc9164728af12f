//go:build linux

package boot_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// standInCheckout puts a repository of the stand-in for Usernetes in a folder.
func standInCheckout(dir string) boot.Change {
	return func(t testing.TB, root string) {
		t.Helper()
		if err := os.CopyFS(root+dir, os.DirFS("../testdata/usernetes")); err != nil {
			t.Fatal(err)
		}
		const commit = `cd "$1"; git init --initial-branch=main; git add .; git -c user.name=test -c user.email=test@example.com commit --message=test`
		testkit.Output(t, exec.Command("sh", "-ec", commit, "-", root+dir))
	}
}

func standInEngine(t *testing.T) boot.Change {
	t.Helper()
	return boot.File("/usr/local/bin/podman-compose", testkit.ReadFile(t, "testdata/engine"))
}

// exampleWith is a copy of an example's files, with those of a folder beside them.
func exampleWith(t *testing.T, name, more string) *cli.Dir {
	t.Helper()
	d := cli.New(t, boot.CLI)
	for _, dir := range []string{sandbox.Root() + "/examples/" + name, more} {
		files, err := filepath.Glob(dir + "/*.tf") // and not a state that someone has left there
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			d.Write(filepath.Base(file), testkit.ReadFile(t, file))
		}
	}
	return d
}

// The host has a Docker of its own, and a sysctl that someone has changed since it booted.
const hostInUse = `printf '[Service]\nExecStart=sleep infinity\n[Install]\nWantedBy=multi-user.target\n' >/etc/systemd/system/docker.service
systemctl --quiet enable docker
systemctl --quiet disable kubelet containerd
mkdir -p /opt/lab
echo net.core.somaxconn=1000 >/etc/sysctl.d/50-own.conf
echo 'bootcmd: [sysctl net.core.somaxconn=2000]' >/etc/cloud/cloud.cfg.d/99-own.cfg`

func TestTenantsComeAndGo(t *testing.T) {
	t.Parallel()
	t.Run("stand-in", func(t *testing.T) {
		checkTenants(t, boot.Host{Changes: []boot.Change{standInEngine(t)}}, `test "$(curl --silent "$(cat kubeconfig)")" = "usernetes-${PWD##*/}"`)
	})
	t.Run("podman", func(t *testing.T) {
		if !boot.WithPodman {
			t.Skip("PODMAN=1 runs this")
		}
		checkTenants(t, boot.Host{VM: true, Disk: boot.PodmanDisk(t)}, "kubectl --kubeconfig=kubeconfig get namespace kube-system")
	})
}

// checkTenants takes examples/multi-tenancy through a host's life. answers succeeds in the folder of a tenant whose node does.
func checkTenants(t *testing.T, host boot.Host, answers string) {
	host.Name, host.Address = "shared", boot.NewAddress()
	d := exampleWith(t, "multi-tenancy", "testdata/tenants")
	variables := value.Fields{"running": value.StringMap(map[string]string{})}
	apply := func(tenants ...string) value.Value {
		variables["lab"] = value.MapOf(value.Fields{"tenants": value.Strings(tenants...), "address": value.Str(host.Address.String())})
		d.Write("terraform.tfvars.json", value.MapOf(variables).JSON())
		d.Must("init")
		testkit.Contains(t, d.Must("apply", "-auto-approve"), "!PRIVATE KEY")
		return d.Output("lab")
	}
	lab := apply("alice", "bob")
	userData, err := base64.StdEncoding.DecodeString(d.Output("user_data_base64").Get(host.Name).Text)
	if err != nil {
		t.Fatal(err)
	}
	host.UserData, host.Changes = string(userData), append(host.Changes, standInCheckout("/srv/usernetes"), boot.Chroot(hostInUse))
	n := boot.Start(t, host)
	t.Cleanup(func() {
		if logs, _ := n.Try("journalctl --quiet --output=cat --unit='usernetes-*' | grep '^[a-zA-Z]' | tail -n 40 | cut -c-250"); t.Failed() {
			t.Log(logs)
		}
	})
	n.Provisioned(t)
	allAnswer := func(tenants ...string) {
		for _, name := range tenants {
			n.Await(t, "systemctl show --property=SubState --property=NRestarts usernetes-"+name+" | grep -E '=(exited|auto-restart|[1-9].*)'")
			n.Run(t, "cd /var/lib/usernetes/"+name+"; "+answers)
		}
	}
	allAnswer("alice", "bob")
	const alicesRun = "systemctl show --value --property=InvocationID usernetes-alice"
	before := n.Run(t, alicesRun)

	hostKey := n.Run(t, fmt.Sprintf("echo %q >>/root/.ssh/authorized_keys; systemctl start ssh; cat /etc/ssh/ssh_host_ed25519_key.pub", strings.TrimSpace(lab.Get("key", "public_key_openssh").Text)))
	variables["running"] = value.StringMap(map[string]string{host.Name: hostKey})
	variables["ssh_key_file"] = value.Str(testkit.WriteFile(t, d.Path+"/key", lab.Get("key", "private_key_openssh").Text))
	lab = apply("alice", "bob", "carol")
	allAnswer("alice", "bob", "carol")
	expect(t, n, "stat -c %U /var/lib/usernetes/carol; cat /var/log/calls; systemctl is-active docker; sysctl -n net.core.somaxconn", "JDoe\ninit-host podman\nactive\n2000")

	carol := lab.Get("scripts", "carol").Text
	applies(t, n, carol, "--check")
	n.Run(t, "echo >>/var/lib/usernetes/carol/u7s")
	testkit.Contains(t, exits(t, 2, n, carol, "--check"), "/var/lib/usernetes/carol/u7s differs")

	apply("alice", "carol")
	port := lab.Get("ports", "bob", "api_server").Text
	expect(t, n, "ss -Hltn sport = :"+port+"; find /var/lib/usernetes /var/lib/nodeconfig /etc/systemd/system /home/bob/.local/share/containers/storage/volumes -maxdepth 2 -name '*bob*' 2>/dev/null || true", "")
	testkit.Contains(t, exits(t, 2, n, lab.Get("scripts", "bob").Text, "--check"), "not set up")
	allAnswer("alice", "carol")

	n.Run(t, "userdel --force JDoe 2>/dev/null")
	testkit.Contains(t, applies(t, n, carol, "--down"), "the account with the id", "the tenant is gone")
	n.Await(t, "test -z \"$(ss -Hltn sport = :"+lab.Get("ports", "carol", "api_server").Text+")\"")
	allAnswer("alice")
	expect(t, n, alicesRun, before)
}
