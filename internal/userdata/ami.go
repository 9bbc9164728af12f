package userdata

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// customAMI is EKS's type for a group whose launch template names the image.
const customAMI = "CUSTOM"

// ownerOf returns the target that has an AMI type, or nil.
func (c *catalog) ownerOf(amiType value.Value) *target.Target {
	for i := range c.targets {
		if _, found := c.targets[i].AMITypes.Find(amiType.Text); found {
			return &c.targets[i]
		}
	}
	return nil
}

// withTarget fills in the target from the AMI type. It makes unknown whatever it reports.
func (c *catalog) withTarget(config value.Value, faults *problem.List) value.Value {
	given, amiType := config.Get("target"), config.Get(target.AMITypeInput)
	owner := c.ownerOf(amiType)
	if given.IsNull() {
		if owner != nil {
			return config.Replace(value.Str(owner.Block.Name), "target")
		}
		if amiType.IsNull() {
			faults.Add(problem.ValueMissing, problem.At("target"), "target must be set, unless ami_type is. If it should come from another node's join, note that only a node with the role init has that output.")
		}
		return config.Replace(value.UnknownValue, "target")
	}
	stated := c.find(given.Text)
	if owner == nil || stated == nil || owner == stated {
		return config
	}
	faults.Add(problem.Conflict, problem.At(target.AMITypeInput), "%q is an image of the target %q, and target is %q. Set target = %[2]q next to ami_type, or remove target: ami_type alone is enough.", amiType.Text, owner.Block.Name, given.Text)
	return config.Replace(value.UnknownValue, "target").Replace(value.UnknownValue, target.AMITypeInput)
}

// targetSelector tries only the target of the AMI type, if that is known. Any other is a conflict.
func (c *catalog) targetSelector(names []string) pipeline.Selector {
	s := pipeline.OneOf([]string{"target"}, names...)
	s.Choices = func(config value.Value) []value.Value {
		if owner := c.ownerOf(config.Get(target.AMITypeInput)); owner != nil {
			return []value.Value{value.Str(owner.Block.Name)}
		}
		return value.Strings(names...).Items
	}
	return s
}

func (c *catalog) amiSelector() pipeline.Selector {
	return pipeline.Selector{
		Path:      []string{target.AMITypeInput},
		IsValid:   c.isAMIType,
		IsVersion: true,
		Choices: func(config value.Value) []value.Value {
			return value.Strings(c.find(config.Get("target").Text).AMITypes.Distinct()...).Items
		},
	}.OrNull()
}

func (c *catalog) isAMIType(given value.Cursor, problems *problem.List) bool {
	if c.ownerOf(given.Value) != nil {
		return true
	}
	if strings.EqualFold(given.Text, customAMI) {
		problems.Add(problem.ValueUnusable, given.At(), "%s does not say what the image is. Give the type that your AMI was built from, such as AL2023_x86_64_STANDARD, or set target in its place. "+
			"EKS adds no bootstrap to a custom AMI, so bootstrapped_by is then \"self\" or \"module\".", given.Show())
		return false
	}
	problems.Add(problem.ValueUnusable, given.At(), "%s is not one of EKS's AMI types.%s", given.Show(), c.amiAdvice(given.Text))
	return false
}

// amiAdvice names the type that was probably meant, or else those that there are.
func (c *catalog) amiAdvice(given string) string {
	var all []string
	for _, t := range c.targets {
		var own []string
		for _, build := range t.AMITypes {
			own = append(own, build.Name)
		}
		if len(own) > 0 && strings.EqualFold(given, t.Block.Name) {
			return " Give it as target, or use " + problem.OneOf(own...) + "."
		}
		all = append(all, own...)
	}
	if meant := problem.Suggest(given, slices.Values(all)); meant != "" {
		return meant
	}
	return " Use " + problem.OneOf(all...) + ". For a type that is newer than these, set target in its place."
}

// amiTypeDoc lists the types for the schema.
func (c *catalog) amiTypeDoc() string {
	var names []string
	for _, t := range c.targets {
		for _, build := range t.AMITypes {
			names = append(names, "`"+build.Name+"`")
		}
	}
	return "EKS's name for the image. It gives `target`, and tells the checks [whether the image has NVIDIA's software](../guides/runtime.md#gpu-images). One of " + strings.Join(names, ", ") + "."
}
