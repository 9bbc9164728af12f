//go:build linux

package boot_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestSlurmExample(t *testing.T) {
	t.Parallel()
	d := exampleWith(t, "batch", t.TempDir())
	d.Must("init")
	d.Must("apply", "-auto-approve")
	changes := []boot.Change{
		boot.Chroot("useradd --create-home alice; systemctl --quiet disable kubelet containerd"), standInCheckout("/home/alice/usernetes"), standInEngine(t),
		boot.Chroot("ln -s podman-compose /usr/local/bin/engine"), boot.File("/home/alice/slurm.sh", testkit.ReadFile(t, sandbox.Root()+"/examples/batch/slurm.sh")),
	}
	for name, content := range d.Output("files").Fields {
		changes = append(changes, boot.File("/home/alice/usernetes/"+name, content.Text))
	}
	n := boot.Start(t, boot.Host{Name: "slurm", Changes: changes})
	t.Cleanup(func() {
		if logs, _ := n.Try("journalctl --quiet --lines=30 --unit='slurm*'; tail -n 15 /home/alice/*.out"); t.Failed() {
			t.Log(logs)
		}
	})
	n.Provisioned(t)
	n.Run(t, "chown -R alice /home/alice\n"+testkit.ReadFile(t, "testdata/slurm.sh"))
	n.Await(t, "sinfo --noheader --format='%D %t' | grep -x '2 idle'")
	submit := func(fault, command string) string {
		return n.Run(t, "cd /home/alice; runuser -u alice -- env FAULT="+fault+" sbatch --parsable slurm.sh bash -c "+shell.Quote(command))
	}
	endsAs := func(job, want string) string {
		t.Helper()
		equal(t, "job "+job, n.Await(t, "squeue --noheader --states=all --jobs="+job+" --format=%T | grep -E 'COMPLETED|FAILED|CANCELLED'"), want)
		return n.Run(t, "cat /home/alice/slurm-"+job+".out")
	}

	// Each job shows that its own cluster answers, and holds it up.
	const hold = `curl --silent "$(cat "$KUBECONFIG")" | grep -e "-$SLURM_JOB_ID-" && cp "$KUBECONFIG" up.$SLURM_JOB_ID && until [ -e release ]; do sleep 0.2; done`
	first, second := submit("", hold), submit("", hold)
	n.Await(t, "test $(sort -u /home/alice/up.* | wc -l) = 2")

	testkit.Contains(t, endsAs(submit("fail", "echo ran"), "FAILED"), "make kubeadm-join has failed", "!ran\n")
	testkit.Contains(t, endsAs(submit("kill", "echo ran"), "FAILED"), "!ran\n")
	endsAs(submit("", "false"), "FAILED")
	expect(t, n, "ls /home/alice/nodes | wc -l", "2")

	n.Run(t, "scancel "+second)
	endsAs(second, "CANCELLED")
	n.Run(t, "touch /home/alice/release")
	endsAs(first, "COMPLETED")
	expect(t, n, "ls /home/alice/nodes; find /tmp /home/alice/.usernetes -maxdepth 1 -name 'usernetes-alice-*'; pgrep --list-full --uid alice || true", "")
}
