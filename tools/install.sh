#!/usr/bin/env bash
# Installs the named test tools (by default, those of `make test`) into .tools, one folder each.
# Nothing outside .tools changes, and a tool whose recipe is unchanged is left alone.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
dir=$root/.tools

debian_packages=(runc containerd busybox-static cloud-init
  python3-{yaml,configobj,jinja2,markupsafe,jsonpatch,json-pointer,jsonschema,attr,pyrsistent,netifaces}
  python3-{requests,urllib3,certifi,idna,chardet,charset-normalizer,serial,oauthlib,six})

node_packages=(systemd-sysv udev dbus cloud-init containerd runc containernetworking-plugins
  iptables conntrack iproute2 ethtool kmod procps ca-certificates curl jq openssh-server busybox-static
  git make gettext-base libpam-systemd slurmctld slurmd slurm-client)

declare -A recipes=(
  [terraform]="conda terraform=1.15.5"
  [terraform-1.5]="conda terraform=1.5.7"
  [tofu]="conda opentofu=1.11.5"
  [tofu-1.9]="conda opentofu=1.9.1"
  [lint]="conda golangci-lint=2.12.2 shellcheck=0.11.0"
  [goreleaser]="conda goreleaser=2.11.2"
  [powershell]="conda powershell=7.6.6"
  [compose]="conda docker-compose=2.40.1"
  [cloudinit-provider]="conda terraform-provider-cloudinit=2.3.7"
  [helper-provider]="conda terraform-provider-tls=4.3.0 terraform-provider-random=3.9.0"
  [aws-provider]="conda terraform-provider-aws=6.46.0"
  [moto]="conda moto=5.1.22 flask flask-cors"
  [aws-cli]="conda awscli=2.36.47"
  [ignition]="debs ignition"
  [talosctl]="conda talosctl=1.12.6"
  [debian]="debs ${debian_packages[*]}"
  [containerd-1.7]="gotool github.com/containerd/containerd@v1.7.32 cmd/containerd"
  [containerd-2.2]="gotool github.com/containerd/containerd/v2@v2.2.4 cmd/containerd"
  [containerd-2.4]="gotool github.com/containerd/containerd/v2@v2.4.2 cmd/containerd"
  [etcd-3.5]="gotool go.etcd.io/etcd/server/v3@v3.5.21 ."
  [etcd-3.6]="gotool go.etcd.io/etcd/server/v3@v3.6.15 ."
  [etcd-3.7]="gotool go.etcd.io/etcd/server/v3@v3.7.0 ."
  [karpenter]="module internal/e2e/karpenter $(cat "$root"/internal/e2e/karpenter/* | cksum | tr ' ' -)"
  [k3s]="module internal/e2e/k3s $(cat "$root"/internal/e2e/k3s/* | cksum | tr ' ' -)"
  [boot-host]="debs mmdebstrap systemd-container libsystemd-shared"
  [boot-node]="node_image ${node_packages[*]}"
  [boot-podman]="node_image ${node_packages[*]} podman podman-compose/bookworm-backports crun netavark aardvark-dns slirp4netns uidmap dbus-user-session"
  [boot-etcd]="debian_etcd trixie"
  [boot-packages]="packager dnf rpm createrepo-c apt-utils gpg gpg-agent"
  [boot-kernels]="kernels bullseye bookworm trixie trixie-backports"
  [boot-qemu]="emulator qemu-system-x86 linux-image-cloud-amd64 tiny-initramfs openssh-client e2fsprogs"
)

while read -r version source; do
  name=kubernetes-$(cut -d. -f1,2 <<<"$version")
  case $source in
  conda) recipes[$name]="conda kubernetes-server=$version" ;;
  source) recipes[$name]="kubernetes $version" ;;
  esac
done <"$root/internal/e2e/oracle/releases.tsv"
# The tests that start a cluster use this release.
recipes[kubernetes-1.34]+=" kubernetes-client=1.34.3 etcd=3.4.16"

