//go:build linux

// Package cli runs real Terraform and OpenTofu against a build of the provider, inside the sandbox.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Current are the CLIs that every test uses. Each is a folder of tools/install.sh.
var Current = []string{"terraform", "tofu"}

// All adds the oldest that the provider supports.
var All = []string{"terraform-1.5", "terraform", "tofu-1.9", "tofu"}

// WithFunctions are those of All that can call a provider's functions.
var WithFunctions = All[1:]

// Hosts are the registries that the two CLIs assume.
var Hosts = []string{"registry.terraform.io", "registry.opentofu.org"}

// Version is the one under which the tests install the provider.
const Version = "0.3.0"

// Platform is the name of a mirror's folder for this machine.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

// Header makes a configuration use the provider.
const Header = "terraform {\n  required_providers {\n    nodeconfig = { source = \"nodeconfig/nodeconfig\" }\n  }\n}\n"

// Prepare builds the provider, stripped as a release is, into a mirror, beside the other providers that tests use. It is for sandbox.Main.
func Prepare(root, work string) error {
	binary := filepath.Join(work, "provider", "terraform-provider-nodeconfig_v"+Version)
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, ".")
	build.Dir, build.Stderr = root, os.Stderr
	mirror := filepath.Join(work, "mirror")
	return errors.Join(build.Run(), link(mirror, "nodeconfig/nodeconfig", Version, filepath.Dir(binary)), LinkOtherProviders(root, mirror))
}

// LinkOtherProviders adds to a mirror each provider that tools/install.sh has installed in the checkout at root.
func LinkOtherProviders(root, mirror string) error {
	folders, err := filepath.Glob(root + "/.tools/*-provider/plugins/registry.terraform.io/hashicorp/*/*/" + Platform)
	for _, folder := range folders {
		version := filepath.Dir(folder)
		name := filepath.Base(filepath.Dir(version))
		err = errors.Join(err, link(mirror, "hashicorp/"+name, filepath.Base(version), folder))
	}
	return err
}

// link offers the provider in a folder under each of Hosts.
func link(mirror, source, version, folder string) (err error) {
	for _, host := range Hosts {
		parent := filepath.Join(mirror, host, source, version)
		err = errors.Join(err, os.MkdirAll(parent, 0o755), os.Symlink(folder, filepath.Join(parent, Platform)))
	}
	return err
}

// Dir is a working folder of one CLI.
type Dir struct {
	t          testing.TB
	Path, tool string
	Env        []string
}

// New makes an empty folder whose providers come from Prepare's mirror.
func New(t testing.TB, tool string) *Dir {
	t.Helper()
	return WithMirror(t, tool, filepath.Join(os.TempDir(), "mirror"))
}

// WithMirror is New with another mirror.
func WithMirror(t testing.TB, tool, mirror string) *Dir {
	t.Helper()
	name, _, _ := strings.Cut(tool, "-")
	rc := testkit.WriteFile(t, t.TempDir()+"/cli.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror))
	return &Dir{t: t, Path: t.TempDir(), tool: sandbox.Tool(t, tool, "bin", name), Env: append(os.Environ(), "TF_CLI_CONFIG_FILE="+rc, "TF_CLI_ARGS=-no-color", "TF_INPUT=0")}
}

// Write adds a file.
func (d *Dir) Write(name, text string) { testkit.WriteFile(d.t, filepath.Join(d.Path, name), text) }

// Command prepares one run.
func (d *Dir) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(d.tool, args...)
	cmd.Dir, cmd.Env = d.Path, d.Env
	return cmd
}

// Must returns the output of a run that has to succeed.
func (d *Dir) Must(args ...string) string {
	d.t.Helper()
	return testkit.Output(d.t, d.Command(args...))
}

// Fail returns, on one line, the output of a run that has to fail.
func (d *Dir) Fail(args ...string) string {
	d.t.Helper()
	out, err := d.Command(args...).CombinedOutput()
	if err == nil {
		d.t.Fatalf("%v succeeded:\n%s", args, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// Output is the value of an output after apply.
func (d *Dir) Output(name string) value.Value {
	d.t.Helper()
	return testkit.JSON(d.t, d.Must("output", "-json", name))
}

// Render applies one data source for each configuration, and returns their states in order.
func Render(t testing.TB, tool, typeName string, configs ...value.Value) []value.Value {
	t.Helper()
	return New(t, tool).Render(typeName, configs...)
}

// Render is the function of that name, in this folder.
func (d *Dir) Render(typeName string, configs ...value.Value) []value.Value {
	d.t.Helper()
	literal := strings.NewReplacer("${", "$${", "%{", "%%{")
	var doc value.Value
	var names []string
	for i, config := range configs {
		doc.Put(config.MapStrings(literal.Replace), "data", typeName, fmt.Sprint("n", i))
		names = append(names, fmt.Sprintf("data.%s.n%d", typeName, i))
	}
	doc.Put(value.MapOf(value.Fields{"value": value.Str("${[" + strings.Join(names, ", ") + "]}"), "sensitive": value.Boolean(true)}), "output", "all")
	d.Write("providers.tf", Header)
	d.Write("main.tf.json", doc.JSON())
	d.Must("init")
	d.Must("apply", "-auto-approve")
	return d.Output("all").Items
}
