#!/bin/bash
# Builds a private root on a tmpfs, enters it, and holds the machine's namespaces open.
set -euo pipefail
root=$1 name=$2 checkout=$3
hostname "$name"
mount -t tmpfs -o mode=755 tmpfs "$root"
cd "$root"
mkdir -p usr dev proc sys etc/systemd/system run opt root tmp var/{lib,log,tmp} old ".$TMPDIR" ".$checkout"
ln -s usr/bin usr/sbin usr/lib usr/lib64 .
ln -s /run var/run
for dir in usr dev sys; do mount --rbind /$dir $dir; done
mount -t tmpfs tmpfs usr/local
mkdir usr/local/bin
mount -t proc proc proc
[ ! -e /proc/swaps ] || mount --bind /run/swaps proc/swaps
mount --bind "$TMPDIR" ".$TMPDIR"
mount --bind "$checkout" ".$checkout"
cp -RP /etc/{passwd,group,os-release,alternatives,ld.so.cache,nsswitch.conf,hosts,resolv.conf} etc/
md5sum <<<"$name" | cut -c1-32 >etc/machine-id
pivot_root . old
cd /
umount -l /old
echo ready
exec sleep infinity
