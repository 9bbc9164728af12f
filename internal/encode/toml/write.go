package toml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Writer writes ASCII with sorted keys and one key to a line. Stock encoders cannot keep quoted keys
// out of headers, or escaped quotes out of values, and EKS refuses both.
type Writer struct {
	// BareHeaders writes a table inline when its name needs quotes.
	BareHeaders bool
	// InlineArrays writes an array of tables on one line.
	InlineArrays bool
	b            strings.Builder
}

// Write encodes a whole document.
func Write(v value.Value) string {
	var w Writer
	w.Body(v)
	return w.String()
}

func (w *Writer) String() string { return w.b.String() }

// Table writes the table at path with its header.
func (w *Writer) Table(v value.Value, path ...string) {
	w.header("[", path, "]")
	w.Body(v, path...)
}

// Body writes the table at path for a place where its header is already open.
func (w *Writer) Body(v value.Value, path ...string) {
	keys := v.Keys()
	for _, k := range keys {
		if w.isInline(k, v.Fields[k]) {
			w.b.WriteString(key(k) + " = " + Inline(v.Fields[k]) + "\n")
		}
	}
	for _, k := range keys {
		child, childPath := v.Fields[k], append(slices.Clip(path), k)
		if w.isInline(k, child) {
			continue
		}
		switch {
		case child.Kind == value.List:
			for _, item := range child.Items {
				w.header("[[", childPath, "]]")
				w.Body(item, childPath...)
			}
		case w.needsHeader(child):
			w.Table(child, childPath...)
		default:
			w.Body(child, childPath...)
		}
	}
}

func (w *Writer) needsHeader(table value.Value) bool {
	for k, v := range table.Fields {
		if w.isInline(k, v) {
			return true
		}
	}
	return table.IsEmpty()
}

func (w *Writer) isInline(name string, v value.Value) bool {
	tables := !w.InlineArrays && len(v.Items) > 0 && !slices.ContainsFunc(v.Items, func(item value.Value) bool { return item.Kind != value.Map })
	isPlainValue := v.Kind != value.Map && !tables
	cannotBeHeader := w.BareHeaders && !isBare(name)
	return isPlainValue || cannotBeHeader
}

func (w *Writer) header(open string, path []string, end string) {
	if w.b.Len() > 0 {
		w.b.WriteByte('\n')
	}
	w.b.WriteString(open + Dotted(path) + end + "\n")
}

// Dotted writes a key path.
func Dotted(path []string) string {
	keys := make([]string, len(path))
	for i, k := range path {
		keys[i] = key(k)
	}
	return strings.Join(keys, ".")
}

// Inline writes a value on one line.
func Inline(v value.Value) string {
	var items []string
	switch v.Kind {
	case value.String:
		if strings.Contains(v.Text, `"`) && blob.IsPlain(v.Text) && !strings.ContainsAny(v.Text, "'\n") {
			return "'" + v.Text + "'"
		}
		return quote(v.Text)
	case value.List:
		for _, item := range v.Items {
			items = append(items, Inline(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case value.Map:
		for _, k := range v.Keys() {
			items = append(items, key(k)+" = "+Inline(v.Fields[k]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	default:
		return v.Text
	}
}

func isBare(k string) bool {
	return k != "" && !strings.ContainsFunc(k, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}

func key(k string) string {
	if isBare(k) {
		return k
	}
	return quote(k)
}

func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\\':
			b.WriteString(`\\`)
		case r > 0xffff:
			fmt.Fprintf(&b, `\U%08X`, r)
		case r < ' ' || r > '~' || r == '"':
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
