package al2

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// debianPrograms are on Ubuntu's EKS images, and on no Amazon Linux.
var debianPrograms = strings.Fields("apt apt-get apt-mark apt-key add-apt-repository dpkg snap update-ca-certificates pro")

// checkUbuntu refuses work on the host for Ubuntu's images. They have a bootstrap.sh that takes the same options,
// but their kubelet is a snap, and their files and commands are not AL2's.
func (l *lowered) checkUbuntu() {
	if at := l.ubuntuSign(); at != nil && l.before+l.after != "" {
		l.Problems.Add(problem.Unsupported, at, "This shows that the image is Ubuntu's, and the provider's steps are for Amazon Linux 2. "+
			"On Ubuntu only what goes into the bootstrap.sh call works: the cluster, labels, taints and kubelet flags. Do the rest in your own script.")
	}
}

// ubuntuSign is where the existing data does what works only on Ubuntu, or nil. A command in a branch may be there for another image.
func (l *lowered) ubuntuSign() *problem.Path {
	namesSnap := func(w shell.Word) bool { return strings.Contains(w.Text, "kubelet-eks") }
	for _, c := range l.Timeline.Commands() {
		isCertain := c.Source == timeline.ExistingData && !c.Conditional && !c.MayFail
		controlsSnap := c.Program() == "systemctl" && slices.ContainsFunc(c.Words, namesSnap)
		if isCertain && (slices.Contains(debianPrograms, c.Program()) || controlsSnap) {
			return c.At()
		}
	}
	for _, c := range timeline.From(l.Timeline.AllChanges(), timeline.ExistingData) {
		isUbuntus := strings.Contains(c.Path, "kubelet-eks") || strings.HasPrefix(c.Path, "/etc/apt/")
		if isUbuntus && (c.Command == nil || !c.Command.From.Conditional) {
			return c.At
		}
	}
	return l.existing.PlaceOfKey("apt", "snap", "ubuntu_pro", "ubuntu_advantage")
}
