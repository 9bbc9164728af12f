//go:build linux

package e2e_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// There is no module registry here, so these have stand-ins.
var standIns = map[string]string{"terraform-aws-modules/eks/aws": "eks", "cloudposse/eks-node-group/aws": "node-group"}

func example(t *testing.T, tool, dir string) (d *cli.Dir, source string) {
	t.Helper()
	d = withAWS(t, cli.New(t, tool))
	if err := os.CopyFS(d.Path, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(d.Path + "/*.tf")
	for _, file := range files {
		text := testkit.ReadFile(t, file)
		for module, standIn := range standIns {
			text = regexp.MustCompile(`"`+module+`"\n.*version.*`).ReplaceAllLiteralString(text, `"`+sandbox.Root()+"/internal/e2e/testdata/modules/"+standIn+`"`)
		}
		source += testkit.ReadFile(t, testkit.WriteFile(t, file, text))
	}
	if !strings.Contains(source, "required_providers") {
		d.Write("providers.tf", cli.Header)
	}
	d.Env = append(d.Env, "TF_VAR_cluster="+testkit.YAML(t, testkit.Cluster).Get("cluster").JSON(), "TF_VAR_vpc_id=vpc-1", `TF_VAR_subnet_ids=["subnet-1"]`)
	d.Must("init")
	return d, source
}

func TestExamples(t *testing.T) {
	t.Parallel()
	var dirs []string
	err := filepath.WalkDir(sandbox.Root()+"/examples", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".tf" && !slices.Contains(dirs, filepath.Dir(path)) {
			dirs = append(dirs, filepath.Dir(path))
		}
		return err
	})
	if err != nil || len(dirs) < 10 {
		t.Fatal(err, dirs)
	}
	for _, dir := range dirs {
		for _, tool := range cli.Current {
			t.Run(strings.TrimPrefix(dir, sandbox.Root()+"/examples/")+"/"+tool, func(t *testing.T) {
				t.Parallel()
				d, source := example(t, tool, dir)
				var out string
				switch _, missing := os.Stat(dir + "/tests"); {
				case missing == nil:
					d.Env = slices.DeleteFunc(d.Env, func(v string) bool { return strings.HasPrefix(v, "TF_VAR_") })
					testkit.Contains(t, d.Must("test"), " passed, 0 failed", "!Success! 0 passed")
				case strings.Contains(source, "hashicorp/aws"), strings.Contains(source, `check "`): // TestLaunchTemplateRoundTrip and TestACheckBlockOnlyWarns apply one
					out = d.Must("plan")
				default:
					out = d.Must("apply", "-auto-approve")
					d.Must("plan", "-detailed-exitcode")
				}
				testkit.Contains(t, strings.ReplaceAll(out, "Warning: Target gets no more images", ""), "!Warning: ")
			})
		}
	}
}

// codeBlock is the first block of one language in a page that has a text in it.
func codeBlock(t *testing.T, page, language, text string) string {
	t.Helper()
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(testkit.ReadFile(t, sandbox.Root()+"/"+page), -1) {
		if strings.Contains(m[1], text) {
			return m[1]
		}
	}
	t.Fatalf("%s has no %s block with %q", page, language, text)
	return ""
}

func TestFirstStepsGoAsTheDocsSay(t *testing.T) {
	t.Parallel()
	const guide = "docs/guides/getting-started.md"
	for _, tool := range cli.Current {
		d, source := example(t, tool, sandbox.Root()+"/examples/getting-started")
		d.Must("apply", "-auto-approve")
		testkit.Contains(t, d.Output("user_data").Text, codeBlock(t, guide, "yaml", "NodeConfig"))
		d.Write("main.tf", strings.Replace(source, "500Mi", "500MB", 1))
		testkit.Contains(t, d.Fail("plan"), strings.Join(strings.Fields(codeBlock(t, guide, "text", "500MB")), " "))
		d.Write("main.tf", codeBlock(t, "README.md", "terraform", "aws_launch_template"))
		d.Must("init")
		testkit.Contains(t, d.Must("plan"), "aws_launch_template.gpu will be created")
		d.Write("main.tf", cli.Header+codeBlock(t, "docs/guides/limits.md", "terraform", "kubeadm"))
		testkit.Contains(t, d.Must("plan"), "kubelet-value")
	}
}

func TestACheckBlockOnlyWarns(t *testing.T) {
	t.Parallel()
	const reserved, summary = "node-role.kubernetes.io/gpu", "Reserved node label [label-reserved]"
	for _, tool := range cli.Current {
		d, source := example(t, tool, sandbox.Root()+"/examples/check-block")
		testkit.Contains(t, d.Must("apply", "-auto-approve", "-var", "label="+reserved), "Warning: "+summary)
		d.Write("main.tf", strings.Replace(source, "(var.label)", `"`+reserved+`"`, 1))
		testkit.Contains(t, d.Fail("plan"), "Error: "+summary)
	}
}

