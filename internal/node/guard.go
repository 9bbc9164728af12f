package node

import (
	"fmt"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// A script that says whether it is required is kept in a file of its own, and a guard takes its place.
const (
	requiredGuard = `#!/bin/bash
%[1]s || { echo 'nodeconfig: the required script %[2]s failed, so this node does not join.' >&2 && exit 1; }
mkdir -p ` + passedDir + ` && touch ` + passedDir + `/%[2]s
`
	optionalGuard = `#!/bin/bash
%[1]s || echo 'nodeconfig: the script %[2]s failed. It is not required, so the boot goes on.' >&2
`
	passedDir = hostos.Home + "/passed"
)

// Guard returns the script that runs s, and the file that it runs. s.Required must be known.
func (s Script) Guard() (guard Script, body hostos.File) {
	body, format := hostos.File{Path: hostos.Home + "/scripts/" + s.Name, Content: s.Content, Mode: hostos.Executable}, optionalGuard
	if s.Required.IsTrue() {
		format = requiredGuard
	}
	s.Content = fmt.Sprintf(format, body.Path, s.Name)
	return s, body
}

// PassedMark is the file that a required script's guard leaves when it has succeeded.
func (s Script) PassedMark() string { return passedDir + "/" + s.Name }

// unguarded is the script that an earlier rendering's guard runs, or s if that is no guard.
func (n *Node) unguarded(s Script) Script {
	for _, required := range []bool{true, false} {
		inner := s
		inner.Required = value.Boolean(required)
		guard, body := inner.Guard()
		if guard.Content != s.Content {
			continue
		}
		if w := n.Timeline.ContentAfter(body.Path, func(int) bool { return true }); w != nil {
			inner.Content = w.Content
			return inner
		}
	}
	return s
}
