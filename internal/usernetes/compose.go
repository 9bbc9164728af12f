package usernetes

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const overrideFile = "docker-compose.override.yaml"

// ownMounts are those of Usernetes' compose file (rootless-containers/usernetes, docker-compose.yaml), and the root.
var ownMounts = []string{"/", "/boot", "/etc", "/lib/modules", "/opt", "/run", "/tmp", "/usernetes", "/var"}

var deviceName = regexp.MustCompile(`^(/dev/[\w./+-]+|[\w.-]+/[\w.-]+=[\w.:-]+)$`)

// checkContainer judges the volumes and the devices.
func (b *bundle) checkContainer() {
	seen := map[string]bool{}
	for volume := range b.config.Attr("volume").Each() {
		for _, c := range []value.Cursor{volume.Attr("host_path"), volume.Attr("path")} {
			if c.IsKnown() && (!path.IsAbs(c.Text) || strings.ContainsAny(c.Text, ":,$") || strings.ContainsFunc(c.Text, unicode.IsControl)) {
				b.problems.Add(problem.ValueUnusable, c.At(), "%s is not an absolute path without ':', ',' and '$'.", c.Show())
			}
		}
		switch inside := volume.Attr("path"); {
		case !inside.IsKnown():
			continue
		case slices.Contains(ownMounts, path.Clean(inside.Text)):
			b.problems.Add(problem.UsernetesNeeds, inside.At(), "Usernetes mounts %s itself. Choose another path, or one below it.", inside.Show())
		case seen[path.Clean(inside.Text)]:
			b.problems.Add(problem.Conflict, inside.At(), "Two volumes are mounted at %s. Remove one of them.", inside.Show())
		}
		seen[path.Clean(volume.Get("path").Text)] = true
	}
	for device := range b.config.Attr("devices").Each() {
		if device.IsKnown() && !deviceName.MatchString(device.Text) {
			b.problems.Add(problem.ValueUnusable, device.At(), "%s is not a path in /dev, or a CDI name such as nvidia.com/gpu=all.", device.Show())
		}
	}
}

// override is laid over Usernetes' compose file. A key must keep the type that it has there, or podman-compose 1.0 crashes.
func (b *bundle) override() string {
	// The first key changes nothing. It makes the file one that replaces an older bundle's.
	service := value.Fields{"build": value.Str(".")}
	if image := b.config.Get("prebuilt_image"); image.IsKnown() {
		service["image"] = image
	}
	var volumes []string
	for _, volume := range b.config.Get("volume").Items {
		mode := "rw"
		if volume.Get("read_only").IsTrue() {
			mode = "ro"
		}
		volumes = append(volumes, path.Clean(volume.Get("host_path").Text)+":"+path.Clean(volume.Get("path").Text)+":"+mode)
	}
	for key, items := range map[string][]string{"volumes": volumes, "devices": b.config.Get("devices").Texts()} {
		if len(items) > 0 {
			service[key] = value.Strings(items...)
		}
	}
	// podman hands its own proxy to a container, where kubeadm would give it to the API server (podman, --http-proxy).
	if variables := b.shared.proxyVariables(); len(variables) > 0 {
		blank := map[string]string{}
		for name := range variables {
			blank[name] = ""
		}
		service["environment"] = value.StringMap(blank)
	}
	var doc value.Value
	doc.Put(value.MapOf(service), "services", "node")
	return yaml.Write(doc)
}

// buildOverride gives a build the proxy that compose runs with. It is for every engine but podman, which does that by itself.
func buildOverride(variables map[string]string) string {
	var doc value.Value
	doc.Put(value.MapOf(value.Fields{"context": value.Str("."), "args": value.Strings(slices.Sorted(maps.Keys(variables))...)}), "services", "node", "build")
	return yaml.Write(doc)
}
