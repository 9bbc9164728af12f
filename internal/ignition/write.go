package ignition

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// specVersion is the newest that Debian's Ignition can judge. Every later release reads it.
const specVersion = "3.3.0"

const (
	// searchPath starts with where both systems keep the programs that their images lack.
	searchPath = "/opt/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	// extensions have merged the system extensions, and with them containerd and often kubeadm (flatcar/init, systemd/system).
	extensions = "systemd-sysext.service ensure-sysext.service"
	orderName  = "zz-nodeconfig-order.conf"
	// Smaller files gain little by gzip.
	leastCompressed = 1024
)

// onceFormat is a unit that runs a script in the first boot that gets through it. With default dependencies it could not come after multi-user.target.
const onceFormat = `[Unit]
DefaultDependencies=no
Wants=network-online.target
After=basic.target network-online.target %s
ConditionPathExists=!%[2]s.done

[Service]
Type=oneshot
RemainAfterExit=yes
Environment=PATH=` + searchPath + `
ExecStart=/bin/bash -e %[2]s
ExecStartPost=/usr/bin/touch %[2]s.done

[Install]
WantedBy=multi-user.target
`

// piece is a unit's content, one of its drop-ins, or both.
type piece struct{ name, content, dropInName, dropIn string }

// additions is a plan in Ignition's terms.
type additions struct {
	files []hostos.File
	units []piece
}

func (a *additions) addOnce(name, commands string, after []string) (unitName string) {
	script, unitName := hostos.Home+"/"+name, ownPrefix+name+".service"
	a.files = append(a.files, hostos.File{Path: script, Content: commands, Mode: hostos.Private})
	a.units = append(a.units, piece{name: unitName, content: fmt.Sprintf(onceFormat, strings.Join(append(after, extensions), " "), script)})
	return unitName
}

// addProxy returns the lines that give the existing data's call the proxy block's variables. A call that needs a shim to keep
// the login to itself gets none, since a unit names its program by its whole path.
func (a *additions) addProxy(n *node.Node, entry *work.Entry) (lines string) {
	const file = hostos.Home + "/call.env"
	variables := ""
	for _, e := range n.Set.Pending(unit.Environment, n.Image.Kubelet) {
		if e.Source == proxy.Block {
			variables += systemd.FileVariable(e.Leaf(), e.Value.Text)
		}
	}
	if variables == "" || entry.Shims != "" {
		return ""
	}
	a.files = append(a.files, hostos.File{Path: file, Content: variables, Mode: hostos.Private})
	return "[Service]\nEnvironmentFile=" + file + "\n"
}

// lower enables the plan's services, and orders them among the existing data's.
func (d *Document) lower(plan *work.Plan) additions {
	a := additions{files: slices.Clone(plan.Files)}
	var callers []string
	if plan.Entry != nil {
		a.files = append(a.files, hostos.File{Path: work.PathFile, Content: searchPath + "\n", Mode: hostos.Public})
		callers = d.callers(plan.Entry.Start)
	}
	earlier := d.earlier(callers)
	if plan.Entry != nil && plan.Entry.IsAroundCall() {
		before := a.addOnce("before-call", plan.Entry.Before, d.preceding(callers))
		dropIn := fmt.Sprintf("[Unit]\nRequires=%s\nAfter=%[1]s\n", before) + a.addProxy(d.n, plan.Entry)
		for _, name := range callers {
			a.units = append(a.units, piece{name: name, dropInName: orderName, dropIn: dropIn})
		}
	}
	if plan.Adjustments != "" {
		a.addOnce("overrides", plan.Adjustments, earlier)
	}
	for _, u := range plan.Units {
		own := piece{name: u.Name, content: u.Content}
		if plan.Entry != nil && path.Ext(u.Name) == ".service" {
			order := "[Unit]\nAfter=" + extensions + "\n"
			if plan.Entry.Whole != "" { // any other unit is wanted by the kubelet, and tries until the node has joined
				order += "After=" + strings.Join(append(earlier, "basic.target"), " ") + "\n"
			}
			own.dropInName, own.dropIn = orderName, order+"[Service]\nEnvironment=PATH="+searchPath+"\n"
		}
		a.units = append(a.units, own)
	}
	return a
}

