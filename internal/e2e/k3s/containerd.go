package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/rancher/wharfie/pkg/registries"
	"github.com/urfave/cli/v2"
)

// containerd is the path of its config, and the mirrors and logins as wharfie has read them.
type containerd struct {
	Config     string               `json:"config"`
	Registries *registries.Registry `json:"registries"`
}

// The templates have the tables of those in pkg/agent/templates. The last three keys of the older one are for the lab's containers.
const (
	templateV3 = `version = 3
{{ if .Imports }}imports = ["{{ .Dir }}/config-v3.toml.d/*.toml"]{{ end }}
[grpc]
address = "` + socket + `"
[plugins.'io.containerd.cri.v1.runtime']
enable_unprivileged_ports = true
enable_unprivileged_icmp = true
[plugins.'io.containerd.cri.v1.images']
snapshotter = "{{ .Snapshotter }}"
disable_snapshot_annotations = true
use_local_image_pull = true
[plugins.'io.containerd.cri.v1.images'.pinned_images]
sandbox = "{{ .Pause }}"
{{ with .Runtime }}[plugins.'io.containerd.cri.v1.runtime'.containerd]
default_runtime_name = "{{ . }}"{{ end }}
[plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
[plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]
SystemdCgroup = true
[plugins.'io.containerd.cri.v1.images'.registry]
config_path = "{{ .Dir }}/certs.d"
{{ range $host, $login := .Logins }}[plugins.'io.containerd.cri.v1.images'.registry.configs.'{{ $host }}'.auth]
{{ $login }}{{ end }}`
	templateV2 = `version = 2
[grpc]
address = "` + socket + `"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{{ .Pause }}"
disable_apparmor = true
disable_cgroup = true
restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "{{ .Snapshotter }}"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
[plugins."io.containerd.grpc.v1.cri".registry]
config_path = "{{ .Dir }}/certs.d"
{{ range $host, $login := .Logins }}[plugins."io.containerd.grpc.v1.cri".registry.configs."{{ $host }}".auth]
{{ $login }}{{ end }}`
)

type templateValues struct {
	Dir, Snapshotter, Pause, Runtime string
	Imports                          bool
	Logins                           map[string]string
}

// newContainerd follows pkg/agent/containerd. A node of the lab has containerd 1, whatever its release.
func newContainerd(c *cli.Context) containerd {
	dir := c.String("data-dir") + "/agent/etc/containerd"
	file, err := registries.GetPrivateRegistries(root + c.String("private-registry"))
	check(err)
	minor, patch := numbers()
	values := templateValues{
		Dir: root + dir, Snapshotter: c.String("snapshotter"), Pause: c.String("pause-image"), Runtime: c.String("default-runtime"),
		Imports: minor > 35 || patch >= cmp.Or(map[int]int{33: 10, 34: 6, 35: 3}[minor], 100), Logins: map[string]string{},
	}
	if _, err := exec.LookPath(values.Runtime); values.Runtime != "" && (err != nil || values.Runtime == "runc") {
		log.Fatalf("default runtime %s was not found", values.Runtime)
	}
	for host, config := range file.Registry.Configs {
		if config.Auth != nil {
			values.Logins[host] = fmt.Sprintf("username = %q\npassword = %q\n", config.Auth.Username, config.Auth.Password)
		}
	}
	base, name := templateV3, "config-v3.toml.tmpl"
	if root == "" || minor < 31 {
		base, name = templateV2, "config.toml.tmpl"
	}
	own, _ := read(dir + "/" + name)
	whole := template.Must(template.New("").Parse(cmp.Or(own, base)))
	template.Must(whole.New("base").Parse(base))
	var config strings.Builder
	check(whole.Execute(&config, values))
	write(dir+"/config.toml", config.String())
	for host, text := range hostsFiles(file.Registry, c.Bool("disable-default-registry-endpoint")) {
		write(dir+"/certs.d/"+strings.Replace(host, "*", "_default", 1)+"/hosts.toml", text)
	}
	return containerd{Config: dir + "/config.toml", Registries: file.Registry}
}

// hostsFiles follows getHostConfigs, which switches the fallback off only for a registry without a config.
func hostsFiles(r *registries.Registry, noFallback bool) map[string]string {
	files := map[string]string{}
	for _, host := range slices.Concat(slices.Collect(maps.Keys(r.Configs)), slices.Collect(maps.Keys(r.Mirrors))) {
		endpoints := r.Mirrors[host].Endpoints
		server := host
		if _, hasConfig := r.Configs[host]; noFallback && !hasConfig && len(endpoints) > 0 {
			server, endpoints = endpoints[len(endpoints)-1], endpoints[:len(endpoints)-1]
		}
		address, options := endpointOf(r, server)
		if files[host] = options; server != "*" {
			files[host] += "server = " + address + "\n"
		}
		files[host] += "[host]\n"
		for _, endpoint := range endpoints {
			address, options = endpointOf(r, endpoint)
			files[host] += "[host." + address + "]\n" + options
		}
	}
	return files
}

func endpointOf(r *registries.Registry, endpoint string) (quoted, options string) {
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	u, err := url.Parse(endpoint)
	check(err)
	if u.Host == "docker.io" {
		u.Host = "registry-1.docker.io"
	}
	options = "capabilities = [\"pull\", \"resolve\"]\n"
	if slices.Contains([]string{"", "/", "/v2"}, u.Path) {
		u.Path = "/v2"
	} else {
		options += "override_path = true\n"
	}
	if tls := r.Configs[u.Host].TLS; tls != nil {
		options += fmt.Sprintf("skip_verify = %t\n", tls.InsecureSkipVerify)
		if tls.CAFile != "" {
			options += fmt.Sprintf("ca = [%q]\n", root+tls.CAFile)
		}
	}
	return strconv.Quote(u.String()), options
}
