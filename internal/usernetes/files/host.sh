#!/bin/bash
# Brings one tenant's rootless node on this host to the files beside this script. It touches no other tenant.
# --boot does not wait for the node, --check only lists what differs, and --down takes the tenant away.
set -euo pipefail
umask 022
export PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
here=$(dirname "$0") option=${1:-}
declare name user source revision
# shellcheck source=/dev/null
. "$here/settings"
home=/var/lib/nodeconfig/usernetes
state=$home/$name folder=/var/lib/usernetes/$name unit=usernetes-$name.service
unit_file=/etc/systemd/system/$unit

say() { echo "nodeconfig: $name: $*"; }
fail() { say "$*" >&2 && exit 1; }

# The tenant may have put a link anywhere in its folder, so root does nothing there under its own id.
as_tenant() {
  runuser -u "$user" -- env HOME="$(getent passwd "$user" | cut -d: -f6)" XDG_RUNTIME_DIR="/run/user/$uid" DBUS_SESSION_BUS_ADDRESS="unix:path=/run/user/$uid/bus" "$@" 8>&- 9>&-
}

wanted_files() { find "$here/files" -type f -printf '%P\n' | sort; }
has_file() { as_tenant cmp -s - "$folder/$1" <"$here/files/$1"; }

unit_text() {
  cat <<END
[Unit]
Description=Usernetes node of $name
Requires=user@$uid.service
Wants=network-online.target
After=user@$uid.service network-online.target

[Service]
Type=exec
RemainAfterExit=yes
Restart=on-failure
RestartSec=30
User=$uid
Environment=XDG_RUNTIME_DIR=/run/user/$uid DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/$uid/bus
ExecStart=/bin/bash $folder/u7s up

[Install]
WantedBy=multi-user.target
END
}

property() { systemctl show --value --property="$1" "$unit"; }
node_runs() { as_tenant timeout 120 make --silent -C "$folder" nodeconfig-joined >/dev/null 2>&1; }

# A folder of an earlier release has no digests, and its files have to do.
refusals() {
  local file
  [ -d "$folder" ] || return 0
  if [ "$(stat -c %u "$folder")" != "$uid" ]; then
    echo user
  elif as_tenant test -e "$folder/nodeconfig/fixed"; then
    { as_tenant cat "$folder/nodeconfig/fixed" && cat "$here/files/nodeconfig/fixed"; } | sort | uniq -u | cut -d' ' -f2 | sort -u
  else
    for file in $(wanted_files | grep -E '^kubeadm-config|^nodeconfig/(bundle.env|base-image|kubeadm-join|patches|setup)'); do has_file "$file" || echo "$file"; done
  fi
}

differences() {
  local file
  [ -d "$folder" ] || { echo "the tenant is not set up" && return; }
  for file in $(wanted_files); do has_file "$file" || echo "$folder/$file differs"; done
  unit_text | cmp -s - "$unit_file" || echo "$unit_file differs"
  { systemctl is-enabled --quiet "$unit" && [ "$(property SubState)" = exited ] && node_runs; } || echo "the node is not up"
}

# These reach what root fetches for this tenant, and are installed nowhere.
load_site() {
  local store trusted=/run/nodeconfig-usernetes-$name.pem # where apt's own user can read it
  # shellcheck source=/dev/null
  [ ! -e "$here/files/nodeconfig/proxy.env" ] || { set -a && . "$here/files/nodeconfig/proxy.env" && set +a; }
  [ -e "$here/files/nodeconfig/cas.crt" ] || return 0
  for store in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt "$here/files/nodeconfig/cas.crt"; do [ ! -e "$store" ] || cat "$store"; done >"$trusted"
  echo "Acquire::https::CAInfo \"$trusted\";" >"$state/apt.conf"
  export SSL_CERT_FILE=$trusted GIT_SSL_CAINFO=$trusted CURL_CA_BUNDLE=$trusted APT_CONFIG=$state/apt.conf
}

# Root runs a script of the checkout, so it keeps a copy that the tenant cannot change.
fetch_checkout() {
  if ! command -v git >/dev/null; then
    if command -v dnf >/dev/null; then dnf install -y git; else apt-get update && apt-get install -y git; fi
  fi
  rm -rf "$state/checkout"
  git init --quiet "$state/checkout"
  timeout 600 git -C "$state/checkout" fetch --quiet --depth 1 "$source" "$revision"
  git -C "$state/checkout" checkout --quiet FETCH_HEAD
}

