#!/bin/bash
# Installs what the host lacks of some packages, by apt or dnf.
set -euo pipefail
repository=$1 minor=$2 version=$3 wanted=$4
# The list outlasts an attempt that is cut short, after which a program may be there and not be set up.
list=/var/lib/nodeconfig/installing
has() { command -v "$1" >/dev/null || systemctl cat "$1.service" 2>/dev/null | grep . >/dev/null; }
if [ ! -e $list ]; then
  for name in $wanted; do
    has "$name" || { [ "$name" = containerd ] && { has crio || has cri-dockerd; }; } || echo "$name"
  done >$list.new
  mv $list.new $list
fi
mapfile -t ours < <(grep -vx containerd $list)

by_apt() {
  export DEBIAN_FRONTEND=noninteractive
  local apt=(apt-get -qy -o DPkg::Lock::Timeout=300 -o Dpkg::Options::=--force-confold) key=/etc/apt/keyrings/kubernetes.asc
  dpkg --force-confold --configure -a
  "${apt[@]}" update
  if grep -qx containerd $list; then
    # Debian's own config looks for network plugins where none of them is installed.
    [ -e /etc/containerd/config.toml ] || touch $list.config
    "${apt[@]}" install containerd
    [ ! -e $list.config ] || { containerd config default >/etc/containerd/config.toml && systemctl try-restart containerd && rm $list.config; }
  fi
  [ ${#ours[@]} != 0 ] || return 0
  if ! apt-cache madison "${ours[0]}" | grep -F " ${version%\*}" >/dev/null; then
    [[ $repository != https:* ]] || has update-ca-certificates || "${apt[@]}" install ca-certificates
    mkdir -p ${key%/*}
    [ -s $key ] || /usr/lib/apt/apt-helper download-file "$repository/deb/Release.key" $key
    echo "deb [signed-by=$key] $repository/deb/ /" >/etc/apt/sources.list.d/kubernetes.list
    "${apt[@]}" update
  fi
  "${apt[@]}" install "${ours[@]/%/=$version}"
  apt-mark hold "${ours[@]}"
}

by_dnf() {
  ! grep -qx containerd $list || dnf -qy install containerd || {
    echo "No repository of this host has containerd. Add one, such as Docker's, in a before_runtime script."
    exit 1
  }
  [ ${#ours[@]} != 0 ] || return 0
  [ -e /etc/yum.repos.d/kubernetes.repo ] || install -D -m 644 /dev/stdin /etc/yum.repos.d/kubernetes.repo <<EOF
[kubernetes]
name=Kubernetes
baseurl=$repository/rpm/
gpgcheck=1
gpgkey=$repository/rpm/repodata/repomd.xml.key
exclude=kubelet kubeadm kubectl
EOF
  dnf -qy --setopt=disable_excludes=kubernetes install "${ours[@]/%/-${version%-\*}}"
}

if [ ! -s $list ]; then
  :
elif has apt-get; then
  by_apt
elif has dnf; then
  by_dnf
else
  echo "This host lacks $(xargs <$list), and has neither apt nor dnf. Install them in a before_runtime script."
  rm $list
  exit 1
fi
rm $list
if [[ $wanted = *kubelet* && $(kubelet --version) != *" v$minor."* ]]; then
  echo "This host has $(kubelet --version), and kubernetes_version is $minor."
  exit 1
fi
