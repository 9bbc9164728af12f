package containerd

import (
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"slices"
	"strings"

	specs "github.com/opencontainers/runtime-spec/specs-go"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// CheckSpec reports a part of an OCI spec that containerd would refuse or ignore. It is decoded as containerd decodes it.
func CheckSpec(spec value.Value, at *problem.Path, problems *problem.List) {
	dec := json.NewDecoder(strings.NewReader(spec.JSON()))
	dec.DisallowUnknownFields()
	err := dec.Decode(&specs.Spec{})
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		problems.Add(problem.ValueType, at, "In an OCI spec %s must be %s, and the CRI plugin would fail to load with this %s.", wrong.Field, describe(wrong.Type), strings.Fields(wrong.Value)[0])
	} else if err != nil && !spec.HasUnknown() {
		problems.Add(problem.KeyUnknown, at, "An OCI spec has no key %s here, and containerd would ignore it.", problem.Clip(strings.TrimPrefix(err.Error(), "json: unknown field ")))
	}
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a map"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "a boolean"
	default:
		return "a whole number that fits " + t.Kind().String()
	}
}

// neededMounts are those without which runc starts no container, or no terminal (opencontainers/runc, libcontainer/SPEC.md).
var neededMounts = []string{"/proc", "/dev", "/dev/pts", "/sys"}

// LacksMounts lists what a whole list of mounts must have, and does not.
func LacksMounts(mounts value.Value) []string {
	return slices.DeleteFunc(slices.Clone(neededMounts), func(dir string) bool {
		return slices.ContainsFunc(mounts.Items, func(m value.Value) bool { return path.Clean(m.Get("destination").Text) == dir })
	})
}

// CheckSpecFile judges a file that is a whole OCI spec.
func (s *Settings) CheckSpecFile(c timeline.Change) {
	if !c.Replaces || c.Command != nil {
		return
	}
	spec, err := yaml.Parse(c.Content, 1)
	if !json.Valid([]byte(c.Content)) {
		s.Problems.Add(problem.ValueInvalid, c.At, "%s is not JSON without a byte order mark, so the CRI plugin would fail to load.", c.Path)
		return
	}
	if err != nil { // JSON has escapes that YAML lacks
		return
	}
	CheckSpec(spec, c.At, s.Problems)
	if lacks := LacksMounts(spec.Get("mounts")); len(lacks) > 0 {
		s.Problems.Add(problem.NodeBroken, c.At, "Containers start from %s alone, and it does not mount %s. Start from what ctr oci spec prints.", c.Path, strings.Join(lacks, ", "))
	}
}
