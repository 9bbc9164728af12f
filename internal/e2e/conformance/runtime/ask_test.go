//go:build linux

package runtime_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	specs "github.com/opencontainers/runtime-spec/specs-go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// verdict is what became of a sample on its node.
type verdict struct {
	// refusal says why no pod would run, and difference which setting does not hold.
	refusal, difference string
	// existingLoss is a difference in a setting that only the existing data has.
	existingLoss         string
	pulled, ranContainer bool
}

func (v *verdict) note(difference string, isExisting bool) {
	if isExisting {
		v.existingLoss = cmp.Or(v.existingLoss, difference)
	} else {
		v.difference = cmp.Or(v.difference, difference)
	}
}

func ask(t *testing.T, s *sample, outputs value.Value) verdict {
	t.Helper()
	m := machine.New(t, "node", machine.Options{Containerd: s.release})
	if err := boot(t, s, m, outputs); err != nil {
		return verdict{refusal: err.Error()}
	}
	conn, err := start(t, m)
	if err != nil {
		return verdict{refusal: err.Error()}
	}
	dump, fault := toml.Parse(m.Run("containerd config dump 2>/dev/null"), 1)
	if fault != nil {
		t.Fatal(fault)
	}
	v := verdict{refusal: checkHandlers(dump)}
	for _, asked := range s.expected() {
		v.note(compare(s, asked, dump), asked.isExisting)
	}
	if v.refusal == "" && s.mirrored {
		v.pulled = true
		v.note(pull(t, s, conn), s.mirrorIsExisting)
	}
	if v.refusal == "" && s.spec.IsKnown() {
		v.ranContainer = true
		v.refusal, v.difference = runContainer(t, m), cmp.Or(v.difference, compareSpec(t, s, m))
	}
	return v
}

var failure = regexp.MustCompile(`(?m)^containerd: .*|^panic: .*|.*level.{1,3}fatal.*|.*failed to load plugin.*cri.*|.*cri.*failed to load plugin.*`)

// start runs containerd until the CRI plugin answers on the kubelet's socket.
func start(t *testing.T, m *machine.Machine) (*grpc.ClientConn, error) {
	t.Helper()
	m.Write("/run/output", "")
	cmd := m.Command("exec containerd >/run/output 2>&1")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }() // it ends with the machine
	var conn *grpc.ClientConn
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if len(exited) > 0 {
			return nil, errors.New("containerd exits: " + tail(m.Read("/run/output")))
		}
		log := m.Read("/run/output")
		if !strings.Contains(log, "successfully booted") {
			continue
		}
		if conn == nil {
			conn = m.DialCRI()
		}
		_, err := cri.NewRuntimeServiceClient(conn).Status(t.Context(), &cri.StatusRequest{})
		if err == nil {
			return conn, nil
		} else if status.Code(err) != codes.Unknown { // which is what it says until it is initialized
			return nil, fmt.Errorf("the CRI plugin does not answer: %s", cmp.Or(failure.FindString(log), err.Error()))
		}
	}
	t.Fatalf("containerd gave no verdict:\n%s", tail(m.Read("/run/output")))
	return nil, nil
}

// checkHandlers finds what containerd would refuse only with the first pod.
func checkHandlers(dump value.Value) string {
	pods := dump.Get(keysOf("pods/containerd")...).Or(dump.Get(keysOf("cri/containerd")...))
	for name, handler := range pods.Get("runtimes").Fields {
		if handler.Get("runtime_type").Text == "" {
			return "the handler " + name + " has no runtime_type"
		}
	}
	// The kubelet of a containerd 2 may take the driver from it. The stricter list has that case.
	own := pods.Get("runtimes", pods.Get("default_runtime_name").Text)
	if dump.Get("version").Text == "2" && !own.Get("options", "SystemdCgroup").IsTrue() {
		return "the default handler lacks the kubelet's cgroup driver"
	}
	return ""
}

func compare(s *sample, asked setting, dump value.Value) string {
	if slices.Contains(asked.row.Get("always").Texts(), s.release.String()) {
		return ""
	}
	version := dump.Get("version").Text
	place := asked.row.Get("v" + version)
	if version == "4" {
		place = place.Or(asked.row.Get("v3"))
	}
	got := dump.Get(keysOf(place.Text)...)
	// containerd config migrate turns bin_dir into a list of one.
	if dirs := dump.Get(keysOf(place.Text + "s")...); strings.HasSuffix(place.Text, "/bin_dir") && got.Text == "" && len(dirs.Items) == 1 {
		got = dirs.Items[0]
	}
	if !value.Equal(got, asked.value) {
		return fmt.Sprintf("%s is %s, not %s", asked.row.Get("v2").Or(asked.row.Get("v3")).Text, got.JSON(), asked.value.JSON())
	}
	return ""
}

// pull looks only at who is asked. Unpacking needs mounts that the sandbox may lack.
func pull(t *testing.T, s *sample, conn *grpc.ClientConn) string {
	t.Helper()
	asks := func(image string) (mirror, origin bool) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, _ = cri.NewImageServiceClient(conn).PullImage(ctx, &cri.PullImageRequest{Image: &cri.ImageSpec{Image: s.origin.Address + "/" + image + ":1"}})
		return len(s.mirror.Asked()) > 0, len(s.origin.Asked()) > 0
	}
	if mirror, origin := asks("app"); !mirror || origin {
		return "a pull does not go to the mirror"
	}
	if _, origin := asks("absent"); origin && s.only {
		return "a pull goes on to the origin"
	}
	return ""
}

// compareSpec requires each asked value in the spec as containerd's own type has it.
func compareSpec(t *testing.T, s *sample, m *machine.Machine) string {
	t.Helper()
	text, err := json.Marshal(readSpec(t, m))
	if err != nil {
		t.Fatal(err)
	}
	if !includes(testkit.JSON(t, string(text)), s.spec) {
		return "the spec lacks " + s.spec.JSON()
	}
	return ""
}

func includes(got, want value.Value) bool {
	switch want.Kind {
	case value.Map:
		return !slices.ContainsFunc(want.Keys(), func(key string) bool { return !includes(got.Get(key), want.Get(key)) })
	case value.List:
		return !slices.ContainsFunc(want.Items, func(item value.Value) bool {
			return !slices.ContainsFunc(got.Items, func(own value.Value) bool { return includes(own, item) })
		})
	default:
		return value.Equal(got, want)
	}
}

func readSpec(t *testing.T, m *machine.Machine) (spec specs.Spec) {
	t.Helper()
	_ = json.Unmarshal([]byte(m.Read(nodeadm.SpecFile)), &spec) // what does not decode is then missing
	return spec
}

// runContainer has runc start a container from the node's spec, less what a user namespace cannot have.
func runContainer(t *testing.T, m *machine.Machine) string {
	t.Helper()
	spec := readSpec(t, m)
	spec.Process.Args = []string{"/busybox", "ls", "/proc/self/fd", "/dev/pts/ptmx", "/sys/kernel"}
	spec.Process.Rlimits, spec.Linux.Resources = nil, nil
	for i, mount := range spec.Mounts {
		spec.Mounts[i].Options = slices.DeleteFunc(mount.Options, func(option string) bool { return option == "gid=5" })
	}
	text, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	m.Write("/run/bundle/config.json", string(text))
	script := "cd /run/bundle; mkdir rootfs; cp " + sandbox.Tool(t, "debian", "bin/busybox") + " rootfs; runc --rootless=true run --no-new-keyring sample"
	if out, err := m.Command(script).CombinedOutput(); err != nil {
		return "runc: " + tail(string(out))
	}
	return ""
}
