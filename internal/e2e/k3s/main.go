// Command k3s stands in for k3s, or for RKE2 if it is called by that name. Neither can be built from the Go proxy.
//
// It reads its config with the libraries that they use, and shares no code with the provider. It follows what their sources
// say, and so shows no more than that the provider agrees with that reading. Paths in its comments are in k3s-io/k3s.
//
// It takes these variables:
//
//	STANDIN_VERSION       its release, such as v1.34.7+k3s1; the default is in /etc/standin-version
//	STANDIN_ROOT          a folder to take for /; it then prints what it would start, as JSON, and starts nothing
//	STANDIN_SUPERVISOR    where a first server gets its node's credentials
//	STANDIN_KUBELET_ARGS  what the kubelet needs on this host
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
)

var (
	program = filepath.Base(os.Args[0])
	root    = os.Getenv("STANDIN_ROOT")
	version = func() string {
		saved, _ := os.ReadFile("/etc/standin-version") // the variable may give it
		return cmp.Or(os.Getenv("STANDIN_VERSION"), strings.TrimSpace(string(saved)))
	}()
)

func isRKE2() bool { return program == "rke2" }

func numbers() (minor, patch int) {
	_, err := fmt.Sscanf(version, "v1.%d.%d", &minor, &patch)
	check(err)
	return minor, patch
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	log.SetFlags(0)
	switch os.Args[1] {
	case "--version":
		fmt.Printf("%s version %s (0000000)\n", program, version)
	case "kubectl":
		check(syscall.Exec("/opt/standin/kubectl", os.Args[1:], os.Environ()))
	default:
		app := &cli.App{DisableSliceFlagSeparator: true, Commands: []*cli.Command{
			{Name: "server", Flags: flagsOf("server"), Action: start},
			{Name: "agent", Flags: flagsOf("agent"), Action: start},
		}}
		check(app.Run(withConfig(os.Args)))
	}
}

// node is all that the program works out before it starts anything.
type node struct {
	// Values has each flag that is set.
	Values     map[string][]string `json:"values"`
	Kubelet    kubelet             `json:"kubelet"`
	Containerd containerd          `json:"containerd"`
}

func start(c *cli.Context) error {
	checkProfile(c)
	n := node{Values: map[string][]string{}, Kubelet: newKubelet(c), Containerd: newContainerd(c)}
	for _, flag := range c.Command.Flags {
		name := flag.Names()[0]
		if _, isList := flag.(*cli.StringSliceFlag); isList && c.IsSet(name) {
			n.Values[name] = c.StringSlice(name)
		} else if c.IsSet(name) {
			n.Values[name] = []string{fmt.Sprint(c.Value(name))}
		}
	}
	if root != "" {
		return json.NewEncoder(os.Stdout).Encode(n)
	}
	return n.run(c)
}

func read(name string) (content string, exists bool) {
	data, err := os.ReadFile(root + name)
	if !os.IsNotExist(err) {
		check(err)
	}
	return string(data), err == nil
}

func write(name, content string) {
	check(os.MkdirAll(filepath.Dir(root+name), 0o700))
	check(os.WriteFile(root+name, []byte(content), 0o600))
}

// namesIn lists a folder in the order of its names. One that is missing is empty.
func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(root + dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
