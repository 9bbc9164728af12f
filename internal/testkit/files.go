package testkit

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Root is the top of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, missing := os.Stat(filepath.Join(dir, "go.mod")); missing == nil {
			return dir
		}
	}
	t.Fatalf("there is no go.mod above the test: %v", err)
	return ""
}

// updating reports whether golden files and digests that are missing may be written.
func updating() bool { return os.Getenv("NODECONFIG_UPDATE") != "" }

func writeTestdata(t testing.TB, path, text string) {
	t.Helper()
	if err := os.Chmod(WriteFile(t, path, text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// WriteFile writes a file that anyone may read and run, with its folders.
func WriteFile(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// ReadFile fails the test if the file is missing.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Golden compares text with a file under testdata. NODECONFIG_UPDATE=1 writes the file if it is new.
// Released bytes may not change, so an existing file is never rewritten: remove it by hand, and say why.
func Golden(t testing.TB, name, text string) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name)
	if _, err := os.Stat(path); err != nil && updating() {
		writeTestdata(t, path, text)
	}
	if want := ReadFile(t, path); want != text {
		t.Errorf("%s changed, which would replace users' nodes. It is now:\n%s", path, text)
	}
}

// Output returns what a command prints on its standard output, and fails the test if the command does.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, stderr.String())
	}
	return string(out)
}

// Eventually fails the test unless done returns true within three minutes.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// JSON parses a program's output. It may be larger, and have more kinds of character, than YAML's reader takes.
func JSON(t testing.TB, text string) value.Value {
	t.Helper()
	var tree any
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	if err := dec.Decode(&tree); err != nil {
		t.Fatalf("%v in:\n%.4000s", err, text)
	}
	return fromJSON(tree)
}

func fromJSON(tree any) value.Value {
	switch v := tree.(type) {
	case string:
		return value.Str(v)
	case bool:
		return value.Boolean(v)
	case json.Number:
		return value.Value{Kind: value.Number, Text: v.String()}
	case []any:
		list := value.ListOf()
		for _, item := range v {
			list.Items = append(list.Items, fromJSON(item))
		}
		return list
	case map[string]any:
		object := value.MapOf(nil)
		for key, item := range v {
			object.Fields[key] = fromJSON(item)
		}
		return object
	}
	return value.Value{}
}

// WrittenContent is what cloud-init writes for an entry of write_files.
func WrittenContent(t testing.TB, entry value.Value) string {
	t.Helper()
	content, encoding := entry.Get("content").Text, entry.Get("encoding").Text
	if encoding != "" {
		content, _ = blob.FromBase64(content)
	}
	if !strings.HasPrefix(encoding, "gz") {
		return content
	}
	content, fault := blob.Gunzip(content, blob.MaxSize)
	if fault != nil {
		t.Fatal(fault)
	}
	return content
}