# Usernetes' script is for a host of its own (init-host/init-host.root.sh). These functions stand in front of what would harm
# one that is in use: it switches Docker off, and loads every sysctl again. A host that has the programs needs no packages.
# shellcheck disable=SC2329 # that script calls them
set_host_up() (
  local -A engines=([docker]=dockerd-rootless-setuptool.sh [podman]=podman-compose [nerdctl]=nerdctl)
  if [ "$CONTAINER_ENGINE" = docker ] && hash dockerd 2>/dev/null && ! hash "${engines[docker]}" 2>/dev/null; then
    fail "this host's Docker has no ${engines[docker]} on the path, so Usernetes would install another Docker over it. Install that script, or use podman"
  fi
  if systemctl is-active --quiet docker || systemctl is-enabled --quiet docker 2>/dev/null; then
    systemctl() { [[ $1 = disable && $* = *docker* ]] || command systemctl "$@"; }
    export -f systemctl
  fi
  sysctl() { if [ "$1" = --system ]; then command sysctl -p /etc/sysctl.d/99-usernetes.conf; else command sysctl "$@"; fi; }
  export -f sysctl
  if hash git make jq newuidmap "${engines[$CONTAINER_ENGINE]}" 2>/dev/null; then
    apt-get() { :; }
    dnf() { :; }
    export -f apt-get dnf
  fi
  bash "$state/checkout/init-host/init-host.root.sh"
)

