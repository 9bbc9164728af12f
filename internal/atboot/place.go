package atboot

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Commands is at_boot, once it has been read.
type Commands struct {
	config   value.Cursor
	problems *problem.List
	entries  []setting.Entry
	// isOpen is true if more commands may come at apply.
	isOpen bool
}

// Place returns the configuration with a placeholder in each input that at_boot names.
func (catalog Catalog) Place(config value.Cursor, problems *problem.List) (value.Cursor, *Commands) {
	c := &Commands{config: config, problems: problems}
	commands := config.Attr(node.AtBoot)
	if commands.IsUnknown() {
		c.placeAny(catalog.own(config.Get("target").Text))
	}
	seen := map[path]*problem.Path{}
	for key, command := range commands.Pairs() {
		in, ok := catalog.parse(key, config.Value)
		host := in
		host.registry = containerd.AuthHost(in.registry)
		switch {
		case command.IsUnknown() || in.isUnknown:
			c.isOpen = true
			if ok {
				c.place(in, value.UnknownValue, command.Path)
			}
		case !ok:
			problems.Add(problem.Unsupported, command.Path, "This is not an input that can come at boot. Those are %s.%s", strings.ReplaceAll(catalog.choices(), "`", ""), catalog.suggest(key, config.Value))
		case seen[host] != nil:
			problems.Add(problem.Conflict, command.Path, "%s names the same input. Remove one of them.", seen[host])
		default:
			seen[host] = command.Path
			c.checkCommand(command)
			c.place(in, value.Placeholder(in.String()), command.Path)
			c.entries = append(c.entries, node.CommandEntry(in.file(command.Text), command.Path, setting.Input))
		}
	}
	return c.config, c
}

// AddTo adds the commands to a node's merge.
func (c *Commands) AddTo(set *setting.Set) {
	for _, e := range c.entries {
		set.Add(e)
	}
	if c.isOpen {
		set.AddUnknown(node.AtBoot)
	}
	if c.config.Get(node.AtBoot).IsUnknown() {
		set.AddUnknown(kubelet.Labels)
	}
}

func (c *Commands) checkCommand(command value.Cursor) {
	text := blob.Clean(command.Text)
	switch _, err := shell.Parse(text, 1); {
	case strings.TrimSpace(text) == "":
		c.problems.Add(problem.ValueUnusable, command.Path, "The command is empty. Give one that prints the value.")
	case err != nil && err.TooLarge:
		c.problems.AddSyntax(command.Path, err)
	case err != nil:
		c.problems.Add(problem.ValueInvalid, command.Path.Line(err.Line), "%s, so the node would not join.", err.Message)
	}
}

// placeAny allows for whatever an unknown at_boot may name. own are the inputs of the target's block.
func (c *Commands) placeAny(own []path) {
	c.isOpen = true
	for _, in := range own {
		c.place(in, value.UnknownValue, nil)
	}
	if blocks := c.config.Get(runtime, logins); !blocks.IsUnknown() {
		items := append(slices.Clone(blocks.Items), value.MapOf(value.Fields{"registry": value.UnknownValue}))
		for i := range items {
			items[i] = mayGet(items[i], containerd.LoginInputs...)
		}
		c.config.Value = c.config.Replace(value.ListOf(items...), runtime, logins)
	}
}

func (c *Commands) place(in path, v value.Value, from *problem.Path) {
	if in.block == runtime {
		c.placeLogin(in, v, from)
		return
	}
	block := c.config.Attr(in.block)
	if block.IsUnknown() {
		return
	}
	at := block.Path.Attr(in.name)
	if in.block == labels {
		at = block.Path.Key(in.name)
	}
	c.config.Value = c.config.Replace(c.over(block.Get(in.name), v, at, from), in.block, in.name)
}

// placeLogin adds a block if no other is for the registry, since both of its values may come at boot.
func (c *Commands) placeLogin(in path, v value.Value, from *problem.Path) {
	blocks := c.config.Attr(runtime, logins)
	if blocks.IsUnknown() {
		return
	}
	items, found := slices.Clone(blocks.Items), false
	for i, block := range items {
		switch registry := block.Get("registry"); {
		case registry.IsUnknown():
			items[i], found = mayGet(block, in.name), true
		case containerd.AuthHost(registry.Text) == containerd.AuthHost(in.registry):
			items[i], found = block.Replace(c.over(block.Get(in.name), v, blocks.Path.Index(i).Attr(in.name), from), in.name), true
		}
	}
	if !found {
		added := value.Fields{"registry": value.Str(in.registry), in.name: v}
		if v.IsUnknown() {
			added = value.Fields{"registry": v, "username": v, "password": v}
		}
		for _, name := range append([]string{"registry"}, containerd.LoginInputs...) {
			c.problems.Move(blocks.Path.Index(len(items)).Attr(name), from)
		}
		items = append(items, value.MapOf(added))
	}
	c.config.Value = c.config.Replace(value.ListOf(items...), runtime, logins)
}

// mayGet makes those inputs of a block unknown that it leaves unset, since a command may yet give them.
func mayGet(block value.Value, names ...string) value.Value {
	for _, name := range names {
		block = block.Replace(block.Get(name).Or(value.UnknownValue), name)
	}
	return block
}

// over is what an input holds, once at_boot has given it v.
func (c *Commands) over(given, v value.Value, at, from *problem.Path) value.Value {
	switch {
	case v.IsUnknown():
		return given.Or(v)
	case given.IsKnown():
		c.problems.Add(problem.Conflict, from, "%s is set too. Give the value or the command, not both.", at)
	}
	c.problems.Move(at, from)
	return v
}
