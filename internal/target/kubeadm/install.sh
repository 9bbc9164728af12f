#!/bin/bash
# Installs what the host lacks of some packages, by apt or dnf.
set -euo pipefail
repository=$1 minor=$2 version=$3 wanted=$4
# An attempt that is cut short leaves this list of what it has begun, which may be there and not be set up.
begun=/var/lib/nodeconfig/installing
has() { command -v "$1" >/dev/null || systemctl cat "$1.service" 2>/dev/null | grep . >/dev/null; }
state_of() { dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null || true; }
touch $begun
missing=() ours=() needs_containerd=false
for name in $wanted; do
  if [ "$name" = containerd ] && { has crio || has cri-dockerd; }; then continue; fi
  if has "$name" && ! { grep -qx "$name" $begun && [[ $(state_of "$name") =~ half|unpacked|triggers ]]; }; then continue; fi
  missing+=("$name") && echo "$name" >>$begun
  if [ "$name" = containerd ]; then needs_containerd=true; else ours+=("$name"); fi
done

by_apt() {
  export DEBIAN_FRONTEND=noninteractive
  local apt=(apt-get -qy -o DPkg::Lock::Timeout=300 -o Dpkg::Options::=--force-confold) key=/etc/apt/keyrings/kubernetes.asc
  dpkg --force-confold --configure -a
  "${apt[@]}" update
  if $needs_containerd; then
    [ -e /etc/containerd/config.toml ] || touch $begun.config
    "${apt[@]}" install containerd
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
}

by_dnf() {
  ! $needs_containerd || dnf -qy install containerd || {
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

if [ ${#missing[@]} = 0 ]; then
  :
elif has apt-get; then
  by_apt
elif has dnf; then
  by_dnf
else
  echo "This host lacks ${missing[*]}, and has neither apt nor dnf. Install them in a before_runtime script."
  exit 1
fi
# Debian's own config looks for network plugins where none of them is installed.
if [[ -e $begun.config && $(state_of containerd) = installed ]]; then
  containerd config default >/etc/containerd/config.toml
  systemctl try-restart containerd
fi
while read -r name; do
  [[ $name = containerd || $(state_of "$name") != installed ]] || apt-mark hold "$name"
done < <(sort -u $begun)
rm -f $begun $begun.config
if [[ $wanted = *kubelet* && $(kubelet --version) != *" v$minor."* ]]; then
  echo "This host has $(kubelet --version), and kubernetes_version is $minor."
  exit 1
fi
