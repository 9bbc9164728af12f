# answers is true if an API server is behind the endpoint. A load balancer without one is not enough.
answers() {
  if command -v curl >/dev/null; then
    [[ $(curl --insecure --silent --noproxy '*' --max-time 5 --output /dev/null --write-out '%{http_code}' "https://$endpoint/version") =~ ^(200|401|403)$ ]]
  else
    local host=${endpoint%:*}
    timeout 5 bash -c ": </dev/tcp/${host//[][]/}/${endpoint##*:}" 2>/dev/null
  fi
}

# The refusal lasts, since a later try may fall in an outage of that cluster.
refuse_second_cluster() {
  for _ in 1 2 3; do
    if [ -e $home/refused ] || answers; then
      touch $home/refused
      echo "A cluster already answers at $endpoint, and kubeadm init would start a second one. Give this node role = \"control_plane\" to join it, or remove $home/refused if that cluster is gone."
      return 1
    fi
    sleep 1
  done
}

wait_for_cluster() {
  local tries=0
  until answers; do
    ! is_stopping || return 1
    ((tries++ % 30)) || echo "waiting for $endpoint"
    sleep 2
  done
}

# kubeadm starts a disabled kubelet, and only warns that the next boot will not.
enable_services() {
  local services=("$runtime" kubelet)
  [ ! -S /run/crio/crio.sock ] || services=(kubelet)
  for service in "${services[@]}"; do
    [ "$(systemctl is-enabled "$service" 2>/dev/null)" != disabled ] || systemctl enable "$service" || return
  done
  ! systemctl is-enabled --quiet "$runtime" 2>/dev/null || systemctl start "$runtime"
}

# An init node with an API server and no etcd of its own may have data in an external one.
holds_data() {
  local dir
  dir=$(sed -n 's/^ *- --data-dir=//p' $k8s/manifests/etcd.yaml 2>/dev/null)
  [[ -e /var/lib/etcd/member || -n $dir && -e $dir/member || $verb = init && -z $dir && -e $k8s/manifests/kube-apiserver.yaml ]]
}

# The kubelet writes its kubeconfig before it has the certificate.
has_joined() {
  local file
  [ "$verb" = join ] && file=$(sed -n 's/^ *client-certificate: //p' $k8s/kubelet.conf 2>/dev/null) && [ -e "${file:-/}" ]
}

# copy_given FROM TO copies what is missing of the folders that kubeadm reset empties.
copy_given() {
  for dir in $k8s/pki $k8s/manifests /var/lib/kubelet; do
    [ ! -d "$1$dir" ] || { mkdir -p "$2$dir" && cp -aux "$1$dir/." "$2$dir"; } || return
  done
}

keep_given() {
  rm -rf $home/given.new && mkdir -m 700 $home/given.new && copy_given "" $home/given.new && sync && mv $home/given.new $home/given && sync $home
}

undo() { kubeadm reset --force --skip-phases=remove-etcd-member "${reset_options[@]}" && copy_given $home/given ""; }

call_kubeadm() {
  [ ! -e $home/stale-member ] || [ $# != 0 ] || step "looking for this host's old etcd member" bash $home/stale-member "$config" || return
  step "running kubeadm $verb" kubeadm "$verb" --config "$config" "${options[@]}" "$@"
}

# The folder "given" shows that the node was clean before a first attempt of ours, and "left" how the last one ended.
run_kubeadm() {
  local resume=()
  if [ ! -e $home/given ]; then
    [ -e $k8s/kubelet.conf ] || holds_data || step "keeping the given files" keep_given || return
  elif [ -e $home/left ] && [ -e $k8s/admin.conf ] && [ "$(cksum <$k8s/admin.conf)" != "$(cat $home/left)" ]; then
    say "kubeadm has been run by hand since the last attempt, and its cluster is left alone"
    return
  elif has_joined; then
    resume=("--skip-phases=$skipped,kubelet-start")
  elif holds_data; then
    resume=("--skip-phases=$skipped")
  else
    step "undoing the last attempt" undo || return
  fi
  if [ -n "$endpoint" ] && [ "$verb" = join ]; then
    step "looking for the control plane" wait_for_cluster || return
  elif [ -n "$endpoint" ] && [ ${#resume[@]} = 0 ]; then
    step "checking that no cluster answers at $endpoint" refuse_second_cluster || return
  fi
  rm -f $home/left
  call_kubeadm "${resume[@]}" || {
    cksum 2>/dev/null <$k8s/admin.conf >$home/left || : >$home/left
    return 1
  }
}
