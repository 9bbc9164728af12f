package bottlerocket

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Bottlerocket takes an endpoint's path as the API root, and adds /v2 only to one that has none (bottlerocket-core-kit,
// sources/api/thar-be-registries; before it containerd's inline mirrors, registryHosts in image_pull.go).
// A hosts.toml, which the other targets use, adds /v2 to every path that does not end in it, unless override_path is set.

// hostsFiles: no earlier release has thar-be-registries, for which a lone "/" is no path.
const hostsFiles = "1.54.0"

var (
	privateECR = regexp.MustCompile(`^\d+\.dkr\.ecr[.-]`)
	// dualStackECR is private ECR's name for both IPv4 and IPv6.
	dualStackECR = regexp.MustCompile(`^\d+\.dkr-ecr[.-]`)
)

// splitEndpoint returns nothing for what is not a URL, which has its own problem.
func splitEndpoint(endpoint string) (host, root string) {
	u, err := url.Parse(containerd.EndpointURL(endpoint))
	if err != nil {
		return "", ""
	}
	return u.Host, u.Path
}

func hasV2(root string) bool { return strings.Contains(root+"/", "/v2/") }

func isBare(root string) bool { return root == "" || root == "/" }

// readMirror adds a registry_mirror block, with endpoints that lead where they do on the other targets.
func (b *builder) readMirror(mirror value.Cursor) {
	endpoints := mirror.Get("endpoints").Clone()
	for i, endpoint := range endpoints.Items {
		if _, root := splitEndpoint(endpoint.Text); root == "/" && b.release.before(hostsFiles) {
			endpoint.Text = strings.TrimSuffix(endpoint.Text, "/")
		}
		if endpoint.IsKnown() {
			endpoints.Items[i] = asEndpoint(endpoint.Text, mirror.Get("override_path"))
		}
	}
	item := value.Fields{"registry": mirror.Get("registry"), "endpoint": endpoints}
	b.addRegistry("mirrors", mirror.With(value.MapOf(item)), problem.At("runtime", "registry_mirror"), setting.Input)
	b.Require(mirror, "endpoints")
	for c := range mirror.Attr("endpoints").Each() {
		if c.IsKnown() {
			b.checkOverridePath(c, mirror.Get("override_path"))
		}
	}
}

// asEndpoint leaves a path with /v2 inside it as it is. That is an API root, and a second /v2 would break a mirror that works.
func asEndpoint(endpoint string, overridePath value.Value) value.Value {
	full := containerd.EndpointURL(endpoint)
	_, root := splitEndpoint(endpoint)
	switch {
	case isBare(root) || hasV2(root) || overridePath.IsTrue():
		return value.Str(full)
	case overridePath.IsUnknown():
		return value.UnknownValue
	}
	return value.Str(strings.TrimRight(full, "/") + "/v2")
}

func (b *builder) checkOverridePath(endpoint value.Cursor, overridePath value.Value) {
	_, root := splitEndpoint(endpoint.Text)
	switch {
	case overridePath.IsTrue() && isBare(root):
		b.Problems.Add(problem.Unsupported, endpoint.At(), "Bottlerocket adds /v2 to a URL that has no path, whatever override_path says. Give the API root as a path, or remove override_path.")
	case overridePath.IsFalse() && hasV2(root) && path.Base(root) != "v2":
		b.Problems.Add(problem.MirrorTrap, endpoint.At(), "This path is taken as the API root here, and the other targets add a second /v2 to it. Set override_path = true.")
	}
}

// checkOwnMirror judges a mirror that is written in Bottlerocket's terms, and so is rendered as it is.
func (b *builder) checkOwnMirror(mirror value.Cursor) {
	for c := range mirror.Attr("endpoint").Each() {
		_, root := splitEndpoint(c.Text)
		if !isBare(root) && !hasV2(root) {
			b.Problems.Add(problem.Doubt{Code: problem.MirrorTrap}, c.At(), "Bottlerocket takes this path as the API root, and adds no /v2 to it. Unless the mirror answers there, add /v2 where it has it.")
		}
	}
}

// checkMirror judges a mirror from any source.
func (b *builder) checkMirror(e *setting.Entry) {
	if privateECR.MatchString(e.Leaf()) {
		e.Report(b.Problems, problem.Overwritten, "Bottlerocket pulls from private ECR directly, and ignores a mirror for it.")
	}
	if containerd.IsDockerHubAlias(e.Leaf()) && b.valueOf("container-registry", "mirrors", "docker.io").IsNull() {
		e.Report(b.Problems, problem.LostMirror, `containerd looks up Docker Hub's images as "docker.io". Write that.`)
	}
	for _, endpoint := range e.Value.Get("endpoint").Texts() {
		host, root := splitEndpoint(endpoint)
		if root == "/" && b.release.before(hostsFiles) {
			e.Report(b.Problems, problem.LostMirror, "This release takes the slash at the end of %s/ as the API root, and adds no /v2. Remove the slash.", problem.Clip(host))
		}
		// The kubelet picks a credential provider by the image's name, and not by the mirror's.
		isECR := privateECR.MatchString(host) || dualStackECR.MatchString(host)
		if isECR && b.valueOf("container-registry", "credentials", host).IsNull() {
			e.Report(b.Problems, problem.LostMirror, "%s is private ECR, and the kubelet's credential provider gives a mirror no token, so every pull goes on to the origin. "+
				"Name that registry in the images themselves.", problem.Clip(host))
		}
	}
}
