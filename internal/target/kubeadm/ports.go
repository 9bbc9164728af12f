package kubeadm

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// service is one listener of a control plane.
type service struct {
	input, purpose, address string
	standard                int64
	// component is its place in ClusterConfiguration, and flags those that hold its port.
	component string
	flags     []string
	// pod is the target of the patch that moves it, and readySince the first kubeadm that gives it a readiness probe.
	pod        string
	readySince int
}

var services = [...]service{
	{"api_server", "API server", "", 6443, "apiServer", []string{"secure-port"}, "", 0},
	{"etcd", "etcd client API", "", 2379, "etcd.local", []string{"advertise-client-urls", "listen-client-urls"}, "", 0},
	{"etcd_peer", "etcd peer API", "", 2380, "etcd.local", []string{"initial-advertise-peer-urls", "listen-peer-urls", "initial-cluster"}, "", 0},
	{"etcd_metrics", "etcd metrics", ports.Loopback, 2381, "etcd.local", []string{"listen-metrics-urls"}, "etcd", 31},
	{"controller_manager", "controller manager", ports.Loopback, 10257, "controllerManager", []string{"secure-port"}, "kube-controller-manager", 1000},
	{"scheduler", "scheduler", ports.Loopback, 10259, "scheduler", []string{"secure-port"}, "kube-scheduler", 32},
}

func (s service) isEtcd() bool { return s.component == "etcd.local" }

func (s service) argKey(flag string) setting.Key {
	return append(key(clusterKind, s.component+".extraArgs"), flag)
}

// portsIn lists the ports in a flag's value: a number, or URLs with commas between them.
func portsIn(v value.Value) []string {
	var found []string
	for item := range strings.SplitSeq(strings.Join(append(v.Texts(), v.Text), ","), ",") {
		if u, err := url.Parse(item[strings.IndexByte(item, '=')+1:]); err == nil && u.Host != "" {
			found = append(found, u.Port())
		} else if item != "" {
			found = append(found, item)
		}
	}
	return found
}

func (b *builder) portPatchPath(s service) string {
	return path.Join(b.patchesDir(), s.pod+"-port+json.json")
}

var patchedPort = regexp.MustCompile(`(\d+)"}`)

// port is where a service listens, and where that was said. It is zero while it is unknown or wrong.
func (b *builder) port(s service) (int64, *problem.Path) {
	if c := b.Config.Attr("ports", s.input); c.MayBeSet() {
		return b.portNumber(c), c.At()
	}
	text, at := strconv.FormatInt(s.standard, 10), (*problem.Path)(nil)
	if e := b.given(key(b.nodeKind(), b.localAPI()+"bindPort")); e != nil && s.input == "api_server" {
		text, at = e.Value.Text, e.At
	}
	// etcd's flags move it properly, so the existing data's are a source of its ports.
	for _, e := range b.Set.From(setting.Existing, s.argKey(s.flags[0])...) {
		if found := portsIn(e.Value); s.isEtcd() && found != nil {
			text, at = found[0], e.At
		}
	}
	for _, e := range b.Set.From(setting.Existing, node.Files, b.portPatchPath(s)) {
		if m := patchedPort.FindStringSubmatch(node.FileOf(e).Content); m != nil {
			text, at = m[1], e.At
		}
	}
	return b.portNumber(value.Cursor{Value: value.Str(text).Convert(value.Number), Path: at}), at
}

func (b *builder) portNumber(c value.Cursor) int64 {
	if n, ok := c.Between(problem.PortRange, b.Problems, 1, 65535); ok {
		return n
	}
	return 0
}

