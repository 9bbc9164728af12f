flags_env=/var/lib/kubelet/kubeadm-flags.env

# The runner has to finish a join that it has begun.
has_joined() { [ -e $k8s/kubelet.conf ] && { [ -e $home/joined ] || [ ! -e $home/given ]; }; }

# An attempt that is undone gets its keys and static pods back from this copy.
before_joining() {
  local dir
  for dir in $k8s/pki $k8s/manifests /var/lib/kubelet; do
    [ ! -d $home/given ] || [ ! -d "$stage$dir" ] || { mkdir -p "$home/given$dir" && cp -a "$stage$dir/." "$home/given$dir"; }
  done
}

# pod_flag POD FLAG prints the value that counts.
pod_flag() { sed -nE "s/^ *- '?--$2=(.*[^'])'?\$/\\1/p" "$k8s/manifests/$1.yaml" 2>/dev/null | tail -n 1 || true; }
expect_flag() { [ "$(pod_flag "$1" "$2")" = "$3" ] || cannot "$4"; }
# expect_port POD FLAG STANDARD PORT INPUT
expect_port() { [ "$({ echo "$3" && pod_flag "$1" "$2"; } | tail -n 1 | sed 's/.*://')" = "$4" ] || cannot "$5"; }

# shows TEXT FILE... reports whether a node without a record has a sign of a setting.
shows() { grep -qsF -e "$@"; }

expect_role() {
  local role=worker
  [ ! -e $k8s/manifests/kube-apiserver.yaml ] || role=control_plane
  [ $role = "$1" ] || cannot kubeadm.role
}

expect_ca() {
  local hash
  hash=$(openssl x509 -pubkey -noout -in "$1" | grep -v ^- | base64 -d | sha256sum | cut -c-64) || true
  [[ " ${*:3} " = *" sha256:$hash "* ]] || echo "this node is in another cluster than that of $2"
}

expect_name() {
  local file
  file=$(sed -n 's/^ *client-certificate: //p' $k8s/kubelet.conf)
  [ -z "$file" ] || [[ $(openssl x509 -noout -subject -in "$file") = *"system:node:$1" ]] || cannot kubeadm.node_name
}

expect_version() { [[ $(kubelet --version) = *" v$1."* ]] || echo "this node has $(kubelet --version), and kubernetes_version is $1. Upgrade it with kubeadm first"; }

kubeadm_flags() { sed -n 's/^KUBELET_KUBEADM_ARGS="\(.*\)"$/\1/p' $flags_env | words; }
words() { tr -s ' ' '\n' | grep . || true; }
own_flags() { flag_files | grep "^$home/flags/" | xargs -r cat 2>/dev/null | words || true; }

program_differences() {
  own_flags | grep -vxFf <(kubeadm_flags) | sed "s|=.*| is missing from $flags_env|" || true
  ! has_other_flags || echo "the kubelet runs with other flags"
  lost_settings
}

# Ours go last, where they beat kubeadm's own, which count again once ours are gone.
give_flags() {
  own_flags | tee $stage/own | sed 's/^/ /' >>$undo/flags
  { kubeadm_flags | grep -vxFf <(words <$undo/flags) || true; } | cat - $stage/own | paste -sd' ' >$stage/line
  { grep -v ^KUBELET_KUBEADM_ARGS= $flags_env || true; } >$stage/env
  printf 'KUBELET_KUBEADM_ARGS="%s"\n' "$(cat $stage/line)" >>$stage/env
  chmod --reference=$flags_env $stage/env
  cmp -s $stage/env $flags_env || { keep $flags_env && put $stage/env $flags_env; }
}

kubelet_words() { tr '\0' '\n' 2>/dev/null <"/proc/$(main_pid "$kubelet")/cmdline" || true; }

expect_only() {
  ! kubelet_words | grep -E "^--${1}(=|\$)" | grep -vxFf <(echo "$2" && flags_in "$home"/flags/* "$home"/kubelet.flags.d/*) >/dev/null ||
    echo "the host gives the kubelet a --$1 of its own, and it takes only one. Put that flag in kubelet.flags"
}

# A static pod reads most of its files only as it starts, such as an audit policy.
note_readers() {
  local pod dir
  for pod in etcd kube-apiserver kube-controller-manager kube-scheduler; do
    while IFS= read -r dir; do
      [[ $1/ != "${dir%/}"/* ]] || touch "$undo/pod.$pod"
    done < <(sed -n 's/^ *path: //p' $k8s/manifests/$pod.yaml 2>/dev/null)
  done
}

# A tenant's pod of that name has another network.
pod_pid() { pgrep --ns 1 --nslist net --full "^$1 " || true; }
pod_stays_up() {
  local pid
  pid=$(pod_pid "$1") && [ -n "$pid" ] && sleep 12 && [ "$(pod_pid "$1")" = "$pid" ]
}

# The kubelet starts a pod whose process has ended, and a new kubelet does so without a back-off.
restart_readers() {
  local pod pid deadline
  for pod in "$undo"/pod.*; do
    pod=${pod##*.}
    say "restarting $pod"
    for pid in $(pod_pid "$pod"); do kill "$pid" && { timeout 30 tail --pid="$pid" -f /dev/null || kill -KILL "$pid"; }; done
    systemctl reset-failed "$kubelet" && systemctl restart "$kubelet"
    deadline=$((SECONDS + 90))
    until pod_stays_up "$pod"; do
      [ $SECONDS -lt $deadline ] || fail "$pod has not come back. See /var/log/pods"
      sleep 1
    done
  done
}
