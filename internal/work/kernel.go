package work

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/sysctl"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// sysctlModule is the module that a sysctl needs if its name has namePart.
type sysctlModule struct{ namePart, module string }

// sysctlModules has the sysctls that exist only once a module is loaded. Each module registers its own table
// (Linux, net/bridge/br_netfilter_hooks.c, net/netfilter/nf_conntrack_standalone.c, net/netfilter/ipvs/ip_vs_ctl.c and so on).
var sysctlModules = []sysctlModule{
	{"net.bridge.", "br_netfilter"},
	{"nf_conntrack", "nf_conntrack"},
	{"net.netfilter.nf_flowtable_", "nf_conntrack"},
	{"net.ipv4.vs.", "ip_vs"},
	{"net.ipv4.vs.lblc_", "ip_vs_lblc"},
	{"net.ipv4.vs.lblcr_", "ip_vs_lblcr"},
	{"net.dccp.", "dccp"},
	{"net.iw_cm.", "iw_cm"},
	{"net.mpls.", "mpls_router"},
	{"net.rdma_ucm.", "rdma_ucm"},
	{"net.rds.", "rds"},
	{"net.rds.tcp.", "rds_tcp"},
	{"net.sctp.", "sctp"},
	{"net.smc.", "smc"},
	{"net.tipc.", "tipc"},
	{"net.vrf.", "vrf"},
	{"sunrpc.", "sunrpc"},
	{"sunrpc.rdma_", "rpcrdma"},
	{"sunrpc.svc_rdma.", "rpcrdma"},
	{"fs.nfs.", "nfs"},
	{"fs.nfs.idmap_", "nfsv4"},
}

// storageModules are of the same kind, but a host's disks decide whether it has them loaded. Amazon's images boot from XFS.
var storageModules = []sysctlModule{
	{"fs.xfs.", "xfs"},
	{"dev.raid.", "md_mod"},
}

// sysctlLines has the pending sysctls, and the needed ones that no source applies.
func (w *Work) sysctlLines(needed map[string]string) string {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		e := w.n.Set.Get(kernel.Sysctls, name)
		isNeverLoaded := e != nil && e.Dormant && !e.IsPending() && e.Value.Text == needed[name]
		if e == nil || isNeverLoaded {
			lines.WriteString(name + " = " + needed[name] + "\n")
		}
	}
	pending := w.n.Set.Pending(kernel.Sysctls)
	// Linux takes such a range only once the unprivileged ports start that low.
	low := slices.IndexFunc(pending, func(e *setting.Entry) bool { return sysctl.HasPrivilegedPorts(e.Leaf(), e.Value.Text) })
	if low >= 0 {
		pending = slices.Concat(pending[:low], pending[low+1:], pending[low:low+1])
	}
	for _, e := range pending {
		lines.WriteString(e.Leaf() + " = " + e.Value.Text + "\n")
	}
	return lines.String()
}

func (w *Work) addKernel(needed map[string]string) {
	var modules []string
	for _, e := range w.n.Set.Pending(kernel.Modules) {
		w.loadModule(e.Leaf())
		modules = append(modules, e.Leaf())
	}
	lines := w.sysctlLines(needed)
	files, settings := w.kernel.FilesToLoad(), lines
	for _, f := range files {
		settings += f.Content
	}
	table := sysctlModules
	if w.n.Image.IsUsersOwn {
		table = slices.Concat(table, storageModules)
	}
	for _, m := range table {
		if strings.Contains(settings, m.namePart) && !slices.Contains(modules, m.module) {
			w.AddStep("modprobe " + m.module + " || true\n") // it may be built in
			modules = append(modules, m.module)
		}
	}
	w.noteSysctls(files, lines)
	if w.n.Image.IsUsersOwn && forwardsIPv6(settings) {
		w.AddStepTo(First, keepAdvertisedRoutes)
	}
	for _, f := range files { // before the sysctls, which beat them at later boots too
		w.AddStep(kernel.LoadSysctls(f))
	}
	if lines != "" {
		file := w.n.FreePath(w.n.Image.SysctlFile)
		w.AddFile(file, lines, hostos.Public)
		w.loadSysctls = kernel.LoadSysctls(hostos.File{Path: file, Content: lines})
		w.AddStep(w.loadSysctls)
	}
	if modules != nil { // for the next boot
		w.AddFile(w.n.FreePath(w.n.Image.ModulesFile), strings.Join(modules, "\n")+"\n", hostos.Public)
	}
}

// loadModule tries again after the before_kubelet scripts, if there are any, since one of them may install the module.
func (w *Work) loadModule(module string) {
	load := "modprobe " + module
	scripts, _ := w.n.PendingScripts()
	if !slices.ContainsFunc(scripts, func(s node.Script) bool { return s.Phase == timeline.BeforeKubelet }) {
		w.AddStep(load + "\n")
		return
	}
	w.AddStep(load + " || true\n")
	w.AddStepTo(Last, load+"\n")
}

// noteSysctls has a runner save the host's own values of the configuration's sysctls, for when one is no longer asked for.
func (w *Work) noteSysctls(files []hostos.File, lines string) {
	var asked []string
	for _, f := range files {
		asked = append(asked, kernel.NamesIn(f.Content)...)
	}
	w.sysctls = slices.Concat(asked, kernel.NamesIn(lines))
	for _, e := range w.n.Set.Pending(kernel.Sysctls) {
		asked = append(asked, e.Leaf())
	}
	if w.record != "" && asked != nil {
		w.AddStep("sysctl -e " + shell.Join(asked...) + " >>" + w.record + ".sysctls || true\n")
	}
}

func forwardsIPv6(settings string) bool {
	return kernel.Sets(settings, "net.ipv6.conf.all.forwarding", "1")
}

// Once it forwards, Linux drops the routes from router advertisements, and takes new ones only where accept_ra is 2
// (Linux, Documentation/networking/ip-sysctl.rst). A pod's interface must never get that, so only uplinks do.
const keepAdvertisedRoutes = `for uplink in $({ ip -4 route show default; ip -6 route show default; } | grep -o 'dev [^ ]*' | cut -c5-); do
  grep -qsx 1 "/proc/sys/net/ipv6/conf/$uplink/accept_ra" || continue
  echo "net/ipv6/conf/$uplink/accept_ra = 2" | tee -a /etc/sysctl.d/zy-nodeconfig-uplinks.conf | sysctl -p -
done
`
