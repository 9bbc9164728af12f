package containerd

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// localPulls has, by key, the value that leaves a pull with the transfer service. With any other,
// containerd pulls as it did before 2.1 (CheckLocalImagePullConfigs, internal/cri/config/config.go).
var localPulls = map[string]string{
	DiscardLayers: "false",
	"cri/containerd/disable_snapshot_annotations": "true",
	"cri/image_pull_with_sync_fs":                 "false",
	"cri/max_concurrent_downloads":                "3",
	"cri/use_local_image_pull":                    "false",
}

// pullsLocally is true, false or unknown. get gives a key's value.
func pullsLocally(set *setting.Set, get func(slashed string) value.Value) value.Value {
	answer := value.Boolean(false)
	for key, transfers := range localPulls {
		if v := get(key); v.IsKnown() && v.Text != transfers {
			return value.Boolean(true)
		} else if v.IsUnknown() && set.WaitsForApply(KeyOf(key)...) {
			answer = value.UnknownValue
		}
	}
	for _, table := range []string{"configs", "auths", "mirrors"} {
		key := cri("registry", table)
		if len(set.From(setting.Input, key...))+len(set.From(setting.Existing, key...)) > 0 {
			return value.Boolean(true)
		} else if set.WaitsForApply(key...) {
			answer = value.UnknownValue
		}
	}
	return answer
}

func (v *view) checkInlineRegistries() {
	dirs := v.value(ConfigPath)
	for _, e := range v.under(cri("registry")) {
		inline := len(e.Key) > 4 && (e.Key[3] == "mirrors" || slices.Contains(e.Key[5:], "tls"))
		if inline && dirs.Text != "" {
			e.Report(v.Problems, problem.RuntimeCombination, "With config_path set, as it is on this node, inline mirrors and TLS settings keep the CRI plugin from loading. Use a runtime.registry_mirror block.")
		}
	}
}

// checkConfigPath requires that containerd looks where the mirrors' files are.
func (v *view) checkConfigPath() {
	dirs := v.value(ConfigPath)
	v.checkImpliedPath()
	if dirs.IsUnknown() {
		v.checkHostsOwnPath()
		return
	}
	if dirs.Text == "" && v.major() == 2 && len(v.under(cri("registry", "mirrors"))) == 0 {
		dirs = value.Str(defaultHostsDirs)
	}
	folders := strings.Split(dirs.Text, ":")
	isRead := func(dir string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && path.Clean(folder) == dir })
	}
	// The transfer service takes the list as one folder's name (internal/cri/server/images/image_pull.go).
	transfers := v.major() != 1 && !v.edited && pullsLocally(v.set, v.value).IsFalse()
	bypassed := transfers && len(folders) > 1
	var passedBy problem.Check = problem.LostMirror
	if v.major() == 0 {
		passedBy = problem.Doubt{Code: problem.MirrorTrap}
	}
	pathAt := v.entry(ConfigPath).Origin()
	const transferAdvice = "From containerd 2.1 this node pulls through the transfer service, which takes config_path = %s as one folder, and so never asks the mirror. Set config_path to %s alone."
	if len(v.mirrors) > 0 {
		switch at := v.mirrors[0]; {
		case !isRead(v.Image.HostsDir) && v.entry(ConfigPath) != nil:
			v.Problems.Add(problem.RuntimeCombination, at, "Mirrors are written to %s, and config_path is %s, so containerd would not read them.", v.Image.HostsDir, dirs.Show())
		case !isRead(v.Image.HostsDir) && v.template != "": // a file that replaces the result has been reported
			v.Problems.Add(problem.RuntimeCombination, at, "Mirrors are written to %s, and the config in %s has no config_path, so containerd would not read them. Add it there.", v.Image.HostsDir, v.own.at)
		case bypassed:
			v.Problems.Add(passedBy, at, transferAdvice, dirs.Show(), v.Image.HostsDir)
		}
	}
	for _, c := range v.hostsFiles() {
		switch dir := path.Dir(path.Dir(c.Path)); {
		case dirs.Text == "" && v.major() == 0 && dir == v.Image.HostsDir:
			v.Problems.Add(byVersion.With(pathAt), c.At, "Without config_path, containerd 1 does not read %s. Set it to %s, or use a runtime.registry_mirror block.", c.Path, dir)
		case !isRead(dir):
			v.Problems.Add(problem.LostMirror.With(pathAt), c.At, "containerd's config_path does not name %s, so it would not read %s. Use a runtime.registry_mirror block.", dir, c.Path)
		case bypassed:
			v.Problems.Add(problem.With(passedBy, pathAt), c.At, transferAdvice, dirs.Show(), dir)
		}
	}
}

