#!/bin/bash
# Prepares this node and runs kubeadm. It stops at the first step that fails, and is safe to run again.
# With the argument "before" or "after" it does only the steps on that side of kubeadm.
set -Eeuo pipefail
shopt -s nullglob
home=/var/lib/nodeconfig
log=/var/log/nodeconfig.log
declare verb config endpoint options
# shellcheck source=/dev/null
. $home/settings

say() { echo "nodeconfig: $*"; }

# step runs a command with its output in the log too.
step() {
  say "$1" | tee -a $log
  "${@:2}" 2>&1 | tee -a $log || {
    say "FAILED: $1. Nothing further was run. See $log" | tee -a $log >&2
    exit 1
  }
}

# answers is true if an API server is behind the endpoint. A load balancer without one is not enough.
answers() {
  if command -v curl >/dev/null; then
    [[ $(curl --insecure --silent --noproxy '*' --max-time 5 --output /dev/null --write-out '%{http_code}' "https://$endpoint/version") =~ ^(200|401|403)$ ]]
  else
    local host=${endpoint%:*}
    timeout 5 bash -c ": </dev/tcp/${host//[][]/}/${endpoint##*:}" 2>/dev/null
  fi
}

refuse_second_cluster() {
  for _ in 1 2 3; do
    if answers; then
      say "A cluster already answers at $endpoint, and kubeadm init would start a second one. Give this node role = \"control_plane\" to join it."
      return 1
    fi
    sleep 1
  done
}

wait_for_cluster() {
  local tries=0
  until answers; do
    ((tries++ % 30)) || say "waiting for $endpoint"
    sleep 2
  done
}

run_all() {
  for script in "$home/$1"/*; do step "running $script" "$script"; done
}

(umask 077 && : >>$log)
if [ "${1:-before}" = before ] && [ ! -e $home/prepared ]; then
  [ ! -e $home/restore ] || step "setting the modes of the files" bash $home/restore
  run_all setup
  run_all before_kubelet
  touch $home/prepared
fi
if [ $# -eq 0 ] && [ ! -e $home/joined ]; then
  if [ "$verb" = init ] && [ -n "$endpoint" ]; then
    step "checking that no cluster answers at $endpoint" refuse_second_cluster
  elif [ -n "$endpoint" ]; then
    step "looking for the control plane" wait_for_cluster
  fi
  step "running kubeadm $verb" kubeadm "$verb" --config "$config" "${options[@]}"
  touch $home/joined
fi
if [ "${1:-after}" = after ] && [ ! -e $home/finished ]; then
  step "checking that the kubelet has joined" test -e /etc/kubernetes/kubelet.conf
  run_all after_kubelet
  touch $home/finished
fi
