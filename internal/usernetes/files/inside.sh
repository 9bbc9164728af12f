#!/bin/bash
# The steps that run inside the node, where the checkout is /usernetes.
set -euo pipefail
own=/usernetes/nodeconfig
set -a
# shellcheck source=/dev/null
. $own/bundle.env
# shellcheck source=/dev/null
. $own/node.env
set +a

case $1 in
running) ;;
joined) test -e /var/lib/nodeconfig/joined ;;
done) mkdir -p /var/lib/nodeconfig && touch /var/lib/nodeconfig/joined ;;
setup)
  # u7s comes here too when the engine fails to ask whether the node has joined.
  [ ! -e /var/lib/nodeconfig/joined ] || { echo "this node has joined, and is not reset" >&2 && exit 1; }
  [ -e /var/lib/nodeconfig/first-attempt ] || { mkdir -p /var/lib/nodeconfig && touch /var/lib/nodeconfig/first-attempt; }
  for _ in $(seq 120); do
    systemctl is-active --quiet containerd && break
    sleep 1
  done
  # What a failed attempt left behind would fail kubeadm's checks.
  [ ! -e /var/lib/kubelet/config.yaml ] || kubeadm reset --force
  bash $own/setup.sh
  ;;
credentials)
  # A job's workers all come at once. A host may be added at any time.
  [ -z "${NODE_COUNT:-}" ] || exec kubeadm token create --print-join-command
  [ -s /var/lib/nodeconfig/credentials ] || (umask 077 && kubeadm token create --ttl 0 --print-join-command >/var/lib/nodeconfig/credentials)
  cat /var/lib/nodeconfig/credentials
  ;;
reachable) curl --insecure --silent --noproxy '*' --max-time 5 --output /dev/null "https://$CONTROL_PLANE_IP:$PORT_KUBE_APISERVER/version" ;;
join)
  if [ -e $own/join.env ]; then
    set -a
    # shellcheck source=/dev/null
    . $own/join.env
    set +a
  else
    JOIN_TOKEN=$(sed -n 's/.*--token \([^ ]*\).*/\1/p' /usernetes/join-credentials)
    JOIN_CA_HASH=$(sed -n 's/.*--discovery-token-ca-cert-hash \([^ \r]*\).*/\1/p' /usernetes/join-credentials)
    export JOIN_TOKEN JOIN_CA_HASH
  fi
  # Usernetes restores /etc/hosts from this file when the node restarts.
  echo "$CONTROL_PLANE_IP $CONTROL_PLANE_NAME" >/etc/hosts.u7s
  grep -qxFf /etc/hosts.u7s /etc/hosts || cat /etc/hosts.u7s >>/etc/hosts
  (umask 077 && envsubst <$own/kubeadm-join.yaml >/tmp/kubeadm-join.yaml)
  kubeadm join --config /tmp/kubeadm-join.yaml
  ;;
fresh)
  # A kubelet gives its labels and taints only to a Node that it creates. The hosts' clocks may differ a little.
  node=(kubectl --kubeconfig=/etc/kubernetes/kubelet.conf get node "$NODE_NAME" --ignore-not-found)
  made=$("${node[@]}" -o 'jsonpath={.metadata.creationTimestamp}')
  [ -z "$made" ] || (($(date -d "$made" +%s) + 30 > $(stat -c %Y /var/lib/nodeconfig/first-attempt))) ||
    { echo "the cluster has an older Node of this name, with its old labels and taints. Run: kubectl delete node $NODE_NAME" >&2 && exit 1; }
  ;;
complete) [ "$(kubectl get nodes -o name | wc -l)" -ge "$NODE_COUNT" ] ;;
watch)
  printf '#!/bin/sh\nexport KUBECONFIG=/etc/kubernetes/admin.conf\ncd /usernetes\nwhile sleep 5; do bash %s finish; done\n' $own/inside.sh >/etc/nodeconfig-finish
  chmod 700 /etc/nodeconfig-finish
  printf '[Service]\nExecStart=/etc/nodeconfig-finish\nRestart=always\n[Install]\nWantedBy=multi-user.target\n' >/etc/systemd/system/nodeconfig-finish.service
  systemctl enable nodeconfig-finish.service
  systemctl start --no-block nodeconfig-finish.service
  ;;
finish)
  # A new worker has this taint until it is given its host's address. Its flannel may have started by then, with the private one.
  # The list is kept, so that flannel restarts even if this step is cut short.
  list=/var/lib/nodeconfig/unfinished
  kubectl get nodes -o jsonpath='{range .items[*]}{.metadata.name} {.spec.taints[*].key}{"\n"}{end}' |
    awk '/node.cloudprovider.kubernetes.io\/uninitialized/ { print $1 }' >>$list
  [ -s $list ] || exit 0
  bash /usernetes/Makefile.d/sync-external-ip.sh
  sort -u $list | xargs -I NODE kubectl delete pods --namespace=kube-flannel --field-selector=spec.nodeName=NODE --wait=false
  rm $list
  ;;
*) echo "no such step: $1" >&2 && exit 2 ;;
esac
