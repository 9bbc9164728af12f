package node

import (
	"fmt"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// A script that may fail is kept in a file of its own, and this takes its place.
const optionalGuard = `#!/bin/bash
%[1]s || echo 'nodeconfig: the script %[2]s failed. It is not required, so the boot goes on.' >&2
`

// Guard returns the script that runs s and succeeds whatever becomes of it, and the file that it runs.
func (s Script) Guard() (guard Script, body hostos.File) {
	body = hostos.File{Path: hostos.Home + "/scripts/" + s.Name, Content: s.Content, Mode: hostos.Executable}
	s.Content = fmt.Sprintf(optionalGuard, body.Path, s.Name)
	return s, body
}

// unguarded is the script that an earlier rendering's guard runs, or s if that is no guard. The body's path marks one.
func (n *Node) unguarded(s Script) Script {
	_, body := s.Guard()
	parsed, _ := shell.Parse(s.Content, 1)
	if len(parsed.Calls) == 0 || parsed.Calls[0].Words[0].Text != body.Path {
		return s
	}
	if w := n.Timeline.ContentAfter(body.Path, func(int) bool { return true }); w != nil {
		s.Content = w.Content
		s.Required = value.Boolean(false)
	}
	return s
}
