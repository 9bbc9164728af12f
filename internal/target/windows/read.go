package windows

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/powershell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Parameters of the bootstrap script.
const (
	clusterName   = "EKSClusterName"
	kubeletArgs   = "KubeletExtraArgs"
	kubeProxyArgs = "KubeProxyExtraArgs"
	excludedCIDRs = "ExcludedSnatCIDRs"
)

var (
	clusterParameters = [][2]string{{clusterName, "name"}, {"APIServerEndpoint", "endpoint"}, {"Base64ClusterCA", node.CA}, {"ServiceCIDR", "service_cidr"}}
	parameters        = []string{clusterName, "APIServerEndpoint", "Base64ClusterCA", "ServiceCIDR", kubeletArgs, kubeProxyArgs, excludedCIDRs, "DNSClusterIP", "Endpoint", "ContainerRuntime"}
	openTag           = regexp.MustCompile(`(?i)<powershell>\n?`)
	closeTag          = regexp.MustCompile(`(?i)</powershell>`)
	otherTags         = regexp.MustCompile(`(?is)<(persist|detach|runAsLocalSystem|powershellArguments|script)>.*?</(persist|detach|runAsLocalSystem|powershellArguments|script)>`)
	agentYAML         = regexp.MustCompile(`(?m)^(version|tasks):`)
)

// call is the existing data's bootstrap call.
type call struct {
	powershell.Command
	at    *problem.Path
	words map[string]powershell.Word
	// open is true if a splatted table may hold further parameters.
	open bool
}

// program leaves out a powershell.exe -File in front of a command.
func program(c powershell.Command) []powershell.Word {
	i := slices.IndexFunc(c.Words[:len(c.Words)-1], func(w powershell.Word) bool { return strings.EqualFold(w.Text(), "-File") })
	if name := strings.ToLower(c.Words[0].Text()); !strings.Contains(name, "powershell") && !strings.Contains(name, "pwsh") {
		i = -1
	}
	return c.Words[i+1:]
}

// isBootstrap knows the script by its name, or by its first parameter if the name is worked out at boot.
func isBootstrap(c powershell.Command) bool {
	words := program(c)
	if strings.HasSuffix(strings.ToLower(words[0].Text()), "start-eksbootstrap.ps1") {
		return true
	}
	isClusterName := func(w powershell.Word) bool { return w.Bare && strings.EqualFold(w.Text(), "-"+clusterName) }
	return shell.IsComputed(words[0].Text()) && slices.ContainsFunc(words, isClusterName)
}

// moduleCall stands for the start of the call in terraform-aws-eks's templates/windows_user_data.tpl.
const moduleCall = "Start-EKSBootstrap.ps1 "

// endsScript has the statements after which nothing of a script runs.
var endsScript = []string{"exit", "return", "throw"}

func (b *builder) ReadExisting(text string, at *problem.Path) {
	b.at = at
	if b.Mode == node.Module && powershell.StartsWithParameter(text) {
		b.fragment, text = text, moduleCall+text
	}
	if err := b.split(blob.Clean(text)); err != nil {
		b.Problems.AddSyntax(at, err)
		b.Set.AddUnreadable()
		return
	}
	if b.script != "" && !strings.HasSuffix(b.script, "\n") {
		b.script += "\n"
	}
	b.end = len(b.script)
	commands, err := powershell.Parse(b.script, 1+strings.Count(b.head, "\n"))
	if err != nil {
		b.Problems.AddSyntax(at, err)
		b.Set.AddUnreadable()
	}
	for _, c := range commands {
		switch where, first := at.Line(c.Line), c.Words[0].Text(); {
		case isBootstrap(c) && b.call != nil:
			b.Problems.Add(problem.ExistingBootstrap, where, "This is a second bootstrap call; the first is at %s. Keep one.", b.call.at)
		case isBootstrap(c):
			b.call = &call{Command: c, at: where, words: map[string]powershell.Word{}}
			b.bind()
			b.readCall()
		case slices.Contains(endsScript, strings.ToLower(first)) && !c.Nested && c.Words[0].Bare && b.exit == nil:
			b.end, b.exit = c.Start, where
		case fileModes[first] != "" && len(c.Words) == 3:
			content, _ := blob.FromBase64(c.Words[2].Text())
			b.Timeline.AddWrite(timeline.Write{File: hostos.File{Path: c.Words[1].Text(), Content: content, Mode: fileModes[first]}, In: at, Line: c.Line})
		case runsOwnScript(c):
			s := node.Script{Name: c.Words[1].Text(), Phase: timeline.Phase(c.Words[2].Text()), Content: c.Words[3].Text()}
			if first == runGuarded {
				s.Required = value.Boolean(c.Words[4].Text() == "true")
			}
			b.AddExistingScript(s, true, where)
			b.ownScripts = append(b.ownScripts, c)
		default:
			b.others = append(b.others, c)
		}
	}
}

