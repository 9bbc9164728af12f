package cloudinit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"

	"golang.org/x/text/unicode/norm"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// MergeType makes a cloud-config add to the lists of earlier parts, which it would otherwise replace
// (cloudinit/handlers/cloud_config.py).
const MergeType = "list(append)+dict(no_replace,recurse_list)+str()"

// Scripts run in the order of their names, so these run after the existing data's.
const (
	ownPrefix = "zz-nodeconfig-"
	// ownStep starts the name of a script that the provider wrote itself.
	ownStep = "000-"
)

// IsOwn reports whether the provider wrote a document, or one of its scripts. A relay keeps only the latter's names.
func IsOwn(text string) bool {
	doc, _ := mime.Parse(text)
	hasOwnBoundary := slices.ContainsFunc(doc.Boundaries, func(b string) bool { return strings.HasSuffix(b, mime.Boundary) })
	return hasOwnBoundary || slices.ContainsFunc(doc.Parts, func(p mime.Part) bool { return strings.HasPrefix(p.Filename, ownPrefix) })
}

// Some relays, and the cloudinit provider, copy a part's text without its Content-Transfer-Encoding,
// so a script that is not plain ASCII carries its own decoder.
const (
	launched     = hostos.Home + "-script."
	launcherHead = "#!/bin/bash\nset -e\nscript=$(mktemp " + launched + "XXXXXX)\ntrap 'rm -f \"$script\"' EXIT\nbase64 -d >\"$script\" <<'EOF'\n"
	launcherTail = "EOF\nchmod 700 \"$script\"\n\"$script\"\n"
)

func wrap(script string) string { return launcherHead + blob.Base64Lines(script) + launcherTail }

// cloud-init takes the marker off before it runs the rest (cloudinit/handlers/boot_hook.py).
func wrapBoothook(body string) string {
	return wrap(strings.TrimLeft(strings.TrimPrefix(body, "#cloud-boothook"), " \t\r\n"))
}

// unwrap is the script that a launcher carries, or else body. The name of its temporary file marks a launcher.
func unwrap(body string) string {
	if !strings.Contains(body, launched) {
		return body
	}
	launcher, _ := shell.Parse(body, 1)
	for _, c := range launcher.Calls {
		if script, ok := blob.FromBase64(c.Input); ok && c.Program() == "base64" && script != "" {
			return script
		}
	}
	return body
}

// Portable returns a part that Terraform can hold as a string, which is UTF-8 in Unicode's composed form.
// A script that is not, it gives its own decoder.
func Portable(p mime.Part) mime.Part {
	if !fitsTerraform(p.Body) && p.Type == boothook {
		p.Body = wrapBoothook(p.Body)
	}
	return p
}

func fitsTerraform(text string) bool { return utf8.ValidString(text) && norm.NFC.IsNormalString(text) }

// AsGiven is Portable, but keeps the spelling that the existing data had where it can. Its Type may have parameters.
func AsGiven(p mime.Part) mime.Part {
	given := p.Verbatim
	if given == nil || !fitsTerraform(given.ContentType+given.Body) {
		return Portable(p)
	}
	return mime.Part{Type: given.ContentType, Filename: given.Filename, MergeType: p.MergeType, Body: given.Body}
}

// FilesPart writes files with cloud-init, before any script runs. The commands in earlier come before that, and run in each boot.
func FilesPart(files []hostos.File, earlier ...string) mime.Part {
	list := value.ListOf()
	for _, f := range files {
		item := map[string]string{"path": f.Path, "permissions": f.Mode, "content": f.Content}
		if !blob.IsPlain(f.Content) {
			item["content"], item["encoding"] = blob.Base64(f.Content), "b64"
		}
		if f.IsStock { // EC2 has room for only 16 KB
			item["content"], item["encoding"] = blob.Base64(blob.GzipStock(f.Content)), "gz+b64"
		}
		list.Items = append(list.Items, value.StringMap(item))
	}
	// merge_how repeats the header for consumers that drop headers.
	config := value.Fields{"merge_how": value.Str(MergeType), "write_files": list}
	if len(earlier) > 0 {
		config["bootcmd"] = value.Strings(earlier...)
	}
	body := yaml.Write(value.MapOf(config))
	return mime.Part{Type: CloudConfig, MergeType: MergeType, Body: "#cloud-config\n" + body}
}