func TestPlanShowsAReadableDiff(t *testing.T) {
	t.Parallel()
	for _, tool := range cli.Current {
		d, _ := example(t, tool, sandbox.Root()+"/examples/resources/nodeconfig_userdata")
		d.Must("apply", "-auto-approve")
		plan := strings.Join(strings.Fields(d.Must("plan", "-var", `kubelet={shutdownGracePeriod="4m"}`)), " ")
		testkit.Contains(t, plan, "~ preview = <<-EOT", `- shutdownGracePeriod: "3m"`, `+ shutdownGracePeriod: "4m"`, "~ rendered = (sensitive value)")
	}
}

// The schedulers are stand-ins that start one task for each of two hosts.
const (
	fakeSlurm = `#!/bin/bash
shift
SLURM_PROCID=1 "$@" &
SLURM_PROCID=0 "$@" && wait $!
`
	fakeFlux = `#!/bin/bash
case "$1 $2" in
"job id") echo 42 ;;
"getattr size") echo 2 ;;
"getattr rank") echo "$RANK" ;;
"exec -r") RANK=0 "${@:4}" && RANK=1 "${@:4}" ;;
esac
`
)

func TestBatchExamples(t *testing.T) {
	t.Parallel()
	d, _ := example(t, "tofu", sandbox.Root()+"/examples/batch")
	d.Must("apply", "-auto-approve")
	addAddress(t, "192.0.2.2")
	for _, script := range []string{"slurm.sh", "flux.sh"} {
		c := newCheckout(t, t.TempDir(), d.Output("files"), recorder)
		for name, text := range map[string]string{"srun": fakeSlurm, "flux": fakeFlux, "scontrol": "#!/bin/sh\necho a\n", "getent": "#!/bin/sh\necho 192.0.2.2 STREAM\n"} {
			testkit.WriteFile(t, c.bin+"/"+name, text)
		}
		// The job's command waits for the worker, as a real control plane does.
		command := `until grep -q join-command ~/calls; do sleep 0.1; done; test -e "$KUBECONFIG" && echo ran`
		cmd := c.command("CHECKOUT="+c.dir, "SLURM_JOB_ID=42", "SLURM_JOB_NUM_NODES=2", "SLURM_JOB_NODELIST=a", "timeout", "120", "bash", d.Path+"/"+script, "3", "bash", "-c", command)
		testkit.Contains(t, testkit.Output(t, cmd), "ran")
		calls := testkit.ReadFile(t, c.bin+"/calls")
		if strings.Count(calls, "21300 21301 21302 21303 up") != 2 || strings.Count(calls, "down-v") != 2 {
			t.Errorf("%s did not bring two nodes up and down in slot 3:\n%s", script, calls)
		}
	}
}

// make install relies on a folder that both CLIs search without any config.
func TestInstallFolder(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	testkit.Output(t, exec.Command("sh", "-ec", `mkdir "$1/.terraform.d"; ln -s "$TMPDIR/mirror" "$1/.terraform.d/plugins"`, "-", home))
	for _, tool := range cli.Current {
		d := cli.New(t, tool)
		d.Env = append(slices.DeleteFunc(d.Env, func(v string) bool { return strings.HasPrefix(v, "TF_CLI_CONFIG_FILE") }), "HOME="+home)
		d.Write("main.tf", cli.Header)
		testkit.Contains(t, d.Must("init"), "nodeconfig/nodeconfig v"+cli.Version)
	}
}

func TestANewWorkerChangesNoOtherNode(t *testing.T) {
	t.Parallel()
	d, _ := example(t, "tofu", sandbox.Root()+"/examples/on-premises")
	d.Write("all.tf", `output "all" {
  sensitive = true
  value     = { for name, node in local.rendered : name => [node.rendered, node.host_script] }
}`)
	d.Must("apply", "-auto-approve")
	before := d.Output("all")
	main := testkit.ReadFile(t, d.Path+"/main.tf")
	d.Write("main.tf", strings.Replace(main, "    worker-2 =", `    worker-3 = { role = "worker", address = "192.0.2.14", settings = {} }`+"\n    worker-2 =", 1))
	testkit.Contains(t, d.Must("apply", "-auto-approve"), "3 added, 0 changed, 0 destroyed")
	after := d.Output("all")
	testkit.Contains(t, after.Get("worker-3").Items[0].Text, "192.0.2.11:16443", "!RSA PRIVATE KEY")
	delete(after.Fields, "worker-3")
	equal(t, "the other nodes", after.JSON(), before.JSON())
}
