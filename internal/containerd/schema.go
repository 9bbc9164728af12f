package containerd

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Schema describes the runtime block.
func Schema() schema.Block {
	return schema.Block{
		Name: "runtime", Doc: "containerd's settings.",
		Attrs: []schema.Attr{
			schema.Text("default_handler", "runc", "The handler for pods that name no runtime class."),
			schema.Text("sandbox_image", "registry.example.com/pause:3.10", "The pause image. containerd pulls it itself, without the kubelet's credential providers."),
			schema.Text("snapshotter", "overlayfs", "The snapshotter for images and containers."),
			schema.Integer("max_concurrent_downloads", 7, "How many blobs of one image are downloaded at once."),
			schema.Boolean("discard_unpacked_layers", false, "Whether an image's compressed blobs are removed once they are unpacked."),
			schema.Integer("max_container_log_line_size", 32768, "Bytes after which a log line is split; -1 is no limit."),
			schema.Boolean("enable_unprivileged_ports", true, "Lets pods bind ports under 1024 without a capability."),
			schema.Boolean("enable_unprivileged_icmp", true, "Lets pods send pings without a capability."),
			schema.Integer("containerd_version", 2, "The node's version of containerd: `1`, `2`, or a minor release such as `1.7`. `2` stands for any of them, 2.0 included. Unset renders what works on both."),
			schema.Text("extra_config", "oom_score = -17\n", "More of `config.toml`, in schema version 2 or 3. Keys and types are checked.").InLayers(configLayers).Holding(insideConfig()).Secret(),
		},
		Blocks: []schema.Block{
			{Name: "registry_mirror", Doc: "Where the images of one registry come from.", Repeat: true, Attrs: []schema.Attr{
				schema.Text("registry", "docker.io", "The registry's host, or `*` for every registry that has no block of its own.").Require().Identifies(nil),
				schema.Texts("endpoints", "https://mirror.example.com", "The mirrors' URLs, tried in order; containerd adds `/v2` to one that lacks it. Without any, the TLS settings apply to the registry itself."),
				schema.Text("ca_pem", certs.SampleCA, "The CA of the endpoints, as PEM or base64 of PEM."),
				schema.Boolean("skip_verify", true, "Accepts any certificate from the endpoints."),
				schema.Boolean("override_path", true, "Takes each endpoint's path as the API root, without adding `/v2`. Unset, that holds for a path with `/v2/` inside it."),
				schema.Boolean("fallback", false, "`false` never pulls from the registry itself."),
			}},
			{Name: "registry_auth", Doc: "Credentials for one registry or mirror.", Repeat: true, Attrs: []schema.Attr{
				schema.Text("registry", "registry.example.com", "The host that asks for them.").Require().Identifies(AuthHost),
				schema.Text("username", "sample", "The user. It must be set, here or in `at_boot`.").Require().OrAtBoot(),
				schema.Text("password", "sample-password", "The password or token. It must be set, here or in `at_boot`.").Require().OrAtBoot().Secret(),
			}},
			{Name: "handler", Doc: "A runtime that a RuntimeClass can name.", Repeat: true, Attrs: []schema.Attr{
				schema.Text("name", "sample", "The handler's name.").Require().Identifies(nil),
				schema.Text("type", "io.containerd.runsc.v1", "The shim. The default is `io.containerd.runc.v2`."),
				schema.Text("binary", "/usr/bin/sample", "For the runc shim, the OCI runtime that it calls. For another, the shim's own path."),
			}},
			{Name: "rlimit", Doc: "A resource limit for every container.", Repeat: true, Attrs: []schema.Attr{
				schema.Text("name", "nproc", "The limit, such as `nofile` or `RLIMIT_NOFILE`.").Require().Identifies(unit.RlimitName),
				schema.Integer("soft", 4096, "The soft limit; -1 is none.").Require(),
				schema.Integer("hard", 8192, "The hard limit; -1 is none.").Require(),
			}},
		},
	}
}

var (
	rlimitNames  = strings.Fields("as core cpu data fsize locks memlock msgqueue nice nofile nproc rss rtprio rttime sigpending stack")
	handlerName  = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
	shimName     = regexp.MustCompile(`^([\w-]+\.)+[\w-]+$|^/`)
	imagePattern = regexp.MustCompile(`^([\w.-]+(:\d+)?/)?[a-z0-9]+([._/-]+[a-z0-9]+)*(:\w[\w.-]{0,127})?(@\w+:[0-9a-f]{32,})?$`)
	pluginName   = regexp.MustCompile(`^[\w.-]+$`)
)

// The kernel's fs.nr_open cannot be raised past this.
const mostOpenFiles = 1073741816

// LoginInputs are what a registry_auth block needs beside its registry.
var LoginInputs = []string{"username", "password"}

