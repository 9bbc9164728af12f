package al2

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// flags returns the new kubelet flags, and the config that has to go into a drop-in.
// bootstrap.sh overwrites kubeReserved whole, and so would a flag; only a drop-in keeps its other keys.
func (b *builder) flags() (flags []string, dropIn value.Value) {
	if !b.ownsCall() {
		return nil, dropIn
	}
	flags = b.delivery.CommandLine()
	if reserved := b.delivery.Config.Get("kubeReserved"); reserved.MayBeSet() {
		dropIn = value.MapOf(value.Fields{"apiVersion": value.Str(kubelet.APIVersion), "kind": value.Str(kubelet.Kind), "kubeReserved": reserved})
		if b.Set.Get(kubelet.Flags, "config-dir") == nil {
			flags = append(flags, "--config-dir="+kubeletDropIns)
		}
	}
	return flags, dropIn
}

// systemd leaves a % alone before a comma, a space or the end, and AL2's is too old to trust further.
var specifier = regexp.MustCompile(`%+[^, %]|%%+`)

func joinFlags(flags []string) string {
	return specifier.ReplaceAllStringFunc(strings.Join(flags, " "), func(s string) string { return strings.ReplaceAll(s, "%", "%%") })
}

// newOptions lists the options that the call lacks, without the kubelet's flags.
func (b *builder) newOptions() [][2]string {
	var list [][2]string
	for _, e := range b.Set.Pending(node.Cluster) {
		switch text := e.Value.Text; e.Leaf() {
		case "name":
			list = slices.Insert(list, 0, [2]string{"", text})
		case "endpoint":
			list = append(list, [2]string{"apiserver-endpoint", text})
		case node.CA:
			list = append(list, [2]string{"b64-cluster-ca", text})
		case "service_cidr":
			family := "ipv4"
			if strings.Contains(text, ":") {
				family = "ipv6"
			}
			list = append(list, [2]string{"ip-family", family}, [2]string{"service-" + family + "-cidr", text})
		}
	}
	for _, e := range b.Set.Pending(name) {
		list = append(list, [2]string{e.Leaf(), e.Value.Text})
	}
	return list
}

func words(options [][2]string) string {
	var list []string
	for _, o := range options {
		if o[0] != "" {
			list = append(list, "--"+o[0])
		}
		list = append(list, o[1])
	}
	return shell.Join(list...)
}

// steps returns the commands for before and after the call.
func (b *builder) steps(work *cloudinit.Work, dropIn value.Value) (before, after string) {
	work.AddDropIns(b.Node)
	// What follows someone else's call may read its status, or never run.
	work.Store(work.Before)
	if b.Mode == node.Self && b.call == nil {
		work.Store(work.After)
		after = cloudinit.Run(work.After)
	} else {
		work.RunAfterInUnit()
	}
	config, commands := b.delivery.Config.Clone(), ""
	if dropIn.MayBeSet() {
		delete(config.Fields, "kubeReserved")
		work.Files = append(work.Files, node.File{Path: fmt.Sprintf("%s/%03d.conf", kubeletDropIns, b.rounds+1), Content: dropIn.JSON() + "\n", Mode: node.Public})
		if b.Kubelet.Version.Minor < 30 {
			work.Files = append(work.Files, node.File{Path: "/etc/systemd/system/kubelet.service.d/zz-nodeconfig-drop-ins.conf", Content: "[Service]\nEnvironment=KUBELET_CONFIG_DROPIN_DIR_ALPHA=on\n", Mode: node.Public})
		}
	}
	for _, t := range b.delivery.Taints {
		if !b.ownsCall() {
			config.Put(value.ListOf(append(config.Get("registerWithTaints").Items, t.Object())...), "registerWithTaints")
		}
	}
	if !config.IsEmpty() {
		edit := fmt.Sprintf("%s/%03d.json", kubeletEdits, b.rounds+1)
		work.Files = append(work.Files, node.File{Path: edit, Content: config.JSON() + "\n", Mode: node.Private})
		commands = fmt.Sprintf("jq -s '.[0] * .[1]' %[1]s %[2]s >%[2]s.merged\ncat %[2]s.merged >%[1]s\nrm %[2]s.merged\n", kubeletConfig, edit)
	}
	template := runtimeConfig
	if b.call != nil && !shell.IsComputed(b.call.values["containerd-config-file"]) {
		template = cmp.Or(b.call.values["containerd-config-file"], runtimeConfig)
	}
	files, edit := b.runtime.Edit(template)
	commands += edit
	if work.Restart {
		commands += "systemctl daemon-reload\nsystemctl try-restart containerd\n"
	}
	return cloudinit.Inline(append(work.Files, files...)) + work.Setup + commands + cloudinit.Run(work.Before), after
}

