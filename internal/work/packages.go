package work

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// addPackageSettings keeps the configuration from standing in the way of apt and dpkg, whoever runs them.
func (w *Work) addPackageSettings() {
	if w.n.Image.Immutable != nil {
		return
	}
	mayBeConffile := func(c timeline.Change) bool {
		return strings.HasPrefix(c.Path, "/etc/") && len(w.n.Set.Pending(node.Files, c.Path)) > 0
	}
	// dpkg would ask which of the two files to keep, whatever DEBIAN_FRONTEND says (dpkg, src/main/configure.c).
	if slices.ContainsFunc(timeline.From(w.n.Timeline.AllChanges(), timeline.FileBlock), mayBeConffile) {
		w.AddFile("/etc/dpkg/dpkg.cfg.d/nodeconfig", "force-confold\n", hostos.Public)
	}
	if w.n.Timeline.RunsPackagesEarly {
		w.addAptProxy()
	}
}

// apt's own config can except only whole names from a proxy. It asks a program about each URL, and uses the
// proxy if that prints nothing (apt, doc/apt-transport-http.1.xml). A host with cloud-init has Python.
const (
	aptDirectPath = "/etc/apt/nodeconfig-no-proxy"
	aptDirect     = `#!/usr/bin/python3
import contextlib, ipaddress, sys, urllib.parse, urllib.request
url = urllib.parse.urlsplit(sys.argv[1])
port = url.port or (443 if url.scheme == "https" else 80)
def is_excepted_by(name):
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(url.hostname) in ipaddress.ip_network(name, strict=False)
    return urllib.request.proxy_bypass_environment(f"{url.hostname}:{port}", {"no": name})
if any(map(is_excepted_by, %s)):
    print("DIRECT")
`
)

// addAptProxy is for an envelope that runs apt before any step, and so without the proxy's variables.
func (w *Work) addAptProxy() {
	variable := func(name string) *setting.Entry {
		if e := w.n.Set.Get(unit.Environment, w.n.Image.Kubelet, name); e != nil && e.Source == proxy.Block && e.IsPending() {
			return e
		}
		return nil
	}
	config, mode := "", hostos.Public
	for _, scheme := range []string{"http", "https"} {
		e := variable(scheme + "_proxy")
		if e == nil {
			continue
		}
		url := e.Value.Text
		if !strings.Contains(url, "://") {
			url = "http://" + url
		}
		config += fmt.Sprintf("Acquire::%s::Proxy \"%s\";\nAcquire::%[1]s::Proxy-Auto-Detect \"%[3]s\";\n", scheme, url, aptDirectPath)
		if unit.HasLogin(e) {
			mode = hostos.Private
		}
	}
	if config == "" {
		return
	}
	var names []string
	for name := range strings.SplitSeq(w.n.Set.Value(unit.Environment, w.n.Image.Kubelet, "no_proxy").Text, ",") {
		names = append(names, strings.TrimPrefix(name, "*."))
	}
	// Its name sorts first, so that any other config of apt's beats it.
	w.AddFile("/etc/apt/apt.conf.d/00nodeconfig-proxy", config, mode)
	w.AddFile(aptDirectPath, fmt.Sprintf(aptDirect, value.Strings(names...).JSON()), "0755")
}
