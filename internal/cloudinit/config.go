package cloudinit

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// knownKeys are cloud-init's modules' keys (cloudinit/config/schemas/schema-cloud-config-v1.json). Distributions add their own.
var knownKeys = strings.Fields(`allow_public_ssh_keys ansible apk_repos apt apt_pipelining apt_reboot_if_required apt_update apt_upgrade
	autoinstall bootcmd byobu_by_default ca-certs ca_certs chef chpasswd cloud_config_modules cloud_final_modules cloud_init_modules
	create_hostname_file datasource device_aliases disable_ec2_metadata disable_root disable_root_opts disk_setup drivers fan final_message
	fqdn fs_setup groups growpart grub_dpkg hostname keyboard landscape locale locale_configfile lxd manage_etc_hosts manage_resolv_conf
	mcollective merge_how merge_type mount_default_fields mounts network no_ssh_fingerprints ntp output package_reboot_if_required
	package_update package_upgrade packages password phone_home power_state prefer_fqdn_over_hostname preserve_hostname puppet random_seed
	repo_releasever repo_update repo_upgrade repo_upgrade_exclude reporting resize_rootfs resolv_conf rh_subscription rsyslog runcmd
	salt_minion selinux snap spacewalk ssh ssh_authorized_keys ssh_deletekeys ssh_fp_console_blacklist ssh_genkeytypes ssh_import_id
	ssh_key_console_blacklist ssh_keys ssh_publish_hostkeys ssh_pwauth ssh_quiet_keygen swap system_info timezone ubuntu_advantage
	ubuntu_pro updates user users vendor_data wireguard write_files yum_repo_dir yum_repos zypper`)

// followedKeys are those whose effect is in the timeline.
var followedKeys = []string{"write_files", "runcmd", "bootcmd", "merge_how", "merge_type"}

// fileKeys is from cloudinit/config/cc_write_files.py.
var fileKeys = []string{"path", "content", "source", "owner", "permissions", "encoding", "append", "defer"}

// readConfigs reads what comes before the scripts, and returns the reader of runcmd, which runs among them.
func (d *Document) readConfigs(parts []*Part) (readRuncmd func()) {
	// By default a later part's key takes the place of an earlier part's.
	layers := map[string][]value.Cursor{}
	runcmd := map[*problem.Path]*Part{}
	for _, p := range parts {
		reader := d.n.LastKeyWins(p.At)
		reader.IsPython = true
		doc, err := reader.Parse(p.text, p.textLine)
		root := value.Cursor{Value: doc, Path: p.At}
		if err != nil && p.Type == jinja && !err.TooLarge && strings.Contains(p.Body, "{") {
			d.cannotRead(p.Body, p.At.Line(p.Line), "This jinja template is YAML only once it is filled in at boot")
		} else if err != nil {
			d.n.Problems.AddSyntax(p.At, err)
		}
		if err != nil || !d.is(root, value.Map) {
			continue
		}
		how, fix := doc.Get("merge_how").JSON()+doc.Get("merge_type").JSON(), "the header Merge-Type"
		if d.Relay.DropsHeaders && !p.Nested() {
			fix = "this key, since " + d.Relay.Name + " drops a Merge-Type header. merge_how"
		} else {
			how += p.MergeType
		}
		appends := strings.Contains(how, "append") && strings.Contains(how, "recurse_")
		for key, c := range root.Attrs() {
			d.checkKey(key, c)
			if !slices.Contains(followedKeys, key) {
				d.n.Timeline.AddRemark(c.At(), "the cloud-config key "+problem.Clip(key))
			}
			if old := layers[key]; len(old) > 0 && !appends && !strings.HasPrefix(key, "merge_") {
				if !value.Equal(old[0].Value, c.Value) {
					d.n.Problems.Add(problem.ExistingShadowed, old[0].At(), "%s replaces this on the node. To keep both, give the later part %s: %s.", c.At(), fix, MergeType)
				}
				layers[key] = nil
			}
			layers[key] = append(layers[key], c)
			if key == "write_files" && c.IsNull() {
				d.nullFiles = append(d.nullFiles, p)
			}
			if key == "runcmd" && p.Type == CloudConfig {
				runcmd[c.Path] = p
			}
		}
	}
	d.config = layers
	d.n.Timeline.RunsPackagesEarly = d.packagesKey() != nil
	d.readSwap()
	lists := func(key string) []value.Cursor {
		return slices.DeleteFunc(layers[key], func(list value.Cursor) bool { return !d.is(list, value.List) })
	}
	for _, list := range lists("bootcmd") {
		script, _ := d.joinCommands(list)
		script.IsEarly = true
		d.n.Timeline.RunShell(script)
	}
	for _, list := range layers["mounts"] { // cloudinit/config/cc_mounts.py
		for item := range list.Each() {
			if len(item.Items) > 1 {
				d.n.Timeline.AddMount(item.Items[1].Text, item.At())
			}
		}
	}
	for _, list := range lists("write_files") {
		if i := slices.IndexFunc(list.Items, value.Value.IsNull); i >= 0 && !d.n.Timeline.HasOptionalLines {
			d.n.Problems.Add(problem.ValueType, list.Path.Index(i), "This entry is empty, so cloud-init would write none of the files. Remove it.")
		}
		for item := range list.Each() {
			d.readFile(item)
		}
	}
	return func() {
		for _, list := range lists("runcmd") {
			script, spans := d.joinCommands(list)
			if part := runcmd[list.Path]; part != nil {
				script.IsEditable = true
				d.editable[script.At] = scriptSource{part: part, runcmd: spans}
			}
			d.n.Timeline.RunShell(script)
		}
	}
}