need() {
  command -v "$1" >/dev/null || { echo "$1 is needed to install the test tools: $2" >&2; exit 1; }
}

conda() {
  need micromamba "see https://mamba.readthedocs.io"
  micromamba create --quiet --yes --no-pyc --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# The packages are unpacked, not installed, so that no service starts on this host.
debs() {
  need apt-get "the real-consumer tests run on Debian 12"
  local apt=(apt-get -qq -o "Dir::State::Lists=$1/apt/lists" -o "Dir::Cache=$1/apt" -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$1/apt/lists/partial"
  "${apt[@]}" update
  (cd "$1/apt" && "${apt[@]}" download "${@:2}")
  for deb in "$1"/apt/*.deb; do dpkg -x "$deb" "$1"; done
  rm -rf "$1/apt"
  /usr/bin/python3 -m compileall -q "$1/usr/lib/python3/dist-packages" >/dev/null
}

# From a module of its own, since go install refuses one whose go.mod excludes versions.
gotool() {
  mkdir -p "$1/module"
  go -C "$1/module" mod init tool 2>/dev/null
  go -C "$1/module" mod edit -require "$2"
  "$root/tools/quick.sh" go -C "$1/module" build -mod=mod -buildvcs=false -tags no_aufs,no_btrfs,no_devmapper,no_zfs -o "$1/bin/" "${2%@*}/$3"
  rm -rf "$1/module"
}

# A module of this checkout, which may need a later Go than the provider does. The last word of its recipe changes with its files.
module() { GOTOOLCHAIN=auto "$root/tools/quick.sh" go -C "$root/$2" build -buildvcs=false -o "$1/bin/" .; }

# The programs of a release that conda-forge lacks. Its go.mod names the staging modules
# at v0.0.0, so each is replaced by the published one.
kubernetes() {
  local module=k8s.io/kubernetes@v$2 patch=${2#1.} stamp=k8s.io/component-base/version
  local go=("$root/tools/later-go.sh" go -C "$1/module")
  mkdir -p "$1/module"
  "${go[@]}" mod init tool 2>/dev/null
  awk '$2 == "=>" && $3 ~ /^\.\/staging/ { print $1 }' "$("${go[@]}" list -m -f '{{.GoMod}}' "$module")" |
    while read -r staged; do "${go[@]}" mod edit -replace "$staged=$staged@v0.$patch"; done
  "${go[@]}" mod edit -require "$module"
  CGO_ENABLED=0 "${go[@]}" build -mod=mod -buildvcs=false -o "$1/bin/" \
    -ldflags "-s -w -X $stamp.gitVersion=v$2 -X $stamp.gitMajor=1 -X $stamp.gitMinor=${patch%%.*}" \
    k8s.io/kubernetes/cmd/{kubelet,kubeadm,kube-apiserver,kube-controller-manager,kube-scheduler}
  rm -rf "$1/module"
}

# debian_root SUITE TARGET OPTION... makes a Debian system, from the mirror that this host's apt uses.
debian_root() {
  local mirror
  # shellcheck disable=SC2016 # the format is apt's
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' 'Component: main' | sed -n 1p)
  "$root/tools/install.sh" boot-host
  # In a mount namespace of its own, so that an interrupted run leaves nothing mounted.
  PATH=$PATH:$dir/boot-host/usr/bin unshare --mount mmdebstrap --quiet --mode=root \
    --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=/usr/share/doc/*' "${@:3}" "$1" "$2" \
    "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror:?no apt source of this host has Debian 12} $1 main"
}

# with_suite prints the option that gives mmdebstrap a further suite of its mirror.
# shellcheck disable=SC2016 # mmdebstrap gives its hooks the root as $1
with_suite() { echo '--setup-hook=sed -i "p; s/ [a-z]* main/ '"$1"' main/" "$1/etc/apt/sources.list" && sort -uo "$1/etc/apt/sources.list" "$1/etc/apt/sources.list"'; }

# The disk of a stock host. containerd's package stays on it, for the hosts that install it at boot.
node_image() {
  local sources=()
  mkdir -p "$1"
  [[ $* != */bookworm-backports* ]] || sources=("$(with_suite bookworm-backports)")
  # shellcheck disable=SC2016 # mmdebstrap gives its hooks the root as $1
  debian_root bookworm "$1/root.tar" --variant=apt --include="${*:2}" "${sources[@]}" \
    --skip=essential/unlink --customize-hook='cp "$1"/var/cache/apt/archives/containerd_*.deb "$1/opt/containerd.deb"'
}

