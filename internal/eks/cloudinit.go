package eks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// NodeConfigType is the content type of the parts that nodeadm reads.
const NodeConfigType = "application/node.eks.aws"

// karpenterBoundary and the rest of Karpenter's share of this file are from karpenter-provider-aws, pkg/providers/amifamily/bootstrap.
const karpenterBoundary = "//"

var karpenterMark = regexp.MustCompile(`(?m)^--` + karpenterBoundary + `(--)?[ \t\r]*$`)

// UserData is the existing data of an Amazon Linux node, with what the program in bootstrapped_by does to it on its way.
type UserData struct {
	*cloudinit.Document
	n *node.Node
	// karpenterBreaksIt is true if Karpenter would break the data as it is.
	karpenterBreaksIt bool
}

// NewUserData starts that of a node. hasNodeadm is true for AL2023, and false for AL2.
func NewUserData(n *node.Node, hasNodeadm bool) *UserData {
	platform := cloudinit.Platform{ImageUser: "ec2-user", UsesShell: !hasNodeadm, Strict: strictReader(n.Mode, hasNodeadm), Relay: relay(n.Mode, hasNodeadm)}
	if hasNodeadm {
		platform.Guest = NodeConfigType
	}
	return &UserData{Document: cloudinit.New(n, platform), n: n}
}

// strictReader is the program that reads the MIME before cloud-init does. The module gets the parts alone.
func strictReader(mode node.Mode, hasNodeadm bool) *mime.Strict {
	switch {
	case mode == node.Karpenter:
		return &mime.Strict{Name: "Karpenter", ReadsTypes: hasNodeadm, AnyEOF: true}
	case mode == node.EKS && !hasNodeadm:
		// EKS's reader has no public source, and eksctl's tests give it a boundary without quotes.
		return &mime.Strict{Name: "EKS", AnyEOF: true, MayTakeAnyType: true}
	case mode != node.Module && hasNodeadm:
		return &mime.Strict{Name: "nodeadm", ReadsTypes: true}
	}
	return nil
}

// For nodeadm, Karpenter keeps only a part's type (mime/mime.go). For AL2 the module joins the parts into one script.
func relay(mode node.Mode, hasNodeadm bool) cloudinit.Relay {
	switch mode {
	case node.Karpenter:
		return cloudinit.Relay{Name: "Karpenter", LabelsAsScript: true, WritesMIME: true, DropsHeaders: hasNodeadm, KeepsPosition: hasNodeadm}
	case node.EKS:
		return cloudinit.Relay{Name: "EKS", LabelsAsScript: !hasNodeadm}
	case node.Module:
		return cloudinit.Relay{Name: "the module", LabelsAsScript: !hasNodeadm, KeepsPosition: !hasNodeadm}
	}
	return cloudinit.Relay{}
}

// Read reads the existing data into the timeline, and its settings into the merge.
func (u *UserData) Read(text string, at *problem.Path) {
	u.Document.Read(text, at)
	linux.ReadTimeline(u.n)
	u.karpenterBreaksIt = u.n.Mode == node.Karpenter && len(u.Parts) > 0 && u.confusesKarpenter(text)
}

// confusesKarpenter follows Nodeadm.parseUserData in nodeadm.go.
func (u *UserData) confusesKarpenter(text string) bool {
	if !u.IsMIME {
		return u.NeedsEncoding || u.isTakenForNodeConfig(text)
	}
	start := strings.TrimSpace(strings.TrimPrefix(text, blob.BOM))
	isRecognised := strings.HasPrefix(start, "MIME-Version:") || strings.HasPrefix(start, "Content-Type:")
	nestsItsBoundary := slices.Contains(u.Boundaries[1:], karpenterBoundary)
	needsHeader := func(p *cloudinit.Part) bool { return p.Base64 && p.Type != NodeConfigType && !p.Nested() }
	losesEncoding := u.Relay.DropsHeaders && slices.ContainsFunc(u.Parts, needsHeader)
	return !isRecognised || nestsItsBoundary || losesEncoding
}

func (u *UserData) isTakenForNodeConfig(text string) bool {
	if u.Guest != NodeConfigType || u.Parts[0].Type == NodeConfigType {
		return false
	}
	doc, err := yaml.Options{Repeated: func(string, int) {}}.Parse(text, 1)
	isOnlyComments := err == nil && doc.IsNull()
	return doc.Kind == value.Map || isOnlyComments
}

// Reshapes says why the data is written again even with nothing to add. It is empty if Karpenter or EKS can take it as it is.
func (u *UserData) Reshapes() string {
	switch {
	case u.karpenterBreaksIt:
		return "Karpenter's merge would break it, unless it is plain MIME"
	case u.n.Mode == node.EKS && len(u.Parts) > 0 && !u.IsMIME:
		return "a managed group's launch template needs MIME"
	}
	return ""
}

// CheckCarried reports what the data loses on its way. unchanged says that there is nothing to add to it.
func (u *UserData) CheckCarried(unchanged bool) {
	u.Check(unchanged && u.Reshapes() == "")
	if u.n.Mode != node.Karpenter {
		return
	}
	for _, p := range u.Parts {
		switch where := p.At.Line(p.Line); {
		case karpenterMark.MatchString(p.Body) && !p.Nested():
			u.n.Problems.Add(problem.ExistingFormat, where, "A line here is --%s, which is Karpenter's own boundary and would cut the part short. Remove or indent it.", karpenterBoundary)
		case u.Relay.DropsHeaders && p.IsTemplate() && p.Base64 && !blob.IsASCII(p.Body):
			u.n.Problems.Add(problem.ExistingFormat, where, "Karpenter drops the header that encodes this part, and a template with characters outside ASCII cannot do without it. Keep to ASCII.")
		}
	}
}

// RuncmdComesLast gives the last step before runcmd, if the provider's scripts lose the names that put them after it.
func (u *UserData) RuncmdComesLast() (step int, is bool) {
	step, hasRuncmd := u.RuncmdStart()
	return step, hasRuncmd && u.Relay.DropsHeaders
}
