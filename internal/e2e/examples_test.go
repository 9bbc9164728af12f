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

// Nor are poseidon/ct and siderolabs/talos to be had, so each of their blocks becomes a module.
var (
	foreignProvider  = regexp.MustCompile(`.*"(poseidon/ct|siderolabs/talos)".*`)
	foreignBlock     = regexp.MustCompile(`(?:data|resource) "(ct_config|talos_\w+)" "\w+" \{(\}?)`)
	foreignReference = regexp.MustCompile(`(?:data\.)?(ct_config|talos_machine_\w+)\.\w+\.`)
)

func withoutForeignProviders(text string) string {
	text = foreignReference.ReplaceAllString(foreignProvider.ReplaceAllString(text, ""), "module.$1.")
	return foreignBlock.ReplaceAllString(text, "module \"$1\" {\nsource = \""+sandbox.Root()+"/internal/e2e/testdata/modules/$1\"\n$2")
}

func example(t *testing.T, tool, dir string) (d *cli.Dir, source string) {
	t.Helper()
	d = withAWS(t, cli.New(t, tool))
	if err := os.CopyFS(d.Path, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(d.Path + "/*.tf")
	for _, file := range files {
		text := withoutForeignProviders(testkit.ReadFile(t, file))
		for module, standIn := range standIns {
			text = regexp.MustCompile(`"`+module+`"\n.*version.*`).ReplaceAllLiteralString(text, `"`+sandbox.Root()+"/internal/e2e/testdata/modules/"+standIn+`"`)
		}
		source += testkit.ReadFile(t, testkit.WriteFile(t, file, text))
	}
	if !strings.Contains(source, "required_providers") {
		d.Write("providers.tf", cli.Header)
	}
	d.Env = append(d.Env, "TF_VAR_cluster="+testkit.YAML(t, testkit.Cluster).Get("cluster").JSON(), "TF_VAR_vpc_id=vpc-1", "TF_VAR_running={}", `TF_VAR_subnet_ids=["subnet-1"]`)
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
		d.Write("main.tf", strings.Replace(codeBlock(t, "README.md", "terraform", "500Mi"), "500Mi", "500MB", 1))
		testkit.Contains(t, d.Fail("plan"), strings.Join(strings.Fields(codeBlock(t, "README.md", "text", "500MB")), " "))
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

// fakeFlux starts one task for each of two hosts. The boots run the other example under real Slurm.
const fakeFlux = `#!/bin/bash
case "$1 $2" in
"job id") echo 42 ;;
"getattr size") echo 2 ;;
"getattr rank") echo "$RANK" ;;
"exec -r") RANK=0 "${@:4}" && RANK=1 "${@:4}" ;;
run*)
  while [ "$1" != bash ]; do shift; done
  FLUX_TASK_RANK=1 "$@" &
  FLUX_TASK_RANK=0 "$@" && wait $! || { wait; exit 1; }
  ;;
esac
`

func TestFluxExample(t *testing.T) {
	t.Parallel()
	d, _ := example(t, "tofu", sandbox.Root()+"/examples/batch")
	d.Must("apply", "-auto-approve")
	for engine, succeeds := range map[string]bool{recorder: true, `[ "${*: -1}" != join-command ]` + "\n" + recorder: false} {
		// The control plane waits for its worker.
		c := newCheckout(t, t.TempDir(), d.Output("files"), `[ "${*: -1}" != complete ] || test -e ~/*rank1.done`+"\n"+engine)
		for name, text := range map[string]string{"flux": fakeFlux, "getent": "#!/bin/sh\necho 192.0.2.2 STREAM\n", "ip": "#!/bin/sh\necho src src 192.0.2.1$FLUX_TASK_RANK\n"} {
			testkit.WriteFile(t, c.bin+"/"+name, text)
		}
		out, err := c.command("CHECKOUT="+c.dir, "timeout", "120", "bash", d.Path+"/flux.sh", "bash", "-c", `test -e "$KUBECONFIG" && echo the command ran`).CombinedOutput()
		left, _ := filepath.Glob(c.bin + "/*.up")
		if (err == nil) != succeeds || strings.Contains(string(out), "the command ran") != succeeds || left != nil {
			t.Errorf("the job ends with %v, and leaves %v:\n%s", err, left, out)
		}
		if !succeeds {
			testkit.Contains(t, string(out), "rank 1 has failed")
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

func TestHeldUserDataStaysStillAndSecret(t *testing.T) {
	t.Parallel()
	for _, tool := range cli.Current {
		d, _ := example(t, tool, sandbox.Root()+"/examples/on-premises")
		d.Must("apply", "-auto-approve")
		before := d.Output("user_data")
		d.Write("main.tf", strings.NewReplacer("192.0.2.13", "192.0.2.23", `"1.34.3"`, `"1.34.4"`).Replace(testkit.ReadFile(t, d.Path+"/main.tf")))
		testkit.Contains(t, d.Must("apply", "-auto-approve"), "must be replaced", "!#cloud-config")
		equal(t, "the init node's user data", d.Output("user_data").Get("plane-1").Text, before.Get("plane-1").Text)
		testkit.Contains(t, d.Output("user_data").Get("worker-2").Text, "192.0.2.23")
		testkit.Contains(t, d.Output("host_scripts").Get("plane-1").Text, "1.34.4")
		testkit.Contains(t, d.Output("known_hosts").Text, "\n192.0.2.23 ssh-ed25519 ")
		testkit.Contains(t, d.Must("destroy", "-auto-approve"), "!#cloud-config", "!PRIVATE KEY")
	}
}