func (b *builder) Render() target.Document {
	flags, dropIn := b.flags()
	work := cloudinit.Collect(b.Node, cloudinit.AmazonTrust)
	before, after := b.steps(work, dropIn)
	exports, options := cloudinit.Exports(b.Node), b.newOptions()
	if b.call != nil && b.call.isEditable() && !b.Unchanged() {
		b.splice(options, flags, exports+cloudinit.ExitOnFailure(before))
	}
	if len(flags) > 0 {
		options = append(options, [2]string{extraArgs, joinFlags(flags)})
	}
	parts := b.existing.Kept()
	switch {
	case b.call != nil:
	case b.Mode == node.Self:
		parts = append(parts, b.existing.StepPart("bootstrap", "#!/bin/bash\nset -e\n"+exports+before+"/etc/eks/bootstrap.sh "+words(options)+"\n"+after))
	case before != "": // without a name, so that it runs before the part that EKS or Karpenter adds
		parts = append(parts, mime.Part{Type: cloudinit.ShellScript, Body: "#!/bin/bash\nset -e\n" + exports + before})
	}
	if b.call != nil {
		parts = append(parts, work.LastPart(b.existing, b.call.Once.Step)...)
	} else if b.Mode != node.Self {
		parts = append(parts, work.LastPart(b.existing, 0)...)
	}
	doc := target.MIME(parts)
	doc.Reshaped = b.existing.NeedsMIME(b.Mode)
	if b.Mode == node.Module {
		doc.Outputs = value.Fields{"fragment": value.Str(words(options))}
	}
	return doc
}

// splice edits the existing script, so that the node still gets one call.
func (b *builder) splice(options [][2]string, flags []string, before string) {
	c := b.call
	var edits []shell.Edit
	if w := c.words[extraArgs]; len(flags) > 0 && c.isAlone(extraArgs) && len(b.delivery.Drop) == 0 && !w.Unquoted {
		edits = append(edits, shell.Insert(w.End, shell.Quote(" "+joinFlags(flags))))
	} else if len(flags) > 0 && shell.IsComputed(w.Text) {
		edits = append(edits, shell.Edit{Span: w.Span, Text: `"` + c.Script.Part.Body[w.Start:w.End] + `"` + shell.Quote(" "+joinFlags(flags))})
	} else if len(flags) > 0 || len(b.delivery.Drop) > 0 {
		kept := kubelet.Quoted(kubelet.Without(b.existingFlags(&problem.List{}), b.delivery.Drop))
		options = append(options, [2]string{extraArgs, joinFlags(append(kept, flags...))})
	}
	var appended [][2]string
	for _, o := range options {
		switch {
		case c.isAlone(o[0]):
			edits = append(edits, shell.Edit{Span: c.words[o[0]].Span, Text: shell.Quote(o[1])})
		case o[0] == "":
			edits = append(edits, shell.Insert(c.Words[0].End, " "+shell.Quote(o[1])))
		default:
			appended = append(appended, o)
		}
	}
	if appended != nil {
		edits = append(edits, shell.Insert(c.Words[len(c.Words)-1].End, " "+words(appended)))
	}
	script := c.Script.Part.Body
	c.Script.Part.Body = shell.Apply(script, append(edits, c.Once.Fill(before)))
}