// is does not judge a value that a template fills in.
func (d *Document) is(c value.Cursor, kind value.Kind) bool {
	return (kind == value.String || !shell.IsComputed(c.Text)) && c.Is(kind, d.n.Problems)
}

func (d *Document) checkKey(key string, c value.Cursor) {
	if key == "network" { // cloudinit/stages.py, _find_networking_config
		d.n.Problems.Add(problem.Lost, c.At(), "cloud-init takes no network config from user data. Give it to the data source, as NoCloud's network-config.")
	}
	if slices.Contains(knownKeys, key) || shell.IsComputed(key) {
		return
	}
	if hint := problem.Suggest(key, slices.Values(knownKeys)); hint != "" && len(key) > 4 {
		d.n.Problems.Add(problem.KeyUnknown, c.At(), "cloud-init has no key %q, and would ignore it.%s", problem.Clip(key), hint)
	} else {
		d.n.Problems.Add(problem.KeyUnchecked, c.At(), "cloud-init ignores %q unless the image adds a module for it.", problem.Clip(key))
	}
}

// joinCommands makes one script of a list, as cloud-init does (cloudinit/config/cc_runcmd.py). spans has each command's place in it.
func (d *Document) joinCommands(list value.Cursor) (joined timeline.Script, spans []shell.Span) {
	var script strings.Builder
	spans = make([]shell.Span, len(list.Items))
	first, line := int(list.Line), int(list.Line)
	for i, item := range list.Numbered() {
		for ; line < int(item.Line); line++ { // so that the script's lines are the document's
			script.WriteByte('\n')
		}
		text := item.Text
		switch item.Kind {
		case value.List:
			text = commandLine(item.Value)
		case value.Bool, value.Number:
			d.n.Problems.Add(problem.ValueType, item.At(), "YAML reads this command as %s, so cloud-init would run none of the list. Put it in quotes.", item.Kind)
		case value.Map:
			d.n.Problems.Add(problem.ValueType, item.At(), "This command has ': ' outside quotes, so YAML reads it as a map and cloud-init would run none of the list. Put it in quotes.")
		}
		spans[i] = shell.Span{Start: script.Len(), End: script.Len() + len(text)}
		script.WriteString(text + "\n")
		line += 1 + strings.Count(text, "\n")
	}
	return timeline.Script{At: list.Path, Text: script.String(), Line: first}, spans
}