# A system that makes and signs repositories of both kinds, and that has dnf.
packager() {
  mkdir -p "$1"
  debian_root bookworm "$1/root.tar" --variant=apt --include="${*:2}"
}

# kubeadm 1.34 probes etcd at /livez, which the 3.4 of Debian 12 and conda-forge lacks.
debian_etcd() {
  mkdir -p "$1/bin"
  debian_root "$2" "$1/root" --variant=extract --include=etcd-server
  mv "$1/root/usr/bin/etcd" "$1/bin/"
  rm -rf "$1/root"
}

# The kernel and modules of each Debian release that is named, for tools/sysctls.sh.
kernels() {
  mkdir -p "$1"
  for suite in "${@:2}"; do
    debian_root "${suite%-*}" "$1/$suite" --variant=extract --include="linux-image-amd64/$suite" "$(with_suite "$suite")"
  done
}

# QEMU, its guest's kernel, and the programs that go with them. Each runs on the libraries that came with it.
emulator() {
  local program libraries=$1/root/usr/lib/x86_64-linux-gnu
  mkdir -p "$1/bin"
  # shellcheck disable=SC2016
  debian_root bookworm "$1/root" --variant=apt --include="${*:2}" \
    --customize-hook='chroot "$1" mktirfs -o /boot/initrd -m no -M no --include-modules=virtio_pci,virtio_blk "$(ls "$1/lib/modules")"'
  cp "$1"/root/boot/vmlinuz-* "$1/root/boot/kernel"
  for program in bin/{qemu-system-x86_64,ssh,ssh-keygen} sbin/mke2fs; do
    printf '#!/bin/bash\nQEMU_MODULE_DIR=%q exec %q --library-path %q %q "$@"\n' \
      "$libraries/qemu" "$libraries/ld-linux-x86-64.so.2" "$libraries" "$1/root/usr/$program" >"$1/bin/${program#*/}"
  done
  chmod +x "$1"/bin/*
}

# A build of Kubernetes or etcd takes minutes, so those are left out unless they are named or the argument is --all.
# The tools of `make boot` need root, and are installed only by name.
if [[ ${1:---all} == --all ]]; then
  built=() fetched=()
  for name in "${!recipes[@]}"; do
    case $name:${recipes[$name]%% *} in
    boot-*) ;;
    *:kubernetes | etcd-*) [[ -z ${1:-} ]] || built+=("$name") ;;
    *:conda | *:debs) fetched+=("$name") ;;
    *) built+=("$name") ;;
    esac
  done
  # Side by side, so that the cores are busy while something downloads or links.
  "$root/tools/install.sh" "${fetched[@]}" &
  status=0
  printf '%s\n' "${built[@]}" | xargs -n1 -P2 "$root/tools/install.sh" || status=$?
  wait $!
  exit $status
fi
mkdir -p "$dir"
for name in "$@"; do
  recipe=${recipes[$name]:?unknown tool $name}
  [ "$(cat "$dir/$name/.recipe" 2>/dev/null)" != "$recipe" ] || continue
  echo "installing $name" >&2
  rm -rf "${dir:?}/$name"
  read -ra words <<<"$recipe"
  "${words[0]}" "$dir/$name" "${words[@]:1}" >&2
  echo "$recipe" >"$dir/$name/.recipe"
done
