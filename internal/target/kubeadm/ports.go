package kubeadm

import (
	"cmp"
	"net"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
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

// services has the standard ports of constants/constants.go.
var services = [...]service{
	{"api_server", "API server", "", 6443, "apiServer", []string{"secure-port"}, "", 0},
	{"etcd", "etcd client API", "", 2379, "etcd.local", []string{"advertise-client-urls", "listen-client-urls"}, "", 0},
	{"etcd_peer", "etcd peer API", "", 2380, "etcd.local", []string{"initial-advertise-peer-urls", "listen-peer-urls", "initial-cluster"}, "", 0},
	{"etcd_metrics", "etcd metrics", ports.Loopback, 2381, "etcd.local", []string{"listen-metrics-urls"}, "etcd", etcdReadinessProbe},
	{"controller_manager", "controller manager", ports.Loopback, 10257, "controllerManager", []string{"secure-port"}, "kube-controller-manager", never},
	{"scheduler", "scheduler", ports.Loopback, 10259, "scheduler", []string{"secure-port"}, "kube-scheduler", schedulerReadinessProbe},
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

func (s service) patchFile() string { return s.pod + portPatchEnd }

const portPatchEnd = "-port+json.json"

var patchedPort = regexp.MustCompile(`(\d+)"}`)

// port is where a service listens. Its value is unknown while it is not known, or wrong.
type port struct {
	value.Value
	// at is nil for the standard port.
	at *problem.Path
}

func (b *builder) port(s service) port {
	return b.ports[slices.IndexFunc(services[:], func(other service) bool { return other.input == s.input })]
}

func (b *builder) isMoved(s service) bool {
	n, known := b.port(s).Int64()
	return known && n != s.standard
}

func (b *builder) findPorts() {
	for i, s := range services {
		c := b.Config.Attr("ports", s.input)
		if c.IsNull() {
			c = b.otherPort(s)
		}
		b.ports[i] = port{value.UnknownValue, c.At()}
		if n, ok := c.Between(problem.PortRange, b.Problems, 1, 65535); ok {
			b.ports[i].Value = value.Int(n)
		}
	}
}

// otherPort is a service's port where the ports block has none.
func (b *builder) otherPort(s service) value.Cursor {
	isAPI := s.input == "api_server"
	if b.patchesDir() == "" { // only an unknown config hides it, and that may move any port
		return value.Cursor{Value: value.UnknownValue}
	}
	text, at := strconv.FormatInt(s.standard, 10), (*problem.Path)(nil)
	if e := b.given(b.bindPortKey()); e != nil && isAPI && e.Value.Text != "0" {
		text, at = e.Value.Text, e.At
	}
	// etcd's flags move it properly, so the existing data's are a source of its ports.
	for _, e := range b.Set.From(setting.Existing, s.argKey(s.flags[0])...) {
		if found := portsIn(e.Value); s.isEtcd() && found != nil {
			text, at = found[0], e.At
		}
	}
	for _, e := range b.Set.From(setting.Existing, node.Files, path.Join(b.patchesDir(), s.patchFile())) {
		if m := patchedPort.FindStringSubmatch(node.FileOf(e).Content); m != nil {
			text, at = m[1], e.At
		}
	}
	return value.Cursor{Value: value.Str(text).Convert(value.Number), Path: at}
}

// readPorts adds the flags and patches that move each service.
func (b *builder) readPorts() {
	if b.role == roleWorker { // it runs none of them, and may share a layer with the control planes
		return
	}
	for _, s := range services[1:] { // the API server's port has a field
		c := b.Config.Attr("ports", s.input)
		if c.IsNull() {
			continue
		}
		switch {
		case c.IsUnknown():
			b.addUnknownPort(s)
		case s.isEtcd():
			b.readEtcdPort(s, c)
		default:
			b.addPortPatch(s, c)
		}
	}
}

func (b *builder) addUnknownPort(s service) {
	b.Set.AddUnknown(node.Files)
	if s.isEtcd() {
		b.Set.AddUnknown(key(clusterKind, "etcd.local.extraArgs")...)
	}
}

func (b *builder) readEtcdPort(s service, c value.Cursor) {
	isPatched := s.pod != ""
	hasMembers := b.role == roleControlPlane || b.givenOr(key(initKind, "certificateKey"), "").Text != ""
	switch external := b.externalEtcd(); {
	case external.IsUnknown():
		b.addUnknownPort(s)
	case external.IsTrue():
		b.Problems.Add(problem.KubeadmRole, c.At(), "With external etcd this node runs none. Put the port in external_etcd.endpoints.")
	case !isPatched && hasMembers && b.isMoved(s): // util/etcd/etcd.go
		b.Problems.Add(problem.KubeadmRole, c.At(), "kubeadm adds an etcd member only on the ports 2379 and 2380, so with others there can be no second control plane. Remove this, or use external_etcd.")
	case b.role == roleInit:
		b.addEtcdFlags(s, c)
	case isPatched:
		b.addPortPatch(s, c)
	}
}

func (b *builder) addPortPatch(s service, c value.Cursor) {
	dir := b.patchesDir()
	if b.isMoved(s) || b.given(setting.Key{node.Files, path.Join(dir, s.patchFile())}) != nil {
		b.addFile(dir, s.patchFile(), value.Str(b.portPatch(s, c.Text)), hostos.Private, c)
	}
}

// etcd has no port field (phases/etcd/local.go). Without advertise_address, the one control plane reaches it on loopback.
func (b *builder) addEtcdFlags(s service, c value.Cursor) {
	address := b.givenOr(key(initKind, "localAPIEndpoint.advertiseAddress"), ports.Loopback)
	nodeName := b.givenOr(key(initKind, "nodeRegistration.name"), "")
	member := b.givenOr(s.argKey("name"), nodeName.Text)
	if address.IsUnknown() || nodeName.IsUnknown() || b.Set.WaitsForApply(key(clusterKind, "etcd.local.extraArgs")...) {
		b.addUnknownPort(s)
		return
	}
	texts := etcdURLs(address.Text, cmp.Or(member.Text, "default"), c.Text)
	add := func(flag, text string) {
		b.Set.Add(setting.Entry{Key: s.argKey(flag), Value: value.Str(text), At: c.At(), Name: c.Path, Rank: setting.Input, Show: setting.Plain})
	}
	if s.input == "etcd" && b.isMoved(s) {
		b.annotateEtcd(b.givenOr(s.argKey("advertise-client-urls"), texts["advertise-client-urls"]), c)
	}
	for _, flag := range s.flags {
		if b.hasEtcdFlag(s, flag, c.Text) {
			continue
		}
		add(flag, texts[flag])
		if flag == "initial-cluster" && member.Text == "" { // the host's name is not known here
			add("name", "default")
		}
	}
}

// annotateEtcd corrects the annotation by which an upgrade finds etcd. kubeadm always writes port 2379 there (phases/etcd/local.go).
func (b *builder) annotateEtcd(urls value.Value, by value.Cursor) {
	if b.fixed != nil {
		return
	}
	var patch value.Value
	patch.Put(firstAddress(urls), "metadata", "annotations", "kubeadm.kubernetes.io/etcd.advertise-client-urls")
	b.implyPatch("etcd"+impliedPatch+"url+merge.json", patch, by)
}

// hasEtcdFlag reports whether a flag needs no new value. One that the user gave for its address stays, if it has the port.
func (b *builder) hasEtcdFlag(s service, flag, port string) bool {
	old := b.given(s.argKey(flag))
	if old == nil {
		return port == strconv.FormatInt(s.standard, 10)
	}
	return old.Rank == setting.Input || slices.Equal(slices.Compact(portsIn(old.Value)), []string{port})
}

func etcdURLs(address, member, port string) map[string]string {
	loopback := ports.Loopback
	if strings.Contains(address, ":") {
		loopback = "::1"
	}
	own, local := "https://"+net.JoinHostPort(address, port), net.JoinHostPort(loopback, port)
	return map[string]string{
		"advertise-client-urls":       own,
		"listen-client-urls":          strings.Join(slices.Compact([]string{"https://" + local, own}), ","),
		"initial-advertise-peer-urls": own,
		"listen-peer-urls":            own,
		"initial-cluster":             member + "=" + own,
		"listen-metrics-urls":         "http://" + local,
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
	case minor >= namedProbePorts:
		places = []string{"ports/0/containerPort"}
	case minor >= s.readySince:
		places = append(places, "readinessProbe/httpGet/port")
	}
	for _, where := range places {
		patch.Items = append(patch.Items, op("replace", where, number))
	}
	// A later kubeadm adds a readiness probe on the standard port. This operation holds whether that is there or not.
	if b.Kubelet.Version.Minor < s.readySince && s.readySince != never {
		const probes = "/spec/containers/0/"
		patch.Items = append(patch.Items, value.StringMap(map[string]string{"op": "copy", "from": probes + "livenessProbe", "path": probes + "readinessProbe"}))
	}
	return patch.JSON() + "\n"
}
