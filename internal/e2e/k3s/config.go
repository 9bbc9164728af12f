package main

import (
	"fmt"
	"log"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"gopkg.in/yaml.v2"
)

// flagsOf has those flags of pkg/cli/cmds that the tests use.
func flagsOf(command string) (flags []cli.Flag) {
	variable := func(suffix string) []string { return []string{strings.ToUpper(program) + "_" + suffix} }
	flags = []cli.Flag{
		&cli.StringFlag{Name: "server", Aliases: []string{"s"}, EnvVars: variable("URL")},
		&cli.StringFlag{Name: "token", Aliases: []string{"t"}, EnvVars: variable("TOKEN")},
		&cli.StringFlag{Name: "node-name", EnvVars: variable("NODE_NAME")},
		&cli.StringFlag{Name: "data-dir", Value: "/var/lib/rancher/" + program},
		&cli.StringFlag{Name: "private-registry", Value: "/etc/rancher/" + program + "/registries.yaml"},
		&cli.StringFlag{Name: "snapshotter", Value: "overlayfs"},
		&cli.StringFlag{Name: "pause-image", Value: "registry.k8s.io/pause:3.10.1"},
	}
	texts, switches := "default-runtime", "debug disable-default-registry-endpoint protect-kernel-defaults"
	lists := "kube-proxy-arg kubelet-arg node-external-ip node-ip node-label node-taint"
	if isRKE2() {
		texts += " profile"
	}
	if command == "server" {
		texts += " cluster-domain write-kubeconfig-mode"
		lists += " cluster-cidr disable kube-apiserver-arg service-cidr tls-san"
		if isRKE2() {
			lists += " cni"
		} else {
			flags = append(flags, &cli.BoolFlag{Name: "cluster-init"}, &cli.BoolFlag{Name: "secrets-encryption"}, &cli.IntFlag{Name: "https-listen-port"})
		}
	}
	for name := range strings.FieldsSeq(texts) {
		flags = append(flags, &cli.StringFlag{Name: name})
	}
	for name := range strings.FieldsSeq(switches) {
		flags = append(flags, &cli.BoolFlag{Name: name})
	}
	for name := range strings.FieldsSeq(lists) {
		flags = append(flags, &cli.StringSliceFlag{Name: name})
	}
	return flags
}

// withConfig puts the keys of config.yaml and its drop-ins in front of the arguments (pkg/configfilearg/parser.go).
func withConfig(args []string) []string {
	main := "/etc/rancher/" + program + "/config.yaml"
	files := []string{main}
	for _, name := range namesIn(main + ".d") {
		if ending := strings.ToLower(filepath.Ext(name)); ending == ".yaml" || ending == ".yml" {
			files = append(files, main+".d/"+name)
		}
	}
	var order, flags []string
	values := map[string][]string{}
	for _, file := range files {
		var doc yaml.MapSlice
		content, _ := read(file)
		check(yaml.Unmarshal([]byte(content), &doc))
		for _, pair := range doc {
			key, adds := strings.CutSuffix(fmt.Sprint(pair.Key), "+")
			if !slices.Contains(order, key) {
				order = append(order, key)
			}
			if !adds {
				values[key] = nil
			}
			values[key] = append(values[key], textsOf(pair)...)
		}
	}
	dropsUnknown := args[1] == "server" || isRKE2()
	for _, key := range order {
		if dropsUnknown && !slices.ContainsFunc(flagsOf(args[1]), func(f cli.Flag) bool { return slices.Contains(f.Names(), key) }) {
			log.Printf("Unknown flag --%s found in config.yaml, skipping", key)
			continue
		}
		for _, text := range values[key] {
			flags = append(flags, "--"+key+"="+text)
		}
	}
	return slices.Concat(args[:2], flags, args[2:])
}

func textsOf(pair yaml.MapItem) (texts []string) {
	items, isList := pair.Value.([]any)
	if !isList {
		items = []any{pair.Value}
	}
	for _, item := range items {
		if item == nil {
			item = ""
		}
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// checkProfile follows rancher/rke2, pkg/cli/cmds/profile_linux.go.
func checkProfile(c *cli.Context) {
	if c.String("profile") == "cis" {
		check(c.Set("protect-kernel-defaults", "true"))
		for name, want := range map[string]string{"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1"} {
			if has, _ := read("/proc/sys/" + name); strings.TrimSpace(has) != want {
				log.Fatalf("invalid kernel parameter value %s=%s", name, has)
			}
		}
	}
	if c.String("profile") != "" && c.Command.Name == "server" && root == "" {
		_, err := user.Lookup("etcd")
		check(err)
		_, err = user.LookupGroup("etcd")
		check(err)
	}
}

func nodeName(c *cli.Context) string {
	name := c.String("node-name")
	if name == "" {
		name, _ = os.Hostname()
	}
	return strings.ToLower(name)
}
