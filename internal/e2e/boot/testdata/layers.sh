#!/bin/bash
# Makes base.tar, which every image has, and images/NAME.tar, which is the rest of one image.
set -euo pipefail
out=$1 disk=$2 kubernetes=$3 etcd=$4 older=$5 older_version=$6
here=$(realpath "$(dirname "$0")")
libraries=lib/x86_64-linux-gnu
mkdir -p "$out"/{base/{bin,tmp},images/{pause,busybox,coredns}}
cd "$out"

# borrow LAYER PATTERN... copies files of the nodes' disk to the same paths.
borrow() {
  # shellcheck disable=SC2068 # the patterns are expanded on the disk
  (cd "$disk" && cp -RL --parents ${@:2} "$out/$1")
}

borrow base bin/busybox "$libraries/lib"{c,dl,m,pthread,resolv}".so.?"
install -D "$disk/$libraries/ld-linux-x86-64.so.2" -t base/lib64
chroot base /bin/busybox --install -s /bin
install "$here/pods/idle" base/

for name in kube-{apiserver,controller-manager,scheduler}; do
  install -D "$kubernetes/$name" -t "images/$name/usr/local/bin"
  install -D "$older/$name" -t "images/${name}_v$older_version/usr/local/bin"
done

install -D "$etcd" -t images/etcd/opt
install -D "$here/pods/etcd" "$kubernetes/etcdctl" -t images/etcd/usr/local/bin

install -D "$kubernetes/kube-proxy" -t images/kube-proxy/opt
install -D "$here/pods/kube-proxy" "$disk/usr/sbin/xtables-nft-multi" -t images/kube-proxy/usr/local/bin
borrow images/kube-proxy "usr/$libraries/xtables" "$libraries/lib"{mnl,nftnl,xtables,netfilter_conntrack,nfnetlink}".so.*"
for name in ip{,6}tables{,-save,-restore}; do
  ln -s xtables-nft-multi "images/kube-proxy/usr/local/bin/$name"
done

# A tenant's node, with no init system and no kubelet.
install -D "$etcd" -t images/tenant/opt
install -D "$here"/pods/{etcd,tenant/*} "$disk"/usr/bin/{bash,envsubst,install,jq} -t images/tenant/usr/local/bin
borrow images/tenant "$libraries/lib"{tinfo,jq,onig,acl,attr,selinux,pcre2-8}".so.?"
mkdir -p images/tenant/{bin,run,etc/systemd/system}
ln -s /usr/local/bin/bash images/tenant/bin/bash
ln -s /opt/lab/kubectl images/tenant/usr/local/bin/kubectl

touch images/coredns/{health,ready}

for layer in base images/*; do
  tar -cf "$layer.tar" -C "$layer" .
  rm -r "$layer"
done