func (b *builder) readPorts() {
	for _, s := range services {
		c := b.Config.Attr("ports", s.input)
		n, _ := b.port(s)
		moved := n != s.standard && n != 0
		switch {
		case !c.IsKnown() || s.input == "api_server":
		case b.role == roleWorker:
			b.Problems.Add(problem.NoEffect, c.At(), "A worker runs no %s. Of the ports, it uses only api_server and kubelet.", s.purpose)
		case s.isEtcd() && b.Config.Get(name, "external_etcd").IsUnknown():
		case s.isEtcd() && b.hasExternalEtcd():
			b.Problems.Add(problem.KubeadmRole, c.At(), "With external etcd this node runs none. Put the port in external_etcd.endpoints.")
		case s.isEtcd() && s.pod == "" && moved && (b.role == roleControlPlane || b.givenOr(key(initKind, "certificateKey"), "") != ""):
			b.Problems.Add(problem.KubeadmRole, c.At(), "kubeadm adds an etcd member only on the ports 2379 and 2380, so with others there can be no second control plane. Remove this, or use external_etcd.")
		case s.isEtcd() && b.role == roleInit:
			b.lowerEtcdPort(s, c, n)
		case s.pod != "" && (moved || b.given(setting.Key{node.Files, b.portPatchPath(s)}) != nil):
			e := node.FileEntry(b.portPatchPath(s), value.Str(b.portPatch(s, c.Text)), node.Private, c)
			b.Set.Add(e)
		}
	}
}

// etcd has no port field. Without advertise_address, the one control plane reaches it on loopback.
func (b *builder) lowerEtcdPort(s service, c value.Cursor, n int64) {
	address := b.givenOr(key(initKind, "localAPIEndpoint.advertiseAddress"), ports.Loopback)
	loopback := ports.Loopback
	if strings.Contains(address, ":") {
		loopback = "::1"
	}
	own, local := "https://"+net.JoinHostPort(address, c.Text), net.JoinHostPort(loopback, c.Text)
	member := b.givenOr(s.argKey("name"), b.givenOr(key(initKind, "nodeRegistration.name"), ""))
	texts := map[string]string{
		"advertise-client-urls": own, "listen-client-urls": strings.Join(slices.Compact([]string{"https://" + local, own}), ","),
		"initial-advertise-peer-urls": own, "listen-peer-urls": own, "initial-cluster": cmp.Or(member, "default") + "=" + own,
		"listen-metrics-urls": "http://" + local,
	}
	for _, flag := range s.flags {
		// A flag that the user gave for its address stays, if it has the port.
		old := b.given(s.argKey(flag))
		if old == nil && n == s.standard || old != nil && (old.Rank == setting.Input || slices.Equal(slices.Compact(portsIn(old.Value)), []string{c.Text})) {
			continue
		}
		b.Set.Add(setting.Entry{Key: s.argKey(flag), Value: value.Str(texts[flag]), At: c.At(), Name: c.Path, Rank: setting.Input, Show: setting.Plain})
		if flag == "initial-cluster" && member == "" { // the host's name is not known here
			b.Set.Add(setting.Entry{Key: s.argKey("name"), Value: value.Str("default"), At: c.At(), Name: c.Path, Rank: setting.Input, Show: setting.Plain})
		}
	}
}

// portPatch moves a flag and its probes together, on this node alone. An extra argument would move
// the flag on every control plane, and the probes on none.
func (b *builder) portPatch(s service, port string) string {
	op := func(op, where string, v value.Value) value.Value {
		return value.MapOf(value.Fields{"op": value.Str(op), "path": value.Str("/spec/containers/0/" + where), "value": v})
	}
	flag, number := "--secure-port="+port, value.Str(port).Convert(value.Number)
	if s.isEtcd() {
		flag = "--listen-metrics-urls=http://127.0.0.1:" + port
	}
	patch := value.ListOf(op("add", "command/-", value.Str(flag)))
	places := []string{"livenessProbe/httpGet/port", "startupProbe/httpGet/port"}
	switch minor := b.Kubelet.Version.Minor; {
	case minor >= 34: // the probes name the container's port
		places = []string{"ports/0/containerPort"}
	case minor >= s.readySince:
		places = append(places, "readinessProbe/httpGet/port")
	}
	for _, where := range places {
		patch.Items = append(patch.Items, op("replace", where, number))
	}
	return patch.JSON() + "\n"
}

