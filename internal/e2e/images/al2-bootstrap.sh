#!/bin/bash
# Stands in for AL2's /etc/eks/bootstrap.sh: it takes options, and overwrites the kubelet's config, as that does.
set -euo pipefail
echo bootstrap >>/run/order
printf '%s\n' "$@" >/run/bootstrap-arguments
extra=${KUBELET_EXTRA_ARGS:-} dns=172.20.0.10
while (($#)); do
  case $1 in
  --kubelet-extra-args) extra=$2 && shift ;;
  --dns-cluster-ip) dns=$2 && shift ;;
  esac
  shift
done
config=/etc/kubernetes/kubelet/kubelet-config.json
# shellcheck disable=SC2016 # $dns is jq's
edit='.clusterDNS = [$dns] | .maxPods = 29 | .cgroupDriver = "systemd"
  | .evictionHard = {"memory.available": "100Mi", "nodefs.available": "10%", "nodefs.inodesFree": "5%"}
  | .kubeReserved = {"cpu": "70m", "memory": "574Mi", "ephemeral-storage": "1Gi"}'
[[ $extra == *--reserved-cpus* ]] || edit+=' | .kubeReservedCgroup = "/runtime" | .systemReservedCgroup = "/system"'
jq --arg dns "$dns" "$edit" $config >$config.new
mv $config.new $config
mkdir -p /etc/systemd/system/kubelet.service.d /etc/containerd
printf "[Service]\nEnvironment='KUBELET_EXTRA_ARGS=%s'\n" "$extra" >/etc/systemd/system/kubelet.service.d/30-kubelet-extra-args.conf
sed s,SANDBOX_IMAGE,ecr.test/pause, /etc/eks/containerd/containerd-config.toml >/etc/containerd/config.toml
