package kubeadm

import (
	"path"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// otherRuntimes has the service and the name of each runtime beside containerd, by the socket at which kubeadm looks for it (constants/constants_unix.go).
var otherRuntimes = map[string]struct{ service, title string }{
	"crio.sock":        {"crio", "CRI-O"},
	"cri-dockerd.sock": {"docker", "Docker"},
}

func (b *builder) socket() string {
	socket := b.Config.Get("kubelet", "container_runtime_endpoint").Or(b.Set.Given(kubelet.ContainerRuntimeEndpoint.Key()...))
	if b.call != nil {
		socket = socket.Or(value.Str(flagOf(b.call.Call, "cri-socket")))
	}
	return path.Base(socket.Text)
}

// findRuntime gives the node the service of the runtime that its kubelet is told of.
func (b *builder) findRuntime() {
	b.Image.Layout = layout()
	if other, isOther := otherRuntimes[b.socket()]; isOther {
		b.Image.Runtime, b.Image.Proxied = other.service, []string{other.service, b.Image.Kubelet}
	}
}

func (b *builder) hasContainerd() bool { return b.Image.Runtime == layout().Runtime }

func (b *builder) checkOtherRuntime() {
	const format = "This is a setting of containerd's, and the kubelet uses %s. Remove it, and give that runtime its own config in a file block."
	title := otherRuntimes[b.socket()].title
	for _, c := range b.Config.Attr("runtime").Attrs() {
		if c.IsKnown() && !c.IsEmpty() && !c.IsOnlyUnknown() {
			b.Problems.Add(problem.Unsupported, c.At(), format, title)
		}
	}
	for _, c := range b.Timeline.AllChanges() {
		if strings.HasPrefix(c.Path, b.Image.HostsDir+"/") || (c.Path == b.Image.RuntimeConfig && b.Image.Runtime == "crio") {
			b.Problems.Add(problem.Lost, c.At, format, title)
		}
	}
}

// pauseImage is the one that kubeadm pulls, if the cluster's images are not where runtimes look by default. It is null otherwise.
func (b *builder) pauseImage() value.Cursor {
	k := key(clusterKind, "imageRepository")
	repository := b.GivenAtPlan(k...)
	e := b.given(k)
	isOwnCall := e != nil && (e.Rank == setting.Input || b.makesCall().IsTrue())
	switch {
	case repository.IsUnknown():
		return value.Cursor{Value: repository}
	case !isOwnCall || repository.Text == "" || repository.Text == "registry.k8s.io" || !isRepository(repository.Text):
		return value.Cursor{}
	}
	return e.Cursor().With(value.Str(repository.Text + "/pause:" + releases().Get("image/pause", b.Kubelet.Version.Minor)))
}

// implyPause moves the pause image with the others. kubeadm only warns that the runtime names another (preflight/checks.go).
func (b *builder) implyPause() {
	image := b.pauseImage()
	switch {
	case image.IsNull():
		return
	case b.hasContainerd():
		b.runtime.ImplyPause(image)
	case b.Image.Runtime == "crio": // a later file of that folder beats this one (cri-o, docs/crio.conf.d.5.md)
		config := image.MapStrings(func(text string) string { return "[crio.image]\npause_image = " + toml.Inline(value.Str(text)) + "\n" })
		b.addFile("/etc/crio/crio.conf.d", "20-nodeconfig-pause.conf", config, hostos.Public, image)
	}
}