// otherListeners checks the flags that hold ports, and lists every listener but the kubelet's.
func (b *builder) otherListeners() []ports.Listener {
	listeners := b.proxyListeners()
	for _, s := range services {
		n, at := b.port(s)
		if b.role == roleWorker || b.role == "" || n == 0 || s.isEtcd() && b.hasExternalEtcd() {
			continue
		}
		l := ports.Fixed(n, s.purpose, s.address)
		if bind := b.Set.Value(s.argKey("bind-address")...); bind.IsKnown() {
			l.Address = bind.Text
		}
		for _, flag := range s.flags {
			e := b.Set.Get(s.argKey(flag)...)
			if e == nil || !e.Value.IsKnown() {
				continue
			}
			if moves := slices.ContainsFunc(portsIn(e.Value), func(p string) bool { return p != strconv.FormatInt(n, 10) }); moves || flag == "secure-port" && e.Rank != setting.Existing {
				e.Report(b.Problems, problem.PortExtraArg, "%s moves only the listener. Its probes and clients stay behind, so the %s would restart for ever. Set ports.%s instead.", flag, s.purpose, s.input)
			}
			if strings.HasPrefix(flag, "listen-") {
				l.Address = ""
				if strings.Count(e.Value.Text, "//"+ports.Loopback) == strings.Count(e.Value.Text, "//") {
					l.Address = ports.Loopback
				}
			}
		}
		l.At = at
		ports.CheckShared(l, b.Problems)
		listeners = append(listeners, l)
	}
	if e := b.Set.Get(services[0].argKey("etcd-servers")...); e != nil && e.Value.IsKnown() && !b.hasExternalEtcd() {
		if n, _ := b.port(services[1]); n != 0 && slices.ContainsFunc(portsIn(e.Value), func(p string) bool { return p != strconv.FormatInt(n, 10) }) {
			e.Report(b.Problems, problem.PortExtraArg, "Local etcd listens on port %d, so the API server would not find it. Set ports.etcd, or use external_etcd.", n)
		}
	}
	return listeners
}

func (b *builder) proxyListeners() []ports.Listener {
	if b.Set.Value(key(clusterKind, "proxy.disabled")...).IsTrue() || slices.Contains(b.Set.Value(key(initKind, "skipPhases")...).Texts(), "addon/kube-proxy") {
		return nil
	}
	listeners := slices.Clone(ports.KubeProxy)
	for i, field := range []string{"metricsBindAddress", "healthzBindAddress"} {
		e := b.Set.Get(key(proxyKind, field)...)
		if e == nil || e.Value.Text == "" {
			continue
		}
		if address, err := netip.ParseAddrPort(e.Value.Text); err == nil {
			listeners[i].Number, listeners[i].Address, listeners[i].At = int64(address.Port()), address.Addr().String(), e.At
		} else if _, err := netip.ParseAddr(e.Value.Text); err == nil {
			listeners[i].Address = e.Value.Text
		} else {
			e.Report(b.Problems, problem.ValueInvalid, "%s is not an address and port, such as 0.0.0.0:10249.", e.Text())
		}
	}
	return listeners
}

// preflightExceptions names the standard ports that this node has left. kubeadm tests those all the same.
func (b *builder) preflightExceptions() []string {
	var names []string
	for _, l := range b.listeners {
		var standard int64
		if l.Purpose == "kubelet API" {
			standard = 10250
		}
		for _, s := range services {
			if s.purpose == l.Purpose && s.input != "api_server" && s.input != "etcd_metrics" {
				standard = s.standard
			}
		}
		if standard != 0 && standard != l.Number {
			names = append(names, "Port-"+strconv.FormatInt(standard, 10))
		}
	}
	if slices.ContainsFunc(b.Set.Pending(node.Files), func(e *setting.Entry) bool { return path.Dir(e.Leaf()) == manifestsPath }) && b.role != roleInit {
		names = append(names, "DirAvailable--etc-kubernetes-manifests")
	}
	return names
}

func (b *builder) listeningPorts() value.Value {
	list := value.ListOf()
	for _, l := range slices.SortedStableFunc(slices.Values(b.listeners), func(a, b ports.Listener) int { return cmp.Compare(a.Number, b.Number) }) {
		address, _ := netip.ParseAddr(l.Address)
		list.Items = append(list.Items, value.MapOf(value.Fields{
			"port": value.Int(l.Number), "protocol": value.Str(l.Protocol), "purpose": value.Str(l.Purpose), "loopback": value.Boolean(address.IsLoopback()),
		}))
	}
	return list
}