// runsOwnScript is true for a command of an earlier rendering, and false for the one inside runGuardedFunction.
func runsOwnScript(c powershell.Command) bool {
	words := map[string]int{runScript: 4, runGuarded: 5}[c.Words[0].Text()]
	return len(c.Words) == words && !shell.IsComputed(c.Words[1].Text())
}

func (b *builder) Found() target.Found {
	found := target.Found{IsOwn: b.call != nil || b.head != ""}
	for _, c := range b.others {
		var program string
		if first := c.Words[0]; first.Bare && !strings.Contains(b.script[first.Start:first.End], "$") { // not a string, nor a variable's value
			program = first.Text()
		}
		found.Rest = append(found.Rest, timeline.RemarkOn(b.at.Line(c.Line), program))
	}
	for _, tag := range otherTags.FindAllStringSubmatch(b.head+b.tail, -1) {
		found.Rest = append(found.Rest, timeline.Remark{At: b.at, Text: "the tag <" + tag[1] + ">"})
	}
	return found
}

var powerShellFormat = &recognize.Format{
	Name: "PowerShell",
	Is:   func(text string) bool { return strings.Contains(strings.ToLower(text), "<powershell>") },
}

func (b *builder) split(text string) *problem.Syntax {
	opens, closes := openTag.FindAllStringIndex(text, 2), closeTag.FindAllStringIndex(text, 2)
	switch format := b.Formats.Find(text); {
	case opens == nil && closes == nil && format != nil:
		return &problem.Syntax{Line: 1, Message: "This is " + b.Formats.Describe(format) + ". Windows would ignore it"}
	case opens == nil && closes == nil && agentYAML.MatchString(text):
		return &problem.Syntax{Line: 1, Message: "This is EC2Launch's YAML, which EKS cannot add to. Give its script between <powershell> tags"}
	case opens == nil && closes == nil && otherTags.MatchString(text):
		b.head, b.tail = strings.TrimSpace(text)+"\n<powershell>\n", "</powershell>\n"
	case opens == nil && closes == nil:
		b.script = text
	case len(opens) != 1 || len(closes) != 1 || closes[0][0] < opens[0][1]:
		return &problem.Syntax{Line: 1, Message: "There must be one <powershell> tag and, after it, one </powershell>. EC2 would not run the script whole"}
	default:
		b.head, b.script, b.tail = text[:opens[0][1]], text[opens[0][1]:closes[0][0]], text[closes[0][0]:]
	}
	if outside := openTag.ReplaceAllString(b.head, "") + closeTag.ReplaceAllString(b.tail, ""); strings.TrimSpace(otherTags.ReplaceAllString(outside, "")) != "" {
		b.Problems.Add(problem.ExistingFormat, b.at, "There is text outside the <powershell> tags, which EC2 would not run.")
	}
	return nil
}