# A directory gives its accounts no home and no subordinate ids, without which no container starts.
set_account_up() {
  local file account_home range
  if [ -z "$uid" ]; then
    [[ $user != *@* ]] || fail "this host does not know the account $user. Join it to that directory first"
    useradd --create-home --shell /bin/bash "$user"
    uid=$(id -u "$user")
  fi
  account_home=$(getent passwd "$user" | cut -d: -f6)
  [ -e "$account_home" ] || install -d -m 700 -o "$uid" -g "$(id -g "$user")" "$account_home"
  ! grep -qs '^subid:.*sss' /etc/nsswitch.conf || return 0
  for file in /etc/subuid /etc/subgid; do
    touch $file
    range=$(awk -F: -v user="$user" -v uid="$uid" 'BEGIN { free = 2147483648 } $1 == user || $1 == uid { has = 1 } $2 + $3 > free { free = $2 + $3 }
      END { if (!has) printf "%s:%.0f:65536\n", uid, free }' $file)
    [ -z "$range" ] || echo "$range" >>$file
  done
}

# Docker's and nerdctl's daemons pull the images, so they need what u7s gives the client.
# shellcheck disable=SC2016 # the tenant's shell expands them
set_engine_up() {
  as_tenant bash -ec 'cd "$1"; umask 077
for service in docker containerd buildkit; do
  file=~/.config/systemd/user/$service.service.d/usernetes-$2.conf
  [ "$CONTAINER_ENGINE" != podman ] && [[ -e nodeconfig/proxy.env || -e nodeconfig/cas.crt ]] || continue
  mkdir -p "${file%/*}"
  printf "[Service]\nEnvironmentFile=-$1/nodeconfig/proxy.env\n" >"$file"
  [ ! -e nodeconfig/cas.crt ] || echo "Environment=SSL_CERT_DIR=/etc/ssl/certs:/etc/pki/tls/certs:$1/nodeconfig/cas.d" >>"$file"
done
[ ! -e nodeconfig/cas.crt ] || install -D nodeconfig/cas.crt nodeconfig/cas.d/cas.crt
unset SSL_CERT_FILE GIT_SSL_CAINFO CURL_CA_BUNDLE APT_CONFIG
# It would stop at a Docker of the host that the account can reach (moby, contrib/dockerd-rootless-setuptool.sh).
dockerd-rootless-setuptool.sh() { command dockerd-rootless-setuptool.sh "$@" --force; }
export -f dockerd-rootless-setuptool.sh
bash init-host/init-host.rootless.sh' - "$folder" "$name"
  reload_engine
}

has_other_tenant() { [ -n "$(find /var/lib/usernetes -mindepth 1 -maxdepth 1 -uid "$uid" ! -name "$name" ! -name '*.new')" ]; }

# A daemon that was running has not read its drop-in.
reload_engine() {
  local service
  for service in docker containerd buildkit; do
    [ "$(as_tenant systemctl --user show --value --property=NeedDaemonReload $service 2>/dev/null)" = yes ] || continue
    as_tenant systemctl --user is-active --quiet $service || continue
    ! has_other_tenant || fail "the engine has to restart for proxy and trusted_cas, and $user runs another tenant with it. Give each tenant its own user"
    as_tenant systemctl --user daemon-reload
    as_tenant systemctl --user try-restart docker containerd buildkit 2>/dev/null || true
    return
  done
}

write_files() { tar -C "$here/files" -c . | as_tenant tar -x --no-overwrite-dir -C "$1"; }

set_up() {
  load_site
  fetch_checkout
  flock 8 # two tenants share what follows
  if [ ! -e "$home/.host-$CONTAINER_ENGINE" ]; then
    say "setting the host up"
    set_host_up 8>&- 9>&-
    touch "$home/.host-$CONTAINER_ENGINE"
  fi
  set_account_up
  flock --unlock 8
  rm -rf "$folder.new"
  install -d /var/lib/usernetes
  install -d -m 700 -o "$uid" -g "$(id -g "$user")" "$folder.new"
  tar -C "$state/checkout" -c . | as_tenant tar -x --no-overwrite-dir -C "$folder.new"
  write_files "$folder.new"
  mv "$folder.new" "$folder"
}

start() {
  loginctl enable-linger "$user"
  systemctl start "user@$uid.service"
  [ -e "$unit_file" ] || set_engine_up
  unit_text >"$unit_file"
  systemctl daemon-reload
  systemctl enable --quiet "$unit"
  systemctl restart "$unit"
}

# Every step of u7s has a limit, so its unit comes to one of these states.
await_node() {
  say "waiting for the node"
  while [ "$(property SubState)" = running ]; do sleep 1; done
  if [ "$(property SubState)" != exited ]; then
    journalctl --quiet --no-pager --output=cat --lines=30 --unit="$unit" >&2
    fail "the node has not come up. $unit goes on trying"
  fi
  say "the node is up"
}

take_down() {
  [ ! -e "$unit_file" ] || systemctl disable --quiet --now "$unit"
  [ ! -d "$folder" ] || uid=$(stat -c %u "$folder")
  if [ ! -d "$folder" ]; then
    :
  elif ! user=$(id -nu "$uid" 2>/dev/null); then
    systemctl stop "user@$uid.service"
    say "the account with the id $uid is gone. Its processes are stopped, and the node's data stays in its home"
  else
    systemctl start "user@$uid.service"
    # Without a unit no node was ever started.
    [ ! -e "$unit_file" ] || as_tenant bash "$folder/u7s" down || fail "the node could not be taken down"
    # shellcheck disable=SC2016 # the tenant's shell expands it
    as_tenant bash -c 'rm -f ~/.config/systemd/user/*.service.d/usernetes-$1.conf' - "$name"
    has_other_tenant || reload_engine
  fi
  rm -rf "$folder" "$folder.new" "$state" "$unit_file"
  systemctl daemon-reload
  systemctl reset-failed "$unit" 2>/dev/null || true
  say "the tenant is gone"
}

[[ $# -le 1 && $option =~ ^(--boot|--check|--down)?$ ]] || fail "the options are --check and --down"
cd /
exec 8>/run/nodeconfig-usernetes.lock 9>"/run/nodeconfig-usernetes-$name.lock"
flock 9
uid=$(id -u "$user" 2>/dev/null || true)
if [ "$option" = --down ]; then
  take_down
  exit
fi
refused=$(refusals | sed 's/$/ has changed, and cannot change on a node that has been made. Run this with --down first, which deletes the node and its data/')
found=${refused:-$(differences)}
if [ -z "$found" ]; then
  say "nothing differs"
elif [[ $option = --check || -n $refused ]]; then
  while IFS= read -r line; do say "$line"; done <<<"$found"
  [ "$option" != --check ] || exit 2
  exit 1
else
  install -d $home
  install -d -m 700 "$state"
  if [ -d "$folder" ]; then write_files "$folder"; else set_up; fi
  start
  [ "$option" = --boot ] || await_node
fi
