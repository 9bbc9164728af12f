//go:build linux

package e2e_test

import (
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const motoURL = "http://127.0.0.1:5055"

var startMoto sync.Once

// withAWS points a folder's providers at moto, which has a launch template named base.
func withAWS(t *testing.T, d *cli.Dir) *cli.Dir {
	t.Helper()
	startMoto.Do(func() {
		// It ends with the sandbox.
		if err := exec.Command(sandbox.Tool(t, "moto", "bin", "moto_server"), "-H", "127.0.0.1", "-p", "5055").Start(); err != nil {
			t.Fatal(err)
		}
		addTemplate(t, "base", baseTemplate)
	})
	d.Env = append(d.Env, "AWS_ENDPOINT_URL="+motoURL, "AWS_REGION=us-west-2", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test")
	return d
}

func addTemplate(t *testing.T, name, userData string) {
	t.Helper()
	form := url.Values{"Action": {"CreateLaunchTemplate"}, "Version": {"2016-11-15"}, "LaunchTemplateName": {name}, "LaunchTemplateData.UserData": {blob.Base64(userData)}}
	testkit.Eventually(t, "moto", func() bool {
		req, _ := http.NewRequest(http.MethodPost, motoURL, strings.NewReader(form.Encode()))
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		req.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/us-west-2/ec2/aws4_request, SignedHeaders=host, Signature=0")
		resp, err := http.DefaultClient.Do(req)
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
}

const baseTemplate = "MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=B\r\n\r\n--B\r\nContent-Type: text/x-shellscript\r\n\r\n#!/bin/sh\r\n--B--\r\n"

func TestLaunchTemplateRoundTrip(t *testing.T) {
	t.Parallel()
	d := withAWS(t, cli.New(t, "terraform"))
	d.Write("main.tf", cli.Header+`
variable "pods" { default = 4 }

data "nodeconfig_userdata" "platform" {
  target             = "al2023"
  kubernetes_version = "1.34"
  bootstrapped_by    = "eks"
  kubelet { pods_per_core = 4 }
}

resource "aws_launch_template" "platform" {
  name      = "platform"
  user_data = data.nodeconfig_userdata.platform.rendered_base64
}

data "nodeconfig_launch_template" "platform" {
  id      = aws_launch_template.platform.id
  version = "1"
}

data "nodeconfig_userdata" "team" {
  target             = "al2023"
  kubernetes_version = "1.34"
  bootstrapped_by    = "eks"
  existing_user_data = data.nodeconfig_launch_template.platform.user_data
  kubelet { pods_per_core = var.pods }
}

data "nodeconfig_max_pods" "large" { instance_types = ["p5.48xlarge", "m5.4xlarge"] }

output "result" {
  value = { unchanged = data.nodeconfig_userdata.team.sha256 == data.nodeconfig_userdata.platform.sha256, pods = data.nodeconfig_max_pods.large.max_pods }
}
`)
	d.Must("init")
	d.Must("apply", "-auto-approve")
	expect(t, d.Output("result").Get, "{unchanged: true, pods: 100}")
	testkit.Contains(t, d.Fail("plan", "-var", "pods=5"), "[conflict]", "kubelet.pods_per_core is 5 here, and 4 in existing_user_data")
	pinned := testkit.ReadFile(t, d.Path+"/main.tf")
	for _, moving := range []string{`version = "$Latest"`, ""} {
		d.Write("main.tf", strings.Replace(pinned, `version = "1"`, moving, 1))
		testkit.Contains(t, d.Fail("plan"), "is version 1, which has this provider's own output")
	}
	d.Write("main.tf", strings.Replace(pinned, `version = "1"`, "allow_own_output = true", 1))
	d.Must("plan")
}
