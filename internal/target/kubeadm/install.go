package kubeadm

import (
	"cmp"
	_ "embed"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// The inputs. install is also the domain of the command that they make.
const (
	install           = "install"
	packageRepository = "package_repository"
)

const (
	installPath = hostos.Home + "/install"
	// upstreamPackages has a folder core:/stable:/v1.N for each minor version, with deb and rpm in it (kubernetes/website, install-kubeadm.md).
	upstreamPackages = "https://pkgs.k8s.io"
)

//go:embed install.sh
var installScript string

func (b *builder) readInstall(block value.Cursor) {
	if b.checkNoPackages(block) {
		return
	}
	asked, repository := block.Attr(install), block.Attr(packageRepository)
	b.checkRepository(repository)
	b.installs = asked.IsTrue() || (asked.IsNull() && b.makesCall().IsTrue())
	earlier := b.earlierInstall()
	isOff := asked.IsFalse() || (asked.IsNull() && b.makesCall().IsFalse() && earlier == nil)
	by := asked
	if repository.MayBeSet() {
		by = repository
	}
	switch {
	case isOff && repository.IsKnown():
		b.Problems.Add(problem.SettingLost, repository.At(), "Nothing is installed on this node, so this mirror would go unused. Set install = true, or remove this.")
	case asked.IsUnknown() || repository.IsUnknown() || (by.MayBeSet() && b.MayChangeMore()):
		b.Set.AddUnknown(install)
	case by.MayBeSet() && !isOff:
		b.Input(by.With(value.Str(b.installCommand())), setting.Plain, install)
		if earlier != nil {
			b.Existing(value.Cursor{Value: value.Str(work.Call(installPath, earlier.Args()...)), Path: earlier.At()}, by.Path, setting.Plain, install)
		}
		b.installs = false // the merge decides
	}
}

// earlierInstall is the last such command of an earlier rendering's, or nil.
func (b *builder) earlierInstall() (last *timeline.Command) {
	for _, c := range b.Timeline.Commands() {
		if c.Words[0].Text == installPath {
			last = &c
		}
	}
	return last
}

// releaseFolder matches the end of a URL that names one minor version's packages.
var releaseFolder = regexp.MustCompile(`/v(1\.\d+)(/deb|/rpm)?$`)

func (b *builder) checkRepository(c value.Cursor) {
	if !c.IsKnown() {
		return
	}
	u, err := url.Parse(c.Text)
	isURL := err == nil && slices.Contains([]string{"http", "https"}, u.Scheme) && node.IsHost(u.Host) && !strings.ContainsAny(c.Text, " \t?#$")
	release := releaseFolder.FindStringSubmatch(strings.TrimRight(c.Text, "/"))
	switch {
	case !isURL:
		b.Problems.Add(problem.ValueInvalid, c.At(), "%s is not a URL such as https://mirror.example.com/kubernetes.", c.Show())
	case u.User != nil:
		b.Problems.Add(problem.ValueUnusable, c.At(), "Every user on the node could read this login. Give it in a file block for /etc/apt/auth.conf.d, or write /etc/yum.repos.d/kubernetes.repo yourself.")
	case release != nil && release[1] != b.Kubelet.Version.String():
		b.Problems.Add(problem.ValueInvalid, c.At(), "This folder has the packages of %s, and kubernetes_version is %s.", release[1], b.Kubelet.Version)
	}
}

// repository is the folder that has deb and rpm in it.
func (b *builder) repository() string {
	given := strings.TrimRight(cmp.Or(b.Config.Get(name, packageRepository).Text, upstreamPackages), "/")
	if folder, last := path.Split(given); last == "deb" || last == "rpm" {
		return strings.TrimSuffix(folder, "/")
	}
	if releaseFolder.MatchString(given) {
		return given
	}
	return strings.TrimSuffix(given, "/core:/stable:") + "/core:/stable:/v" + b.Kubelet.Version.String()
}

func (b *builder) installCommand() string {
	version := b.Kubelet.Version.String() + ".*"
	if b.Kubelet.Version.Patch != "" {
		version = strings.TrimPrefix(b.Kubelet.Version.Tag(), "v") + "-*"
	}
	var wanted []string
	if b.hasContainerd() && !b.isInstalledLate(installsRuntime) {
		wanted = append(wanted, "containerd")
	}
	if !b.isInstalledLate(installsKubernetes) {
		wanted = append(wanted, "kubelet", "kubeadm", "kubectl")
	}
	return work.Call(installPath, b.repository(), b.Kubelet.Version.String(), version, strings.Join(wanted, " "))
}

// isInstalledLate reports whether a script block installs something after the provider would. It may need another source.
func (b *builder) isInstalledLate(installs func(shell.Call) bool) bool {
	_, blocks := b.Timeline.Calls(installs)
	return slices.ContainsFunc(blocks, func(c timeline.Call) bool { return c.Script.Phase == timeline.BeforeKubelet })
}

func installsKubernetes(c shell.Call) bool {
	namesProgram := func(arg string) bool { return strings.Contains(arg, "kubeadm") || strings.Contains(arg, "kubelet") }
	namesDownload := func(arg string) bool { return path.Base(arg) == "kubeadm" || path.Base(arg) == "kubelet" }
	fetches := slices.Contains([]string{"curl", "wget", "install", "aws"}, c.Program()) && slices.ContainsFunc(c.Args(), namesDownload)
	return fetches || (slices.Contains(installers, c.Program()) && slices.ContainsFunc(c.Args(), namesProgram))
}

func (l *lowered) lowerInstall() {
	if l.installs || len(l.Set.Pending(install)) > 0 {
		l.work.AddProgram(installPath, work.Compact(installScript))
		l.work.AddStepTo(work.Install, l.installCommand())
	}
}