// CheckBlock checks what the runtime block says, on any target.
func CheckBlock(block value.Cursor, problems *problem.List) {
	matches := func(c value.Cursor, pattern *regexp.Regexp, what string) {
		if c.IsKnown() && !pattern.MatchString(c.Text) {
			problems.Add(problem.ValueInvalid, c.At(), "%s is not %s.", c.Show(), what)
		}
	}
	const handlerRule = "a handler's name: lower-case letters, digits and '-'"
	matches(block.Attr("default_handler"), handlerName, handlerRule)
	matches(block.Attr("sandbox_image"), imagePattern, "an image such as registry.k8s.io/pause:3.10")
	matches(block.Attr("snapshotter"), pluginName, "a snapshotter's name")
	block.Attr("max_concurrent_downloads").Between(problem.ValueInvalid, problems, 0, 1<<31-1)
	block.Attr("max_container_log_line_size").Between(problem.ValueInvalid, problems, -1, 1<<31-1)
	for mirror := range block.Attr("registry_mirror").Each() {
		checkMirror(mirror, problems)
	}
	for auth := range block.Attr("registry_auth").Each() {
		checkRegistry(auth.Attr("registry"), problems)
		for _, name := range LoginInputs {
			if c := auth.Attr(name); c.IsNull() {
				problems.Add(problem.ValueMissing, c.At(), "The registry_auth block for this registry needs a %s.", name)
			}
		}
		if user := auth.Attr("username"); user.IsKnown() && (user.Text == "" || strings.Contains(user.Text, ":")) {
			problems.Add(problem.ValueInvalid, user.At(), "A user's name cannot be empty or have a colon.")
		}
	}
	for handler := range block.Attr("handler").Each() {
		matches(handler.Attr("name"), handlerName, handlerRule)
		matches(handler.Attr("type"), shimName, "a shim such as io.containerd.runc.v2")
		binary := handler.Attr("binary")
		// The runc shim looks a bare name up on its PATH.
		isName := binary.Text != "" && !strings.Contains(binary.Text, "/") && isRunc(handler.Get("type"))
		if binary.IsKnown() && !path.IsAbs(binary.Text) && !isName {
			problems.Add(problem.ValueInvalid, binary.At(), "%s is not an absolute path.", binary.Show())
		}
	}
	for limit := range block.Attr("rlimit").Each() {
		CheckRlimit(limit, problems)
	}
}

func isRunc(shim value.Value) bool {
	return !shim.IsKnown() || strings.HasPrefix(shim.Text, "io.containerd.runc.")
}

func checkRegistry(c value.Cursor, problems *problem.List) {
	if c.IsKnown() && !node.IsHost(c.Text) {
		problems.Add(problem.ValueUnusable, c.At(), "%s is not a registry's host, such as docker.io or registry.example.com:5000. Leave out the scheme and any path.", c.Show())
	}
}

func checkMirror(mirror value.Cursor, problems *problem.List) {
	checkMirroredRegistry(mirror.Attr("registry"), problems)
	endpoints := mirror.Attr("endpoints")
	checkEndpoints(endpoints, problems)
	if len(endpoints.Items) > 0 || endpoints.IsUnknown() {
		return
	}
	hasOptions := mirror.Get("ca_pem").MayBeSet() || mirror.Get("skip_verify").MayBeSet()
	if mirror.Get("fallback").IsFalse() || !hasOptions {
		problems.Add(problem.ValueMissing, mirror.At(), "endpoints must name at least one mirror.")
	}
}

func checkMirroredRegistry(registry value.Cursor, problems *problem.List) {
	if registry.Text == "*" {
		return
	}
	if strings.Contains(registry.Text, "*") {
		problems.Add(problem.ValueUnusable, registry.At(), `containerd has no patterns, only "*" alone. Give each registry its own block.`)
		return
	}
	checkRegistry(registry, problems)
}

func isWebURL(u *url.URL) bool {
	return node.IsHost(u.Host) && (u.Scheme == "http" || u.Scheme == "https")
}

func checkEndpoints(endpoints value.Cursor, problems *problem.List) {
	var seen []string
	for c := range endpoints.Each() {
		if c.IsUnknown() {
			continue
		}
		switch u, err := url.Parse(EndpointURL(c.Text)); {
		case err != nil || !isWebURL(u) || strings.ContainsAny(c.Text, " \"'\\"):
			problems.Add(problem.ValueInvalid, c.At(), "%s is not an http or https URL.", c.Show())
		case u.User != nil || u.RawQuery != "":
			problems.Add(problem.ValueInvalid, c.At(), "containerd drops credentials and a query from a mirror's URL. Put credentials in a registry_auth block for %s.", u.Host)
		case slices.Contains(seen, u.String()):
			problems.Add(problem.ValueUnusable, c.At(), "%s is in the list twice.", c.Show())
		default:
			seen = append(seen, u.String())
		}
	}
}

// EndpointURL gives a mirror the scheme that containerd assumes.
func EndpointURL(text string) string {
	if strings.Contains(text, "://") {
		return text
	}
	return "https://" + text
}

// CheckRlimit judges an object of name, soft and hard.
func CheckRlimit(limit value.Cursor, problems *problem.List) {
	name := limit.Attr("name")
	name.Text = unit.RlimitName(name.Text)
	name.OneOf(problem.ValueUnusable, problems, rlimitNames...)
	soft, okSoft := limit.Attr("soft").Between(problem.ValueInvalid, problems, -1, 1<<63-1)
	hard, okHard := limit.Attr("hard").Between(problem.ValueInvalid, problems, -1, 1<<63-1)
	if !okHard {
		return
	}
	exceeds := soft == -1 || soft > hard
	if okSoft && hard != -1 && exceeds {
		problems.Add(problem.ValueInvalid, limit.Attr("soft").At(), "The soft limit is above the hard limit of %d, so no container could start.", hard)
	}
	if name.Text == "nofile" && (hard == -1 || hard > mostOpenFiles) {
		problems.Add(problem.ValueInvalid, limit.Attr("hard").At(), "The kernel refuses a limit on open files above fs.nr_open, so no container could start. Give a number such as 1048576.")
	}
}
