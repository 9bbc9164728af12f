//go:build linux

package boot

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Kubectl is a cluster's administrator. It runs beside the nodes, where it is never emulated.
type Kubectl struct{ dir string }

// Admin waits for a control plane's admin.conf, and takes it.
func Admin(t testing.TB, plane *Node) Kubectl {
	t.Helper()
	return NewKubectl(t, plane.Await(t, "cat /etc/kubernetes/admin.conf"))
}

// NewKubectl takes the text of a kubeconfig.
func NewKubectl(t testing.TB, kubeconfig string) Kubectl {
	t.Helper()
	k := Kubectl{dir: t.TempDir()}
	testkit.WriteFile(t, k.dir+"/config", kubeconfig)
	return k
}

// Try runs kubectl once, and returns its output less the space around it.
func (k Kubectl) Try(args ...string) (string, error) {
	own := []string{"--kubeconfig=" + k.dir + "/config", "--cache-dir=" + k.dir, "--request-timeout=1m"}
	out, err := output(exec.Command(tool(kubernetes+"/kubectl"), append(own, args...)...))
	return strings.TrimSpace(out), err
}

// Await runs kubectl until it succeeds, since an API server on a busy host comes and goes.
func (k Kubectl) Await(t testing.TB, args ...string) (out string) {
	t.Helper()
	Await(t, "kubectl", func() (err error) {
		out, err = k.Try(args...)
		return err
	})
	return out
}

// Ready waits until a node has said so in its present boot.
func (k Kubectl) Ready(t testing.TB, n *Node) {
	t.Helper()
	k.Await(t, "wait", "node/"+n.Name, "--for=jsonpath={.status.nodeInfo.bootID}="+n.BootID(t))
	k.Await(t, "wait", "node/"+n.Name, "--for=condition=Ready")
}

// Pod has a node pull an image and run it, and returns the name of the pod once that is ready.
func (k Kubectl) Pod(t testing.TB, n *Node, image string) string {
	t.Helper()
	k.Ready(t, n)
	name := n.Name + "-" + strings.ToLower(rand.Text()[:5])
	Await(t, "a new pod", func() error {
		_, err := k.Try("run", name, "--image="+image, "--image-pull-policy=Always", fmt.Sprintf(`--overrides={"spec": {"nodeName": %q}}`, n.Name))
		if err != nil { // the answer alone may have been lost
			if _, missing := k.Try("get", "pod", name); missing == nil {
				return nil
			}
		}
		return err
	})
	Await(t, "the pod "+name, func() error {
		_, err := k.Try("wait", "pod/"+name, "--for=condition=Ready")
		if err != nil {
			events, _ := k.Try("events", "--for=pod/"+name)
			err = fmt.Errorf("%w%s", err, events)
		}
		return err
	})
	return name
}

// Configz is the config with which a node's kubelet runs.
func (k Kubectl) Configz(t testing.TB, n *Node) value.Value {
	t.Helper()
	return testkit.JSON(t, k.Await(t, "get", "--raw", "/api/v1/nodes/"+n.Name+"/proxy/configz")).Get("kubeletconfig")
}

// Node is a node's object.
func (k Kubectl) Node(t testing.TB, n *Node) value.Value {
	t.Helper()
	return testkit.JSON(t, k.Await(t, "get", "node", n.Name, "--output=json"))
}
