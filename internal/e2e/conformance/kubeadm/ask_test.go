//go:build linux

package kubeadm_test

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// verdict is kubeadm's answer: why it stops, or else which value does not hold.
type verdict struct{ refusal, difference string }

// host is a root folder with the node's files, in which the kubeadm of the sample's version runs.
type host struct {
	*sample
	t    *testing.T
	root string
}

const configPath = "/config.yaml"

func (h host) run(args ...string) (string, error) {
	cmd := exec.CommandContext(h.t.Context(), oracle.Binary(h.t, h.version.Minor, "kubeadm"), append([]string{"--rootfs", h.root}, args...)...)
	var log strings.Builder
	cmd.Env, cmd.Stderr = []string{"GOGC=off"}, &log
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubeadm %s: %s", strings.Join(args[:2], " "), log.String())
	}
	return string(out), err
}

func ask(t *testing.T, s *sample, outputs value.Fields) verdict {
	t.Helper()
	root, err := os.MkdirTemp("", "root")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(root) //nolint:errcheck // the sandbox's folder goes in the end
	h := host{s, t, root}
	if s.flags != nil {
		err = h.prepare(s.flags...)
	} else {
		for name, content := range outputs["kubeadm_files"].Fields {
			testkit.WriteFile(t, filepath.Join(root, name), content.Text)
		}
		testkit.WriteFile(t, root+configPath, outputs["kubeadm_config"].Text)
		err = h.takeConfig()
	}
	if err != nil {
		return verdict{refusal: err.Error()}
	}
	return verdict{difference: h.compare()}
}

// prepare takes init or join up to its first phase. A phase that does not exist, last of those to skip, stops it there.
func (h host) prepare(flags ...string) error {
	_, err := h.run(slices.Concat([]string{h.verb()}, flags, []string{"--skip-phases=oracle.stop"})...)
	if err == nil {
		h.t.Fatal("kubeadm did not stop")
	}
	// A key that it only warns of is lost.
	if log := err.Error(); strings.Contains(log, "invalid phase name: oracle.stop") && !strings.Contains(log, "unknown field") {
		return nil
	}
	return err
}

func (h host) takeConfig() error {
	if _, err := h.run("config", "validate", "--config", configPath); err != nil {
		return err
	}
	// The flag replaces the config's list, so it repeats that.
	flags := []string{"--config", configPath}
	for _, phase := range h.documents(testkit.ReadFile(h.t, h.root+configPath)).Get(h.kind(), "skipPhases").Texts() {
		flags = append(flags, `--skip-phases="`+phase+`"`)
	}
	errs := []error{h.prepare(flags...)}
	for _, phase := range h.offlinePhases() {
		_, err := h.run(slices.Concat([]string{"init", "phase"}, strings.Fields(phase), []string{"--config", configPath})...)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// Every phase of a join needs the cluster.
func (h host) offlinePhases() []string {
	switch {
	case h.role != "init":
		return nil
	case h.hasCerts:
		return []string{"control-plane all", "etcd local", "certs ca", "certs apiserver"}
	}
	return []string{"control-plane all", "etcd local"}
}

func (h host) documents(text string) (byKind value.Value) {
	docs, fault := yaml.ParseAll(text, 1)
	if fault != nil {
		h.t.Fatal(fault)
	}
	for _, doc := range docs {
		byKind.Put(doc, doc.Get("kind").Text)
	}
	return byKind
}

// compare looks for each value in the config as kubeadm has read it, and in what the phases wrote.
func (h host) compare() string {
	if h.flags != nil {
		return ""
	}
	text, err := h.run("config", "migrate", "--old-config", configPath)
	if err != nil {
		return err.Error()
	}
	// That command leaves out kube-proxy's document, which kubeadm passes on as it is.
	read := testkit.Merge(h.documents(testkit.ReadFile(h.t, h.root+configPath)), h.documents(text))
	for _, want := range h.sample.documents(h.asked) {
		if got := read.Get(want.Get("kind").Text); !holds(want, got) {
			return fmt.Sprintf("%s does not hold in %s", want.JSON(), got.JSON())
		}
	}
	tokens := read.Get(initKind, "bootstrapTokens").Items
	for input, field := range map[string]string{"token": "token", "token_ttl": "ttl"} {
		if want := h.inputs.Get("kubeadm", input); want.IsKnown() && !holds(want, tokens[0].Get(field)) {
			return fmt.Sprintf("the token's %s is %s", field, tokens[0].Get(field).JSON())
		}
	}
	if h.role != "init" {
		return ""
	}
	return cmp.Or(h.compareManifests(), h.compareSANs(read.Get(clusterKind, "certificatesDir").Text))
}

var pods = map[string]string{"apiServer": "kube-apiserver", "controllerManager": "kube-controller-manager", "scheduler": "kube-scheduler", "etcd/local": "etcd"}

func (h host) compareManifests() string {
	for component, pod := range pods {
		for flag, v := range h.asked.Get(clusterKind).Get(strings.Split(component, "/")...).Get("extraArgs").Fields {
			manifest, _ := os.ReadFile(h.root + "/etc/kubernetes/manifests/" + pod + ".yaml") // a missing one lacks the flag
			if !strings.Contains(string(manifest), "- --"+flag+"="+v.Text+"\n") {
				return fmt.Sprintf("%s lacks --%s=%s", pod, flag, v.Text)
			}
		}
	}
	return ""
}

func (h host) compareSANs(dir string) string {
	for _, san := range h.asked.Get(clusterKind, "apiServer", "certSANs").Texts() {
		block, _ := pem.Decode([]byte(testkit.ReadFile(h.t, filepath.Join(h.root, dir, "apiserver.crt"))))
		cert, err := x509.ParseCertificate(block.Bytes)
		if err == nil {
			err = cert.VerifyHostname(strings.Replace(san, "*", "any", 1))
		}
		if err != nil {
			return err.Error()
		}
	}
	return ""
}

// holds reports whether got has all of want. kubeadm fills in what is empty, lowers names, and adds a port to a host.
func holds(want, got value.Value) bool {
	switch want.Kind {
	case value.Map:
		return !slices.ContainsFunc(want.Keys(), func(key string) bool { return !holds(want.Get(key), got.Get(key)) })
	case value.List:
		return !slices.ContainsFunc(want.Items, func(item value.Value) bool {
			return !slices.ContainsFunc(got.Items, func(other value.Value) bool { return holds(item, other) })
		})
	}
	a, errA := time.ParseDuration(want.Text)
	b, errB := time.ParseDuration(got.Text)
	host, _, _ := node.SplitEndpoint(got.Text)
	switch {
	case want.Text == "", want.IsFalse() && got.IsNull():
		return true
	case errA == nil && errB == nil:
		return a == b
	}
	return strings.EqualFold(want.Text, got.Text) || strings.EqualFold(want.Text, host) || got.Text == "unix://"+want.Text
}
