// Command terraform-provider-nodeconfig checks Kubernetes node settings during plan, and renders them as user data.
package main

import (
	"flag"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/provider"
)

// version is set by the release build.
var version = "dev"

func main() {
	debugging := flag.Bool("debug", false, "wait for a debugger, and print the setting that attaches the CLI")
	flag.Parse()
	// The SDK writes trace lines for every call, and the CLI parses and drops them, unless it is told not to.
	if !slices.ContainsFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TF_LOG") }) {
		for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_PROVIDER_NODECONFIG"} {
			_ = os.Setenv(name, "off") // only speed depends on it
		}
	}
	// The live heap is a few megabytes, so the default collects many times a second.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	// The CLI does most of a plan's work, and idle threads here spin on the cores that it needs.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(max(1, runtime.GOMAXPROCS(0)/2))
	}
	if err := provider.Serve(version, *debugging); err != nil {
		log.Fatal(err)
	}
}