// commandLine is a list of words as cloud-init writes it, with Python's spelling of a boolean (shellify, cloudinit/util.py).
func commandLine(list value.Value) string {
	var words []string
	for _, item := range list.Items {
		if item.Kind == value.Bool {
			item.Text = strings.ToUpper(item.Text[:1]) + item.Text[1:]
		}
		if item.IsKnown() {
			words = append(words, shell.Quote(item.Text))
		}
	}
	return strings.Join(words, " ")
}

func (d *Document) readFile(item value.Cursor) {
	problems := d.n.Problems
	if !d.is(item, value.Map) {
		return
	}
	for key, c := range item.Attrs() {
		if !slices.Contains(fileKeys, key) {
			problems.Add(problem.KeyUnknown, c.At(), "write_files has no key %q, and cloud-init would ignore it.%s", problem.Clip(key), problem.Suggest(key, slices.Values(fileKeys)))
		}
	}
	d.n.Require(item, "path")
	if !item.Attr("path").Is(value.String, problems) || shell.IsComputed(item.Get("path").Text) {
		return
	}
	content, mode := item.Attr("content"), item.Get("permissions")
	content.Is(value.String, problems)
	if _, hasKey := item.Fields["content"]; hasKey && content.IsNull() && item.Get("source").IsNull() {
		d.stoppers = append(d.stoppers, stopper{item: item, why: `Its content is null, which cloud-init cannot write. Give it "".`, isCertain: true})
	}
	d.noteOwner(item)
	w := timeline.Write{
		File: hostos.File{Path: path.Clean("/" + item.Get("path").Text), Content: content.Text, Mode: mode.Text},
		In:   item.Path, Line: int(content.Line) + 1, Appends: isOn(item.Get("append")), ByScript: isOn(item.Get("defer")),
	}
	if n, isNumber := mode.Int64(); isNumber && mode.Kind == value.Number {
		w.Mode = strconv.FormatInt(n, 8)
		if hostos.LacksItsZero(mode.Text) {
			problems.Add(problem.Lost, item.Attr("permissions").At(), `cloud-init takes %d as a decimal number, which is mode %s. Write "0%[1]d".`, n, w.Mode)
		}
	}
	switch encoding := strings.ToLower(item.Get("encoding").Text); {
	case item.Get("source").IsKnown() && content.IsNull(), encoding != "" && shell.IsComputed(encoding+w.Content):
		w.Content = shell.Computed
	case encoding != "" && encoding != "text/plain":
		ok, err := true, (*problem.Syntax)(nil)
		if strings.Contains(encoding, "b64") || strings.Contains(encoding, "base64") {
			w.Content, ok = blob.FromBase64(w.Content)
		}
		if strings.HasPrefix(encoding, "gz") {
			w.Content, err = blob.Gunzip(w.Content, blob.MaxSize-d.decoded)
			d.decoded += len(w.Content)
		}
		w.In, w.Line = item.At(), 0
		if err != nil {
			problems.AddSyntax(content.At(), err)
		} else if !ok {
			problems.Add(problem.ExistingFormat, content.At(), "The content is not valid %s, so cloud-init would stop writing files here.", problem.Clip(encoding))
		}
	}
	d.n.Timeline.WriteFile(w)
}

// isOn is get_cfg_option_bool of cloudinit/util.py.
func isOn(v value.Value) bool {
	return slices.Contains([]string{"true", "1", "on", "yes"}, strings.ToLower(v.Text))
}

// readSwap notes a swap file or a swap device (cloudinit/config/cc_mounts.py).
func (d *Document) readSwap() {
	for _, c := range d.config["swap"] {
		if size := c.Get("size").Text; size != "" && size != "0" {
			d.n.Timeline.Swap = c.At()
		}
	}
	for _, list := range d.config["mounts"] {
		for item := range list.Each() {
			if len(item.Items) > 2 && item.Items[1].MayBeSet() && item.Items[2].Text == "swap" {
				d.n.Timeline.Swap = item.At()
			}
		}
	}
}