// bind matches words to parameters as PowerShell does: in any case, and by a prefix that only one has.
func (b *builder) bind() {
	c := b.call
	for words := program(c.Command)[1:]; len(words) > 0; words = words[1:] {
		w := words[0]
		given, isName := strings.CutPrefix(w.Text(), "-")
		matches := slices.DeleteFunc(slices.Clone(parameters), func(p string) bool { return !strings.HasPrefix(strings.ToLower(p), strings.ToLower(given)) })
		_, named := c.words[clusterName]
		switch {
		case b.script[w.Start] == '@' && shell.IsComputed(given):
			c.open = true
			b.Set.AddUnreadable()
			b.Problems.Add(problem.ExistingComputed, c.at, "The bootstrap call's parameters are worked out at boot, so conflicts and mistakes in them cannot be found.")
		case (!isName || !w.Bare) && !named:
			c.words[clusterName] = w
		case !isName || !w.Bare:
			b.Problems.Add(problem.ExistingBootstrap, c.at, "The bootstrap call has a word that belongs to no parameter. Look for missing quotes.")
		case strings.EqualFold(given, "Verbose") || strings.EqualFold(given, "Debug"):
			continue // PowerShell's common switches take no value
		case len(words) > 1 && strings.EqualFold(given, "ErrorAction"):
			words = words[1:]
		case len(matches) != 1:
			b.Problems.Add(problem.ExistingBootstrap, c.at, "The bootstrap script has no parameter -%s, and would not run.%s", problem.Clip(given), problem.Suggest(given, slices.Values(parameters)))
			words = words[min(1, len(words)-1):]
		case len(words) == 1 || c.words[matches[0]].Items != nil:
			b.Problems.Add(problem.ExistingBootstrap, c.at, "-%s must be given once, with a value, or the bootstrap script would not run.", matches[0])
			words = words[min(1, len(words)-1):]
		default:
			words = words[1:]
			c.words[matches[0]] = words[0]
		}
	}
}

func (b *builder) readCall() {
	for _, parameter := range parameters {
		w, given := b.call.words[parameter]
		c := value.Cursor{Value: value.Str(w.Text()), Path: b.call.at}
		if parameter == excludedCIDRs || parameter == "DNSClusterIP" {
			c.Value = value.Strings(w.Items...)
		}
		if shell.IsComputed(w.Text()) && parameter != kubeletArgs {
			c.Value = value.UnknownValue
			b.Problems.Add(problem.ExistingComputed, c.Path, "The value of -%s is worked out at boot, so it cannot be checked.", parameter)
		}
		if !given || parameter == kubeletArgs { // the kubelet's flags are read below
			continue
		}
		switch i := slices.IndexFunc(clusterParameters, func(p [2]string) bool { return p[0] == parameter }); {
		case i >= 0:
			b.AddCluster(clusterParameters[i][1], c, setting.Existing)
		case parameter == "DNSClusterIP":
			b.Kubelet.Read(kubelet.ClusterDNS, c, setting.Existing)
		case parameter == "ContainerRuntime":
			c.OneOf(problem.ExistingBootstrap, b.Problems, "containerd")
		case parameter == excludedCIDRs:
			b.Existing(c, problem.At(name, "excluded_snat_cidrs"), setting.Plain, name, parameter)
		default:
			b.Existing(c, problem.At(name), setting.Masked, name, parameter)
		}
	}
	b.Kubelet.ReadFlags(b.existingFlags(b.Problems), setting.Existing)
}

// On a Windows command line a backslash is text.
func (b *builder) existingFlags(problems *problem.List) []kubelet.Word {
	return kubelet.Words(strings.ReplaceAll(b.call.words[kubeletArgs].Text(), `\`, `\\`), b.call.at, problems)
}

// tagged reports whether the consumer needs the <powershell> tags. The others add their own.
func (b *builder) tagged() bool { return b.Mode == node.Self || b.Mode == node.EKS }
