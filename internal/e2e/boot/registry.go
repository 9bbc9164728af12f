//go:build linux

package boot

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	// origin is where kubeadm pulls from. The nodes find the lab's stand-in by /etc/hosts, and trust its certificate.
	origin = "registry.k8s.io"
	// Busybox is an image that every node can pull. Its container waits until it is stopped.
	Busybox = origin + "/busybox:1"
)

// images has one image for each layer that testdata/layers.sh makes, in any folder. NAME_TAG has that tag, and NAME every other.
var images = registry{manifests: map[string]string{}, blobs: map[string]string{}}

// registry answers pulls. Its maps lead from names and digests to files.
type registry struct{ manifests, blobs map[string]string }

func serveImages() error {
	layers := scratch("layers")
	if err := run("bash", "testdata/layers.sh", layers, scratch("disk"), tool(kubernetes), tool("boot-etcd/bin/etcd"), tool(older), OlderVersion); err != nil {
		return err
	}
	if err := images.load(layers); err != nil {
		return err
	}
	server, certificate, err := newTLSServer(origin, gateway+":443", images)
	if err != nil {
		return err
	}
	server.StartTLS() // until the process ends
	return errors.Join(
		os.WriteFile(scratch("disk/etc/ssl/certs/lab.pem"), []byte(certificate), 0o644),
		os.WriteFile(scratch("disk/etc/hosts"), []byte("127.0.0.1 localhost\n"+gateway+" "+origin+"\n"), 0o644))
}

const (
	mediaTypes     = "application/vnd.oci.image."
	manifestType   = mediaTypes + "manifest.v1+json"
	manifestFormat = `{"schemaVersion": 2, "mediaType": "` + manifestType + `", "config": %s, "layers": [%s, %s]}`
	configFormat   = `{"architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": [%q, %q]},
"config": {"Entrypoint": ["/idle"], "Env": ["PATH=/usr/local/bin:/bin"]}}`
)

type blob struct {
	digest string
	size   int64
}

func (b blob) descriptor(kind string) string {
	return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaTypes+kind, b.digest, b.size)
}

// load makes an image of base.tar and each layer. None is compressed, which spares an emulated node.
func (r registry) load(dir string) error {
	base, err := r.add(dir + "/base.tar")
	if err != nil {
		return err
	}
	files, err := filepath.Glob(dir + "/images/*.tar")
	if err != nil {
		return err
	}
	for _, file := range files {
		layer, err := r.add(file)
		if err != nil {
			return err
		}
		config, err := r.write(file+".config", fmt.Sprintf(configFormat, base.digest, layer.digest))
		if err != nil {
			return err
		}
		manifest := fmt.Sprintf(manifestFormat, config.descriptor("config.v1+json"), base.descriptor("layer.v1.tar"), layer.descriptor("layer.v1.tar"))
		if _, err := r.write(file+".manifest", manifest); err != nil {
			return err
		}
		r.manifests[strings.TrimSuffix(filepath.Base(file), ".tar")] = file + ".manifest"
	}
	return nil
}

func (r registry) write(file, content string) (blob, error) {
	if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
		return blob{}, err
	}
	return r.add(file)
}

func (r registry) add(file string) (blob, error) {
	f, err := os.Open(file)
	if err != nil {
		return blob{}, err
	}
	hash := sha256.New()
	size, err := io.Copy(hash, f)
	b := blob{digest: fmt.Sprintf("sha256:%x", hash.Sum(nil)), size: size}
	r.blobs[b.digest] = file
	return b, errors.Join(err, f.Close())
}

func (r registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.URL.Path == "/v2/" { // podman asks for this first
		return
	}
	file := r.blobs[path.Base(request.URL.Path)]
	if name, tag, isManifest := strings.Cut(request.URL.Path, "/manifests/"); isManifest {
		file = cmp.Or(file, r.manifests[path.Base(name)+"_"+tag], r.manifests[path.Base(name)])
		w.Header().Set("Content-Type", manifestType)
	}
	if file == "" {
		http.NotFound(w, request)
		return
	}
	http.ServeFile(w, request, file)
}
