package containerd

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Release is a version of containerd. A part that is not known is zero.
type Release struct{ Major, Minor int64 }

func (r Release) String() string { return fmt.Sprintf("%d.%d", r.Major, r.Minor) }

// The releases that the checks are measured on.
var (
	V16 = Release{1, 6}
	V17 = Release{1, 7}
	V22 = Release{2, 2}
	V24 = Release{2, 4}
)

var releasePattern = regexp.MustCompile(`^([12])(?:\.(\d))?$`)

// ReadRelease reads runtime.containerd_version. It gives the zero Release for anything but a version.
func ReadRelease(v value.Value) (r Release) {
	if m := releasePattern.FindStringSubmatch(v.Text); m != nil {
		r.Major, _ = strconv.ParseInt(m[1], 10, 64)
		r.Minor, _ = strconv.ParseInt(m[2], 10, 64)
	}
	return r
}

// IsRelease reports whether ReadRelease can read a known value. If not, that is a problem.
func IsRelease(c value.Cursor, problems *problem.List) bool {
	ok := ReadRelease(c.Value).Major != 0
	if !ok {
		problems.Add(problem.ValueUnusable, c.At(), "%s is not a version of containerd. Write 1 or 2, or a minor release such as 1.7.", c.Show())
	}
	return ok
}

func (s *Settings) stated() Release {
	return ReadRelease(s.Config.Get("runtime", "containerd_version"))
}

// renderedMajor is the version of containerd that the config is written for, or zero for both.
func (s *Settings) renderedMajor() int64 { return cmp.Or(s.stated().Major, s.Host.Major) }

// major is the version of containerd that the checks judge by: the stated one, or that of a stock image. It is zero if it may be either.
func (s *Settings) major() int64 {
	switch {
	case !s.isAssumed():
		return s.renderedMajor()
	case s.Kubelet.Version.Minor >= s.Host.Major2From:
		return 2
	}
	return 1
}

// isAssumed reports whether the version is taken from today's image, although an older image may have another.
func (s *Settings) isAssumed() bool { return s.renderedMajor() == 0 && s.Host.Major2From != 0 }

// otherVersion ends a message that holds for the assumed version.
func (s *Settings) otherVersion() string {
	if s.isAssumed() {
		return fmt.Sprintf(" The stock image for Kubernetes %s has containerd %d. If yours has another, set runtime.containerd_version.", s.Kubelet.Version, s.major())
	}
	return ""
}

// lostOnRelease is the check for a setting that some releases lose. isCertain says that the node has one of those.
func lostOnRelease(isCertain bool) problem.Check {
	if isCertain {
		return problem.Flaw{Error: problem.SettingLost, Warning: problem.RuntimeVersion}
	}
	return byVersion
}

// byVersion is the check for what works only on a release that the configuration does not state.
var byVersion = problem.Doubt{Code: problem.RuntimeVersion}

// mayPrecede22 reports whether the node may have a release before 2.2. A version of 2 may be 2.0, which Terraform cannot tell from it.
func (v *view) mayPrecede22() bool {
	if stated := v.stated(); stated.Minor != 0 {
		return stated.Major == 1 || stated.Minor < 2
	}
	return v.major() != 2 || v.Host.Releases == nil
}

// releases lists those that the node may have.
func (v *view) releases() []Release {
	if stated := v.stated(); stated.Minor != 0 {
		return []Release{stated}
	}
	all := v.Host.Releases
	if all == nil {
		all = []Release{V16, V17, V22, V24}
	}
	return slices.DeleteFunc(slices.Clone(all), func(r Release) bool {
		return (r.Major == 1 && v.onMajor1() == nil) || (r.Major == 2 && v.onMajor2() == nil)
	})
}

// minors is a run of releases of one major version.
type minors struct{ major, first, last int64 }

func (m minors) has(r Release) bool {
	return r.Major == m.major && m.first <= r.Minor && r.Minor <= m.last
}

var (
	upTo16 = minors{1, 0, 6}
	upTo22 = minors{2, 0, 2}
	from24 = minors{2, 4, 9}
)

// ignoredKeys has the keys that some releases of a major version do not read, by `containerd config default`.
var ignoredKeys = []struct {
	key string
	by  minors
	// harmless are the values, as JSON, that containerd prints as its default or that such a release runs with anyway.
	harmless string
}{
	{"cri/cdi_spec_dirs", upTo16, `[] ["/etc/cdi","/var/run/cdi"]`},
	{"cri/cni/setup_serially", upTo16, `false`},
	{"cri/containerd/runtimes/*/privileged_without_host_devices_all_devices_allowed", upTo16, `false`},
	{"cri/containerd/runtimes/*/sandbox_mode", upTo16, `"" "podsandbox"`},
	{"cri/containerd/runtimes/*/snapshotter", upTo16, `""`},
	{"cri/drain_exec_sync_io_timeout", upTo16, `"" "0s"`},
	{enableCDI, upTo16, `false`},
	{"cri/image_pull_progress_timeout", upTo16, `"" "1m0s" "5m0s"`},
	{"cri/image_pull_with_sync_fs", upTo16, `false`},
	{"cri/containerd/runtimes/*/disable_pause_image_pull", upTo22, `false`},
	{"cri/enable_criu", upTo22, `true`},
	{"cri/runtime_stats_collect_period", upTo22, `""`},
	{"cri/stats_retention_period", upTo22, `""`},
	{BinDir, from24, `"" "/opt/cni/bin"`},
	{enableCDI, from24, `true`},
}

// isMigrated reports whether containerd finds an entry in a table of config version 2, and so converts it
// (plugins/cri/runtime/plugin.go).
func (v *view) isMigrated(e *setting.Entry) bool {
	for _, f := range append(slices.Clone(v.imported), v.own) {
		if f == nil || f.settings == v.Settings {
			continue
		}
		if theirs := f.settings.Set.Get(e.Key...); theirs != nil && theirs.At == e.At {
			return !f.settings.NeedsV3()
		}
	}
	goesIntoDump := e.IsPending() && v.template != ""
	return !goesIntoDump && !v.NeedsV3()
}

// checkMinor reports a key that the node's release of containerd may not read.
func (v *view) checkMinor(e *setting.Entry) {
	key := patternOf(e)
	// Every config that containerd 1.7 prints has this.
	isPrinted := key == enableCDI && e.Value.IsFalse() && !e.IsPending() && v.stated().Minor == 0
	becomesBinDirs := key == BinDir && v.isMigrated(e)
	if isPrinted || becomesBinDirs || e.Value.IsNull() || e.Value.HasUnknown() {
		return
	}
	for _, row := range ignoredKeys {
		if row.key != key || slices.Contains(strings.Fields(row.harmless), e.Value.JSON()) {
			continue
		}
		releases := v.releases()
		i := slices.IndexFunc(releases, row.by.has)
		if i < 0 {
			continue
		}
		if v.stated().Minor != 0 {
			e.Report(v.Problems, problem.KeyVersion, "containerd %s ignores this key. Remove it, or use another release.", releases[i])
		} else {
			e.Report(v.Problems, lostOnRelease(len(releases) == 1), "containerd %s ignores this key. If the node has another release, set runtime.containerd_version to it, with its minor number.", releases[i])
		}
	}
}