// checkHostsOwnPath reports a hosts.toml that works only if the host's own config has been prepared for it.
func (v *view) checkHostsOwnPath() {
	if files := v.hostsFiles(); v.isHostsOwn(ConfigPath) && len(files) > 0 {
		v.Problems.Add(problem.Doubt{Code: problem.MirrorTrap}.With(v.hostsFileOfInput()), files[0].At, "A stock containerd does not pull by %s: that takes config_path in the host's own config. Set it in runtime.extra_config, or use a runtime.registry_mirror block.", files[0].Path)
	}
}

// checkImpliedPath reports a file's config_path that the one for the mirrors takes the place of.
func (v *view) checkImpliedPath() {
	implied := v.Set.Get(KeyOf(ConfigPath)...)
	if v.own == nil || implied == nil || implied.Rank != setting.Baseline || v.entry(ConfigPath) != implied || v.edited {
		return
	}
	if own := v.own.settings.Set.Get(implied.Key...); own != nil && own.Value.Text != "" && !own.Is(implied.Value) {
		own.Report(v.Problems, problem.LostMirror.With(implied.At), "%s makes config_path %s alone, so this value is lost. Remove it, or give it in runtime.extra_config to keep it.", implied.At, v.Image.HostsDir)
	}
}

var privateECR = regexp.MustCompile(`^\d{12}\.dkr[.-]ecr[.-]`)

// lacksLogin reports whether a host is in private ECR, and it is certain that containerd has no credentials for it.
// The kubelet's credential provider goes by the image's own name (kubernetes, pkg/credentialprovider/plugin/plugin.go).
func (v *view) lacksLogin(host string) bool {
	if !privateECR.MatchString(host) || v.set.MaySetUnder(cri("registry")...) {
		return false
	}
	if v.MayHaveLogin != nil && v.MayHaveLogin(host) {
		return false
	}
	return len(v.under(cri("registry", "configs", host)))+len(v.under(cri("registry", "auths"))) == 0
}

func (v *view) checkMirrorHost(registry value.Value, endpoint value.Cursor, isOnlySource bool) {
	u, err := url.Parse(EndpointURL(endpoint.Text))
	if err != nil || registry.IsUnknown() || AuthHost(u.Host) == AuthHost(registry.Text) { // the registry itself is no mirror
		return
	}
	if v.lacksLogin(u.Host) {
		v.Problems.Add(problem.LostMirror, endpoint.Path, "The kubelet gets an ECR token only for an image whose own name is in ECR, so %s would refuse every pull as a mirror. Name the pull-through cache in the pods' images instead.", u.Host)
	}
	if v.SOCI.IsTrue() {
		var check problem.Check = problem.MirrorTrap
		if isOnlySource {
			check = problem.LostMirror
		}
		v.Problems.Add(check, endpoint.Path, "With FastImagePull the soci snapshotter fetches blobs from the image's own registry, past this mirror. Remove the gate if every pull must go through the mirror.")
	}
}

// checkPause requires that containerd can get the image that every pod starts with.
func (v *view) checkPause() {
	if e := v.entry(PauseImage); e != nil {
		if host, _, _ := strings.Cut(e.Value.Text, "/"); v.lacksLogin(host) && !v.Host.PauseFromECR && !v.mayRestore("/") {
			e.Report(v.Problems, problem.BreaksPods, "containerd pulls the pause image itself, without the kubelet's ECR credentials, so no pod would start. Use a registry that needs none, such as public.ecr.aws, or remove this.")
		}
		if name, tag, _ := strings.Cut(e.Value.Text, ":"); name == v.Host.LocalPause && tag != "" && tag != "latest" && !v.mayRestore("/") {
			e.Report(v.Problems, problem.BreaksPods, "The image has %s only with the tag latest, and no registry has it, so no pod would start. Remove this.", name)
		}
		return
	}
	dir := Defaults[Root].Text
	usesLocal := v.Host.LocalPause != "" && v.own == nil && v.value(PauseImage).IsNull()
	if !usesLocal || v.mayRestore(dir) {
		return
	}
	const advice = "Copy that folder first, use al2023.local_storage, or set runtime.sandbox_image to an image that can be pulled."
	if e := v.entry(Root); e != nil && e.Value.Text != "" && path.Clean(e.Value.Text) != dir {
		e.Report(v.Problems, problem.BreaksPods, "The image has its only copy of the pause image in %s, so with another root no pod would start. %s", dir, advice)
	} else if at := v.Timeline.MountedOver(dir); at != nil {
		v.Problems.Add(problem.BreaksPods, at, "This hides or empties %s, where the image has its only copy of the pause image, so no pod would start. %s", dir, advice)
	}
}

// mayRestore reports whether a command may keep a folder's content, or bring it to another place.
func (v *view) mayRestore(dir string) bool {
	return v.Set.WaitsForApply(node.Scripts) || v.Timeline.MayRestore(dir)
}
