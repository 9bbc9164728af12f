package node

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The domains of the host's settings.
const (
	// Environment is by service and then variable.
	Environment = "environment"
	// Rlimits is by lower-case name. Each value has soft and hard, with -1 for no limit.
	Rlimits = "rlimits"
)

// Services are the units that get the proxy on a target without nodeadm.
var Services = []string{"containerd", "kubelet"}

var dropIn = regexp.MustCompile(`^/etc/systemd/system/(containerd|kubelet)\.service\.d/[^/]+\.conf$`)

func (n *Node) readDropIn(w Written) {
	m := dropIn.FindStringSubmatch(w.Path)
	if m == nil {
		return
	}
	for _, assignment := range systemd.Variables(w.Content) {
		if name, v, _ := strings.Cut(assignment, "="); !shell.IsComputed(assignment) {
			n.AddVariable(m[1], name, value.Cursor{Value: value.Str(v), Path: w.Origin()}, setting.Existing)
		}
	}
	for line := range strings.Lines(w.Content) {
		key, v, _ := strings.Cut(strings.TrimSpace(line), "=")
		if name, isLimit := strings.CutPrefix(key, "Limit"); isLimit && m[1] == "containerd" && !n.LimitsInSpec {
			limits := strings.Split(strings.ReplaceAll(v, "infinity", "-1"), ":")
			n.AddRlimit(name, value.Str(limits[0]).Convert(value.Number), value.Str(limits[len(limits)-1]).Convert(value.Number), w.Origin(), setting.Existing)
		}
	}
}

// checkEnvironment finds drop-ins outside the merge that beat a variable of the configuration.
func (n *Node) checkEnvironment() {
	if len(n.Set.From(setting.Input, Environment)) == 0 {
		return
	}
	for _, unit := range n.changes {
		m := dropIn.FindStringSubmatch(unit.Path)
		if m == nil {
			continue
		}
		if unit.Source != ExistingData {
			n.checkVariables(m[1], systemd.Variables(unit.Content), unit.At)
		}
		for _, file := range n.Changes(systemd.EnvironmentFiles(unit.Content)...) {
			n.checkVariables(m[1], systemd.FileVariables(file.Content), file.At)
		}
	}
}

func (n *Node) checkVariables(service string, assignments []string, at *problem.Path) {
	for _, assignment := range assignments {
		name, text, _ := strings.Cut(assignment, "=")
		for _, e := range slices.Concat(n.Set.From(setting.Input, Environment, service, name), n.Set.From(setting.Input, Environment, "default", name)) {
			if shell.IsComputed(text) {
				n.Problems.Add(problem.ExistingComputed, at, "This gives %s a %s that is worked out at boot, and may beat %s.", service, name, e.At)
			} else if e.Value.IsKnown() && !e.Is(value.Str(text)) {
				e.Report(n.Problems, problem.Overwritten, "%s gives %s its own %s, which can beat this one. Remove one of them.", at, service, name)
			}
		}
	}
}

// AddRlimit adds a limit for every container. The name may have RLIMIT_ before it.
func (n *Node) AddRlimit(name string, soft, hard value.Value, at *problem.Path, rank setting.Rank) {
	name = RlimitName(name)
	n.Set.Add(setting.Entry{
		Key: setting.Key{Rlimits, name}, Value: value.MapOf(value.Fields{"soft": soft, "hard": hard}),
		At: at, Name: problem.At("runtime", "rlimit").Key(name), Rank: rank, Show: setting.Plain,
	})
}

// RlimitName turns RLIMIT_NOFILE into nofile.
func RlimitName(text string) string { return strings.TrimPrefix(strings.ToLower(text), "rlimit_") }

// AddVariable adds an environment variable of one service.
func (n *Node) AddVariable(service, name string, c value.Cursor, rank setting.Rank) {
	e := setting.Entry{Key: setting.Key{Environment, service, name}, Value: c.Value, At: c.At(), Name: c.Path, Rank: rank}
	if rank == setting.Existing {
		e.Name = problem.At(Environment).Key(service).Key(name)
	}
	if strings.HasSuffix(strings.ToLower(name), "_proxy") {
		e.Show = setting.Plain
		e.Same = func(a, b value.Value) bool {
			return slices.Equal(slices.Sorted(strings.SplitSeq(a.Text, ",")), slices.Sorted(strings.SplitSeq(b.Text, ",")))
		}
	}
	n.Set.Add(e)
}

