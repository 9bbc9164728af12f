package cloudinit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// template is a jinja template as far as it is known before the boot. It has the lines of the original.
type template struct {
	// text has shell.Computed for each expression, and nothing for a block, which may be there any number of times.
	text strings.Builder
	// blocks is what those blocks hold.
	blocks strings.Builder
	depth  int
}

var (
	tagStart = regexp.MustCompile(`\{[{%#]`)
	tagEnds  = map[string]string{"{{": "}}", "{%": "%}", "{#": "#}"}
	endRaw   = regexp.MustCompile(`\{%[-+]?\s*endraw\s*[-+]?%\}`)
	// blockTags each have an end tag (jinja2/parser.py).
	blockTags = strings.Fields("if for macro call filter block with autoescape")
)

// readTemplate fails on a tag that is not closed, and gives the start of that tag.
func readTemplate(text string) (t *template, open string) {
	t = &template{}
	for {
		at := tagStart.FindStringIndex(text)
		if at == nil {
			t.add(text)
			return t, ""
		}
		t.add(text[:at[0]])
		start := text[at[0]:at[1]]
		inside, rest, closed := strings.Cut(text[at[1]:], tagEnds[start])
		if !closed {
			return t, start
		}
		text = rest
		word := ""
		if words := strings.Fields(strings.Trim(inside, "-+")); start == "{%" && len(words) > 0 {
			word = words[0]
		}
		switch {
		case start == "{{":
			t.add(shell.Computed)
		case word == "raw":
			end := append(endRaw.FindStringIndex(text), len(text), len(text))
			t.add(text[:end[0]])
			text = text[end[1]:]
		case slices.Contains(blockTags, word), word == "set" && !strings.Contains(inside, "="):
			t.enter(text)
		case strings.HasPrefix(word, "end"):
			t.depth = max(t.depth-1, 0)
			if t.depth == 0 && strings.HasPrefix(text, "\n") && t.continues() {
				t.text.WriteByte('\\')
			}
		}
		t.skip(inside)
	}
}

// enter starts a block. One that shares a line or a command with other text is a word of it.
func (t *template) enter(rest string) {
	text := t.text.String()
	hasOwnLine := strings.HasSuffix("\n"+strings.TrimRight(text[max(len(text)-200, 0):], " \t"), "\n") && strings.HasPrefix(rest, "\n")
	if t.depth == 0 && !hasOwnLine {
		t.text.WriteString(shell.Computed)
	} else if t.depth == 0 && t.continues() {
		t.text.WriteString(shell.Computed + " \\\n")
	}
	t.depth++
}

// continues reports whether the text ends inside a command that goes on over several lines.
func (t *template) continues() bool {
	text := t.text.String()
	return strings.HasSuffix(strings.TrimRight(text[max(len(text)-200, 0):], " \t"), "\\\n")
}

func (t *template) add(text string) {
	if t.depth == 0 {
		t.text.WriteString(text)
		return
	}
	t.blocks.WriteString(text)
	t.skip(text)
}

func (t *template) skip(text string) {
	if !t.continues() {
		t.text.WriteString(strings.Repeat("\n", strings.Count(text, "\n")))
	}
}

// fill gives a template the type and the text that cloud-init will handle (cloudinit/handlers/jinja_template.py).
func (d *Document) fill(p *Part) {
	where := p.At.Line(p.Line)
	_, body, _ := strings.Cut(blob.Clean(strings.TrimLeft(p.Body, " \t\r\n")), "\n")
	t, open := readTemplate(body)
	p.text, p.textLine, p.kind = t.text.String(), p.Line+1, Sniff(t.text.String())
	switch {
	case open != "":
		d.n.Problems.Add(problem.ExistingFormat, where, "In this jinja template %s is never closed, so cloud-init would run none of it. Put shell such as ${#list[@]} between {%% raw %%} and {%% endraw %%}.", open)
		d.n.Set.AddUnreadable()
	case !slices.Contains([]string{CloudConfig, ShellScript, boothook}, p.kind):
		d.cannotRead(p.Body, where, "The type of this jinja template is worked out at boot")
	case strings.TrimSpace(t.blocks.String()) != "":
		d.n.Timeline.HasOptionalLines = true
		d.cannotRead(t.blocks.String(), where, "The output of the blocks in this jinja template is worked out at boot")
	}
}
