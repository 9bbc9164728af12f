#!/bin/bash
# Makes a host that is ready for kubeadm out of a stock Debian.
set -euo pipefail
disk=$1 archive=$2 kubernetes=$3
mkdir "$disk"
tar -xf "$archive" -C "$disk" --numeric-owner --exclude='./dev/*'
cp "$disk/etc/containerd/config.toml" "$disk/opt/debian-containerd.toml"
cp -RT "$(dirname "$0")/host" "$disk"
install "$kubernetes"/{kubelet,kubeadm,kubectl} "$disk/usr/bin/"

cd "$disk"
mknod -m 666 dev/null c 1 3
mkdir opt/cni
ln -s /usr/lib/cni opt/cni/bin # where containerd looks by default
rm -f etc/hostname etc/ssh/ssh_host_*
: >etc/machine-id
: >etc/resolv.conf
# With Mozilla's certificates, update-ca-certificates takes over a minute under emulation.
: >etc/ca-certificates.conf
find etc/ssl/certs -mindepth 1 -delete
systemctl --root=. --quiet enable kubelet systemd-networkd
systemctl --root=. --quiet disable slurmctld slurmd munge
systemctl --root=. --quiet mask apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service networking.service