// Proxy checks the proxy block, and returns its variables by lower-case name.
func (n *Node) Proxy() map[string]value.Cursor {
	block, variables := n.Config.Attr("proxy"), map[string]value.Cursor{}
	for name, c := range block.Attrs() {
		if name == "no_proxy" {
			for item := range c.Each() {
				if item.IsKnown() && (item.Text == "" || strings.ContainsFunc(item.Text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'\`, r) })) {
					n.Problems.Add(problem.ValueUnusable, item.At(), "%s is not a host, domain or range. Give each its own list item.", item.Show())
				}
			}
			variables[name] = c.With(value.Str(strings.Join(c.Texts(), ",")))
			if c.HasUnknown() {
				variables[name] = c.With(value.UnknownValue)
			}
			continue
		}
		text := c.Text
		if !strings.Contains(text, "://") {
			text = "http://" + text
		}
		u, err := url.Parse(text)
		if c.IsKnown() && (err != nil || !IsHost(u.Host) || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) || strings.ContainsAny(text, " \"")) {
			n.Problems.Add(problem.ValueInvalid, c.At(), "This is not a proxy's URL, such as http://proxy.example.com:3128. Special characters in a password must be percent-encoded.")
		}
		variables[name+"_proxy"] = c
	}
	return variables
}

// ReadProxy gives each service the proxy's variables, in both cases, since programs differ in which they read.
func (n *Node) ReadProxy(services ...string) {
	variables := n.Proxy()
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy"} {
		for _, service := range services {
			if c, ok := variables[name]; ok {
				n.AddVariable(service, strings.ToUpper(name), c, setting.Input)
				n.AddVariable(service, name, c, setting.Input)
			}
		}
	}
}

// CheckBypass warns if a proxy is set and no_proxy lacks an address, range or host.
func (n *Node) CheckBypass(target, why string) {
	block := n.Config.Attr("proxy")
	list := block.Attr("no_proxy")
	if !block.Get("http").IsKnown() && !block.Get("https").IsKnown() || list.HasUnknown() || target == "" {
		return
	}
	address, _ := netip.ParseAddr(strings.Split(target, "/")[0])
	for item := range strings.SplitSeq(strings.Join(list.Texts(), ","), ",") {
		p, _ := netip.ParsePrefix(item)
		if item == "*" || p.Contains(address) || item != "" && strings.HasSuffix("."+target, "."+strings.TrimLeft(item, "*.")) {
			return
		}
	}
	n.Problems.Add(problem.ProxyBypass, block.At(), "no_proxy lacks %s, so %s would go through the proxy. Add it.", target, why)
}

// CheckMetadataBypass is CheckBypass for EC2's metadata service.
func (n *Node) CheckMetadataBypass() {
	n.CheckBypass("169.254.169.254", "requests for the node's credentials")
}

// CAPrefix starts the name of each trusted certificate.
const CAPrefix = "nodeconfig-"

// TrustedCAs yields each certificate of trusted_cas, under a name that follows from its content.
func (n *Node) TrustedCAs(yield func(name, pem string, from value.Cursor)) {
	for c := range n.Config.Attr("trusted_cas").Each() {
		certs := Certificates(c, n.Problems)
		for _, cert := range certs {
			yield(fmt.Sprintf("%s%.8x", CAPrefix, sha256.Sum256(cert.Raw)), PEM(cert), c)
		}
		if certs == nil && c.IsKnown() { // in case the check is off
			yield(fmt.Sprintf("%s%.8x", CAPrefix, sha256.Sum256([]byte(c.Text))), c.Text, c)
		}
	}
}

// ReadLinux reads the host inputs of a target that has cloud-init.
func (n *Node) ReadLinux(caDir string, proxied ...string) {
	n.ReadFiles(false)
	n.ReadScripts(n.CleanShell)
	n.ReadSysctls()
	n.ReadProxy(proxied...)
	n.TrustedCAs(func(name, pem string, from value.Cursor) {
		n.Set.Add(FileEntry(path.Join(caDir, name+".crt"), value.Str(pem), Public, from))
	})
}
