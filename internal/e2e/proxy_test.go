//go:build linux

package e2e_test

import (
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// askAWSCLI prints whether the CLI would go round the proxy for a URL. It only reads the environment, and connects to nothing.
const askAWSCLI = `import sys, awscli
from botocore.utils import should_bypass_proxies
print(bool(should_bypass_proxies(sys.argv[1])), end="")`

// The kubelet and containerd match no_proxy as Go does. The AWS CLI, which gets the node its token, reads no ranges.
func TestProxyLeavesTheNodeItsOwnNetworks(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", al2, testkit.Cluster, `
proxy: {http: "http://p.test:3128", https: "http://p.test:3128", no_proxy: [169.254.0.0/16, 127.0.0.0/8, eks.example.com]}
kubelet: {cluster_domain: corp.test}`)
	m := al2Machine(t)
	if errors := m.CloudInit(stored(out)); errors != nil {
		t.Fatalf("cloud-init reports %v", errors)
	}
	variable := regexp.MustCompile(`Environment: no_proxy=(.*)`).FindStringSubmatch(unitDump(m, "kubelet"))
	if variable == nil {
		t.Fatal("systemd gives the kubelet no no_proxy")
	}
	proxyFor := (&httpproxy.Config{HTTPProxy: "p.test:3128", NoProxy: variable[1]}).ProxyFunc()
	for host, isDirect := range map[string]bool{
		"169.254.169.254": true, "172.20.0.1:443": true, "api.default.svc": true, "api.default.svc.corp.test": true, "eks.example.com": true,
		"registry.test": false, "172.21.0.1": false,
	} {
		if proxy, err := proxyFor(&url.URL{Scheme: "http", Host: host}); err != nil || (proxy == nil) != isDirect {
			t.Errorf("with %s, Go reaches %s through %v: %v", variable[1], host, proxy, err)
		}
	}
	for host, isDirect := range map[string]string{"169.254.169.254": "True", "127.0.0.1:8080": "True", "localhost": "True", "sts.test": "False"} {
		cmd := exec.Command(sandbox.Tool(t, "aws-cli", "bin", "python"), "-c", askAWSCLI, "http://"+host+"/")
		cmd.Env = []string{"http_proxy=http://p.test:3128", "no_proxy=" + variable[1], "AWS_EC2_METADATA_DISABLED=true"}
		equal(t, "whether the AWS CLI goes straight to "+host, strings.TrimSpace(testkit.Output(t, cmd)), isDirect)
	}
}
