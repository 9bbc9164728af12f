//go:build linux

// Package rancher asks the stand-in in internal/e2e/k3s what k3s or RKE2 would make of some user data.
package rancher

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Node is the stand-in's answer.
type Node struct {
	// Root is the folder that stands for /.
	Root string
	// Refusal is why the program has exited, or empty. Log has its complaints of unknown keys.
	Refusal, Log string
	// Values has the texts of each flag that is set, and Registries what wharfie has read.
	Values, Registries value.Value
	// KubeletFlags name their files below Root.
	KubeletFlags []string
	// ContainerdConfig is a path below Root.
	ContainerdConfig string
}

// Start writes the files of the user data's cloud-configs below a folder, and runs the stand-in there.
func Start(t testing.TB, root, userData, version string, args ...string) Node {
	t.Helper()
	writeFiles(t, root, userData)
	cmd := exec.CommandContext(t.Context(), sandbox.Tool(t, "k3s", "bin", "k3s"), args...)
	if strings.Contains(version, "rke2") {
		cmd.Args[0] = "rke2"
	}
	var log strings.Builder
	cmd.Env, cmd.Stderr = []string{"STANDIN_ROOT=" + root, "STANDIN_VERSION=" + version, "PATH=" + root + "/usr/bin"}, &log
	out, err := cmd.Output()
	if err != nil {
		return Node{Refusal: err.Error() + ": " + log.String()}
	}
	answer := testkit.JSON(t, string(out))
	n := Node{Root: root, Values: answer.Get("values"), Registries: answer.Get("containerd", "registries"), ContainerdConfig: root + answer.Get("containerd", "config").Text}
	if strings.Contains(log.String(), "Unknown flag") {
		n.Log = log.String()
	}
	for _, flag := range answer.Get("kubelet", "flags").Texts() {
		if name, file, _ := strings.Cut(flag, "="); name == "--config" || name == "--config-dir" {
			flag = name + "=" + root + file
		}
		n.KubeletFlags = append(n.KubeletFlags, flag)
	}
	return n
}

func writeFiles(t testing.TB, root, userData string) {
	t.Helper()
	doc, fault := mime.Parse(userData)
	if fault != nil {
		t.Fatal(fault)
	}
	for _, part := range doc.Parts {
		if part.Type != cloudinit.CloudConfig {
			continue
		}
		for _, file := range testkit.YAML(t, part.Body).Get("write_files").Items {
			content := file.Get("content").Text
			if file.Get("encoding").IsKnown() {
				content, _, _ = blob.Unwrap(content)
			}
			testkit.WriteFile(t, root+file.Get("path").Text, content)
		}
	}
}
