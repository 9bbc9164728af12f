//go:build linux

package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// Each gives a node group the same settings. They use count, because the CLIs take quadratic time over
// for_each with any provider, which would hide the difference.
const (
	bareGroups = `
data "cloudinit_config" "group" {
  count         = local.count
  gzip          = false
  base64_encode = true
  part {
    content_type = "application/node.eks.aws"
    content = yamlencode({
      apiVersion = "node.eks.aws/v1alpha1"
      kind       = "NodeConfig"
      spec = {
        cluster = { name = "prod", apiServerEndpoint = "https://eks.example.com", certificateAuthority = local.ca, cidr = "172.20.0.0/16" }
        kubelet = {
          config = { maxPods = 58, registryPullQPS = 0, kubeReserved = { memory = "1Gi" }, evictionHard = { "memory.available" = "500Mi" } }
          flags  = ["--node-labels=example.com/pool=g${count.index}", "--register-with-taints=example.com/pool=g${count.index}:NoSchedule"]
        }
      }
    })
  }
}`
	typedGroups = ` "nodeconfig_userdata" "group" {
  count              = local.count
  target             = "al2023"
  kubernetes_version = "1.34"
  labels             = { "example.com/pool" = "g${count.index}" }
  cluster {
    name                  = "prod"
    endpoint              = "https://eks.example.com"
    certificate_authority = local.ca
    service_cidr          = "172.20.0.0/16"
  }
  taint {
    key    = "example.com/pool"
    value  = "g${count.index}"
    effect = "NoSchedule"
  }
  kubelet {
    max_pods          = 58
    registry_pull_qps = 0
    kube_reserved     = { memory = "1Gi" }
    eviction_hard     = { "memory.available" = "500Mi" }
  }
}`
	functionGroups = `
locals {
  baseline = {
    target             = "al2023"
    kubernetes_version = "1.34"
    cluster            = { name = "prod", endpoint = "https://eks.example.com", certificate_authority = local.ca, service_cidr = "172.20.0.0/16" }
    kubelet            = { max_pods = 58, registry_pull_qps = 0, kube_reserved = { memory = "1Gi" }, eviction_hard = { "memory.available" = "500Mi" } }
  }
  groups = [for i in range(local.count) : provider::nodeconfig::userdata(local.baseline, {
    labels = { "example.com/pool" = "g${i}" }
    taint  = [{ key = "example.com/pool", value = "g${i}", effect = "NoSchedule" }]
  })]
}

output "bytes" { value = sum(local.groups[*].size_bytes) }`
)

func groups(b *testing.B, tool string, count int, body string) *cli.Dir {
	b.Helper()
	d := cli.New(b, tool)
	if body != bareGroups {
		d.Write("providers.tf", cli.Header)
	}
	d.Write("main.tf", fmt.Sprintf("locals {\n  ca = %q\n  count = %d\n}\n%s\n", blob.Base64(certs.SampleCA), count, body))
	d.Must("init")
	return d
}

// medians plans each folder in turn, so that a busy moment slows all of them alike.
func medians(rounds int, dirs ...*cli.Dir) []float64 {
	times := make([][]float64, len(dirs))
	for range rounds {
		for i, d := range dirs {
			start := time.Now()
			d.Must("plan")
			times[i] = append(times[i], time.Since(start).Seconds())
		}
	}
	var result []float64
	for _, list := range times {
		result = append(result, slices.Sorted(slices.Values(list))[rounds/2])
	}
	return result
}

func BenchmarkPlan200(b *testing.B) {
	for _, tool := range cli.Current {
		b.Run(tool, func(b *testing.B) {
			t := medians(21, groups(b, tool, 200, bareGroups), groups(b, tool, 200, "data"+typedGroups), groups(b, tool, 200, "resource"+typedGroups), groups(b, tool, 200, functionGroups))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(t[0], "bare-s")
			b.ReportMetric(t[1]/t[0], "data/bare")
			b.ReportMetric(t[2]/t[0], "resource/bare")
			b.ReportMetric(t[3]/t[0], "function/bare")
		})
	}
}

// peakMegabytes is the most memory that a provider process has while the folder is planned.
func peakMegabytes(d *cli.Dir) float64 {
	cmd, done, peak := d.Command("plan"), make(chan error), 0.0
	go func() { done <- cmd.Run() }()
	for {
		files, _ := filepath.Glob("/proc/[0-9]*/status")
		for _, file := range files {
			status, _ := os.ReadFile(file)
			var kilobytes float64
			if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok && strings.HasPrefix(string(status), "Name:\tterraform-provi") {
				_, _ = fmt.Sscan(rest, &kilobytes)
			}
			peak = max(peak, kilobytes/1024)
		}
		select {
		case <-done:
			return peak
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func BenchmarkPlan2000(b *testing.B) {
	for _, tool := range cli.Current {
		b.Run(tool, func(b *testing.B) {
			many := groups(b, tool, 2000, "data"+typedGroups)
			t := medians(3, groups(b, tool, 200, "data"+typedGroups), many)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(t[1]/t[0], "2000/200")
			b.ReportMetric(peakMegabytes(many), "provider-MB")
		})
	}
}

func tenants(thousands int) string {
	return fmt.Sprintf(`resource "nodeconfig_port_allocation" "a" {
  tenants = flatten([for i in range(%d) : [for j in range(1000) : "t${i}-${j}"]])
  from    = 12000
  to      = 29999
}`, thousands)
}

// timed makes a folder whose provider is a script, which runs the real one and adds its CPU time to a file.
func timed(b *testing.B, body string) (d *cli.Dir, times string) {
	b.Helper()
	mirror := b.TempDir()
	times = mirror + "/times"
	testkit.WriteFile(b, filepath.Join(mirror, cli.Hosts[0], "nodeconfig/nodeconfig", cli.Version, cli.Platform, "terraform-provider-nodeconfig_v"+cli.Version),
		"#!/bin/bash\nTIMEFORMAT='%U %S'\n{ time "+os.TempDir()+"/provider/* 2>&3; } 3>&2 2>>"+times+"\n")
	d = cli.WithMirror(b, "terraform", mirror)
	d.Write("main.tf", cli.Header+fmt.Sprintf("locals {\n  ca = %q\n  count = 200\n}\n%s\n", blob.Base64(certs.SampleCA), body))
	d.Must("init")
	return d, times
}

// BenchmarkShares says how much of a run is the provider's.
func BenchmarkShares(b *testing.B) {
	plan, apply := []string{"plan"}, []string{"apply", "-auto-approve"}
	for _, c := range []struct {
		name, body string
		runs       [][]string
	}{
		{"function", functionGroups, [][]string{plan}},
		{"data", "data" + typedGroups, [][]string{plan}},
		{"resource", "resource" + typedGroups, [][]string{plan}},
		{"1000-tenants", tenants(1), [][]string{apply, plan}},
		{"4000-tenants", tenants(4), [][]string{apply, plan}},
	} {
		b.Run(c.name, func(b *testing.B) {
			d, times := timed(b, c.body)
			b.ReportMetric(0, "ns/op")
			for _, args := range c.runs {
				testkit.WriteFile(b, times, "")
				cmd, start, own := d.Command(args...), time.Now(), 0.0
				testkit.Output(b, cmd)
				b.ReportMetric(time.Since(start).Seconds(), args[0]+"-s")
				for field := range strings.FieldsSeq(testkit.ReadFile(b, times)) {
					seconds, _ := strconv.ParseFloat(field, 64)
					own += seconds
				}
				b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), args[0]+"-cpu-s")
				b.ReportMetric(own, args[0]+"-provider-cpu-s")
			}
		})
	}
}
