package containerd

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// inputRelyingOn finds an input that works only with a key of a file, and so is lost on a containerd that passes over that file.
// It is nil if there is none.
func (s *Settings) inputRelyingOn(f *file) *problem.Path {
	onlyFileHas := func(key setting.Key) bool {
		return len(f.settings.Set.From(setting.Existing, key...)) > 0 && len(s.Set.Pending(key...)) == 0
	}
	if at := s.hostsFileOfInput(); at != nil && onlyFileHas(KeyOf(ConfigPath)) {
		return at
	}
	for _, e := range s.Set.From(setting.Input, Domain) {
		if slices.ContainsFunc(keysNeededBy(e), onlyFileHas) {
			return e.At
		}
	}
	return nil
}

// hostsFileOfInput is the first file or script block that writes a hosts.toml, or nil.
func (s *Settings) hostsFileOfInput() *problem.Path {
	if files := timeline.From(s.hostsFiles(), timeline.FileBlock, timeline.ScriptBlock); len(files) > 0 {
		return files[0].At
	}
	return nil
}

// keysNeededBy lists the keys that define the handler or the snapshotter which an entry names or belongs to.
func keysNeededBy(e *setting.Entry) (keys []setting.Key) {
	handlers, handler := cri("containerd", "runtimes"), ""
	switch {
	case slices.Equal(e.Key, KeyOf(DefaultHandler)):
		handler = e.Value.Text
	case len(e.Key) > len(handlers) && slices.Equal(e.Key[:len(handlers)], handlers):
		handler = e.Key[len(handlers)]
	}
	if handler != "" && handler != "runc" { // containerd's defaults define runc
		keys = append(keys, handlerKey(handler, "runtime_type"))
	}
	if e.Leaf() == "snapshotter" {
		keys = append(keys, setting.Key{Domain, "proxy_plugins", e.Value.Text})
	}
	return keys
}