// asUnit gives a file in the form in which the existing data has its path, since Ignition writes units after files.
func (d *Document) asUnit(f hostos.File) (piece, bool) {
	for _, u := range d.config.Systemd.Units {
		if f.Path == d.unitPath(u.Name) {
			return piece{name: u.Name, content: f.Content}, u.Contents != nil
		}
		for _, dropIn := range u.Dropins {
			if f.Path == d.unitPath(u.Name+".d/"+dropIn.Name) {
				return piece{name: u.Name, dropInName: dropIn.Name, dropIn: f.Content}, true
			}
		}
	}
	return piece{}, false
}

// Wrap makes the existing data a child. A child beats its parent, so whatever has to replace a part of it goes in a second child.
func (d *Document) Wrap(plan *work.Plan) target.Document {
	if plan == nil {
		return target.Document{Text: d.text}
	}
	all := d.lower(plan)
	var parent, last additions
	for _, f := range all.files {
		switch u, isUnit := d.asUnit(f); {
		case isUnit:
			last.units = append(last.units, u)
		case d.isPartlyRead || d.fileAt(f.Path) != nil:
			last.files = append(last.files, f)
		default:
			parent.files = append(parent.files, f)
		}
	}
	for _, u := range all.units {
		if d.n.Timeline.HasWrite(d.unitPath(u.name)) && u.content != "" {
			last.units = append(last.units, u)
		} else {
			parent.units = append(parent.units, u)
		}
	}
	config := parent.config(false)
	var children []value.Value
	if d.text != "" {
		children = append(children, value.StringMap(map[string]string{"source": dataURL(d.text)}))
	}
	if len(last.files)+len(last.units) > 0 {
		children = append(children, resourceOf(hostos.File{Content: last.config(true).JSON()}))
	}
	if children != nil {
		config.Put(value.ListOf(children...), "ignition", "config", "merge")
	}
	return target.Document{Text: config.JSON(), Reshaped: "nothing in it starts the node"}
}

func dataURL(content string) string { return "data:;base64," + blob.Base64(content) }

func resourceOf(f hostos.File) value.Value {
	packed := f.Content
	switch {
	case f.IsStock:
		packed = blob.GzipStock(f.Content)
	case len(f.Content) >= leastCompressed:
		packed = blob.Gzip(f.Content)
	}
	if len(packed) < len(f.Content) {
		return value.StringMap(map[string]string{"compression": "gzip", "source": dataURL(packed)})
	}
	return value.StringMap(map[string]string{"source": dataURL(f.Content)})
}

// config is one whole config. Ignition merges a file key by key, so one that replaces another must have every key.
func (a additions) config(replaces bool) value.Value {
	var files []value.Value
	for _, f := range a.files {
		mode, _ := strconv.ParseInt(f.Mode, 8, 0)
		file := value.MapOf(value.Fields{"path": value.Str(f.Path), "mode": value.Int(mode), "overwrite": value.Boolean(true), "contents": resourceOf(f)})
		if replaces {
			file.Put(file.Get("contents", "compression").Or(value.Str("")), "contents", "compression")
			file.Put(value.Str(digestOf(f.Content)), "contents", "verification", "hash")
		}
		// A later file of the same path takes an earlier one's place.
		files = append(slices.DeleteFunc(files, func(other value.Value) bool { return other.Get("path").Text == f.Path }), file)
	}
	return value.MapOf(value.Fields{
		"ignition": value.StringMap(map[string]string{"version": specVersion}),
		"storage":  value.MapOf(value.Fields{"files": value.ListOf(files...)}),
		"systemd":  value.MapOf(value.Fields{"units": a.unitList()}),
	})
}

// unitList has each name once.
func (a additions) unitList() value.Value {
	byName := value.MapOf(nil)
	for _, u := range a.units {
		byName.Put(value.Str(u.name), u.name, "name")
		if u.content != "" {
			byName.Put(value.Str(u.content), u.name, "contents")
		}
		if u.content != "" && strings.HasPrefix(u.name, ownPrefix) && path.Ext(u.name) == ".service" {
			byName.Put(value.Boolean(true), u.name, "enabled")
		}
		if u.dropInName != "" {
			dropIn := value.StringMap(map[string]string{"name": u.dropInName, "contents": u.dropIn})
			byName.Put(value.ListOf(append(byName.Get(u.name, "dropins").Items, dropIn)...), u.name, "dropins")
		}
	}
	list := value.ListOf()
	for _, name := range byName.Keys() {
		list.Items = append(list.Items, byName.Get(name))
	}
	return list
}
