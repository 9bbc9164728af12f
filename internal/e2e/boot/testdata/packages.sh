#!/bin/bash
# Runs in the packager's root, with the real programs in /programs. Makes /srv in the shape of pkgs.k8s.io, and /srv/debian.
set -euo pipefail
version=$1
folder=/srv/kubernetes/core:/stable:/v${version%.*}
mkdir -p "$folder"/{deb,rpm} /srv/debian
trap 'gpgconf --kill all' EXIT
gpg --quiet --batch --passphrase '' --quick-generate-key packages@example.com rsa2048 sign never

# deb NAME VERSION FOLDER packs /pack. Each file in its /etc is a conffile.
deb() {
  mkdir -p /pack/{DEBIAN,etc}
  printf 'Package: %s\nVersion: %s\nArchitecture: amd64\nMaintainer: packages@example.com\nDescription: %s\n' "$1" "$2" "$1" >/pack/DEBIAN/control
  find /pack/etc -type f -printf '/etc/%P\n' >/pack/DEBIAN/conffiles
  dpkg-deb -Znone --build /pack "$3" >/dev/null
  rm -r /pack
}

# The RPM has a script in the program's place.
rpm_of() {
  cat >/spec <<EOF
Name: $1
Version: $2
Release: 150500.1.1
Summary: $1
License: none
BuildArch: noarch
AutoReq: no
%description
%install
printf '#!/bin/sh\necho Kubernetes v$2\n' | install -D /dev/stdin %{buildroot}/usr/bin/$1
%files
/usr/bin/$1
EOF
  rpmbuild --quiet -bb --define "_rpmdir $folder/rpm" /spec
}

# A later patch release is there too, and must not be taken.
later=${version%.*}.99
for name in kubelet kubeadm kubectl; do
  install -D "/programs/$name" -t /pack/usr/bin
  [ $name != kubelet ] || install -D -m 644 /dev/stdin /pack/etc/default/kubelet <<<KUBELET_EXTRA_ARGS=
  [ $name != kubelet ] || install -D -m 644 /programs/kubelet.service -t /pack/usr/lib/systemd/system
  deb $name "$version-1.1" "$folder/deb"
  deb $name "$later-1.1" "$folder/deb"
  rpm_of $name "$version"
  rpm_of $name "$later"
done
rpm_of containerd 1.7.0

for name in early scripted; do
  install -D -m 644 /dev/stdin /pack/etc/$name.conf <<<packaged
  deb $name 1 /srv/debian
done
cp /programs/containerd.deb /srv/debian/

for repository in "$folder/deb" /srv/debian; do
  cd "$repository"
  apt-ftparchive packages . >Packages
  apt-ftparchive release . | gpg --quiet --clearsign >/InRelease
  mv /InRelease .
  gpg --armor --export >Release.key
done
rpmsign --quiet --addsign --define '_gpg_name packages@example.com' --define '__gpg /usr/bin/gpg' "$folder"/rpm/noarch/*.rpm >/dev/null
createrepo_c --quiet "$folder/rpm"
gpg --armor --export >"$folder/rpm/repodata/repomd.xml.key"
