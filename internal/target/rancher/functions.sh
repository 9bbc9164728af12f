enable_services() { systemctl daemon-reload; }
check_version() {
  local has
  has=$(PATH=$PATH:$programs "$program" --version) && systemctl cat "$service" >/dev/null || { echo "This host lacks $program or its unit $service. Set install = true."; return 1; }
  [[ $has = *" v$version"* ]] || { echo "This host has ${has%%$'\n'*}, and kubernetes_version is $version"; return 1; }
}
# The refusal lasts, since a later try may fall in an outage of that cluster.
refuse_second_cluster() {
  for _ in 1 2 3; do
    if [ -e $home/refused ] || [ "$(curl --insecure --silent --noproxy '*' --max-time 5 "https://$endpoint/ping")" = pong ]; then
      touch $home/refused
      echo "A cluster already answers at $endpoint, and this node would start a second one. Give it role = \"control_plane\" to join, or remove $home/refused if that cluster is gone."
      return 1
    fi
    sleep 1
  done
}
# The unit is ready once the node has joined, and has no time limit of its own. A later try leaves it at its work.
start_program() {
  local action=start
  step "checking the version of $program" check_version || return
  if [ ! -e $home/started ]; then
    [[ -z $endpoint || -e $joined_file ]] || step "checking that no cluster answers at $endpoint" refuse_second_cluster || return
    action=restart
  fi
  systemctl enable "$service" && systemctl "$action" --no-block "$service" && touch $home/started && sync || return
  step "waiting for $service, whose log is in journalctl -u $service" timeout 600 systemctl start "$service"
}
