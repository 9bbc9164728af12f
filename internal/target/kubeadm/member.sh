#!/bin/bash
# A rebuilt control plane is still a member of etcd, and kubeadm will not join while one is down (phases/etcd/local.go).
# This removes the member that has this host's address, if this host has no data for it and every other member is healthy.
set -euo pipefail
k8s=/etc/kubernetes
if [ -e $k8s/kubelet.conf ] || ! command -v kubectl >/dev/null; then exit 0; fi
# These make admin.conf. The join finds their files in place.
for phase in download-certs certs kubeconfig; do kubeadm join phase control-plane-prepare $phase --config "$1" >/dev/null; done
k() { kubectl --kubeconfig=$k8s/admin.conf --cache-dir=/run/kubectl --request-timeout=1m --namespace=kube-system "$@"; }
is_own() { ip -o address show scope global | awk '{ sub(/\/.*/, "", $4); print $4 }' | grep -xF "$1" >/dev/null; }
host_of() { sed -E 's|^[a-z]+://\[?||; s|\]?:[0-9]+$||' <<<"${1%%,*}"; }
etcdctl() { k exec "$pod" -- etcdctl --cacert="$certs/ca.crt" --cert="$certs/healthcheck-client.crt" --key="$certs/healthcheck-client.key" "$@" </dev/null; }

pods=$(k get pods --selector=component=etcd,tier=control-plane -ojsonpath='{range .items[*]}{.metadata.name} {.metadata.annotations.kubeadm\.kubernetes\.io/etcd\.advertise-client-urls} {.spec.volumes[?(@.name=="etcd-certs")].hostPath.path} {.spec.volumes[?(@.name=="etcd-data")].hostPath.path}{"\n"}{end}')
members=
while read -r pod url certs data; do
  [ -n "$data" ] || continue
  rmdir "$data/lost+found" 2>/dev/null || true
  [ ! -e "$data/member" ] || { echo "This host has etcd data in $data, so no member is removed." && exit 0; }
  ! is_own "$(host_of "$url")" && members=$(etcdctl --endpoints="$url" member list) && break
done <<<"$pods"

stale='' others=''
while IFS='|' read -r id _ _ peer client _; do
  if is_own "$(host_of "$peer")"; then stale=$id; else others+=${client:+,$client}; fi
done <<<"${members//, /|}"
[ -n "$stale" ] || exit 0
etcdctl --endpoints="${others#,}" endpoint health || {
  echo "etcd still has this host as the member $stale, which stays while another member is down."
  exit 1
}
etcdctl --endpoints="$url" member remove "$stale"
