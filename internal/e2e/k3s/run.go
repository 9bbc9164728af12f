package main

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
)

// credentials are what the lab's supervisor gives a node that has the token.
type credentials struct{ API, CA, Certificate, Key string }

const kubeconfigFormat = `apiVersion: v1
kind: Config
clusters: [{name: a, cluster: {server: %q, certificate-authority: %[2]s/client-ca.crt}}]
users: [{name: a, user: {client-certificate: %[2]s/client-kubelet.crt, client-key: %[2]s/client-kubelet.key}}]
contexts: [{name: a, context: {cluster: a, user: a}}]
current-context: a
`

// run joins the lab's cluster, whichever its command, and runs containerd and the kubelet as its children.
func (n node) run(c *cli.Context) error {
	runtime.LockOSThread() // Pdeathsig follows the thread
	supervisor, agent := c.String("server"), c.String("data-dir")+"/agent"
	if c.Command.Name == "server" {
		supervisor = cmp.Or(supervisor, os.Getenv("STANDIN_SUPERVISOR"))
	}
	if supervisor == "" || c.String("token") == "" {
		return errors.New("--server and --token are required")
	}
	values, err := json.Marshal(n.Values)
	check(err)
	write("/run/standin.json", string(values))
	got, err := join(supervisor, c.String("token"), nodeName(c))
	for ; err != nil; got, err = join(supervisor, c.String("token"), nodeName(c)) {
		log.Printf("Waiting to retrieve agent configuration: %v", err)
		time.Sleep(2 * time.Second)
	}
	for name, content := range map[string]string{
		"client-ca.crt": got.CA, "client-kubelet.crt": got.Certificate, "client-kubelet.key": got.Key, "serving-kubelet.crt": got.Certificate,
		"serving-kubelet.key": got.Key, "kubelet.kubeconfig": fmt.Sprintf(kubeconfigFormat, got.API, agent), "pod-manifests/.keep": "",
	} {
		write(agent+"/"+name, content)
	}
	write(c.String("data-dir")+"/bin/kubectl", "#!/bin/sh\nexec /opt/standin/kubectl \"$@\"\n")
	check(os.Chmod(c.String("data-dir")+"/bin/kubectl", 0o700))
	check(child("containerd", "--config", n.Containerd.Config, "--root", agent+"/containerd", "--state", "/run/k3s/containerd").Start())
	awaitListener("unix", socket)
	log.Printf("Running kubelet %s", strings.Join(n.Kubelet.Flags, " "))
	return n.runKubelet()
}

// runKubelet ends with the kubelet on k3s, which has it built in. RKE2 is ready without it, and starts it again.
func (n node) runKubelet() error {
	go func() {
		if !isRKE2() {
			awaitListener("tcp", "127.0.0.1:10248")
		}
		systemd, err := net.Dial("unixgram", os.Getenv("NOTIFY_SOCKET"))
		check(err)
		_, err = systemd.Write([]byte("READY=1"))
		check(err)
	}()
	for {
		err := child("/opt/standin/kubelet", append(n.Kubelet.Flags, strings.Fields(os.Getenv("STANDIN_KUBELET_ARGS"))...)...).Run()
		if !isRKE2() {
			return fmt.Errorf("kubelet exited: %w", err)
		}
		time.Sleep(5 * time.Second)
	}
}

func child(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Stderr, cmd.Env = os.Stderr, append(os.Environ(), "NOTIFY_SOCKET=")
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func awaitListener(network, address string) {
	for {
		if conn, err := net.Dial(network, address); err == nil {
			check(conn.Close())
			return
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func join(supervisor, token, name string) (got credentials, err error) {
	client := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}} //nolint:gosec // a short token checks no CA
	answer, err := client.PostForm(supervisor+"/node", url.Values{"token": {token}, "name": {name}})
	if err != nil {
		return got, err
	}
	defer answer.Body.Close() //nolint:errcheck // it was only read
	if answer.StatusCode != http.StatusOK {
		return got, errors.New(answer.Status)
	}
	err = json.NewDecoder(answer.Body).Decode(&got)
	return got, err
}
