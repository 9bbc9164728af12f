#!/bin/bash
# Prepares this host for one tenant's rootless node, and starts the node as its user.
set -euo pipefail
here=$(dirname "$0")
declare name user source revision
# shellcheck source=/dev/null
. "$here/settings"
folder=/var/lib/usernetes/$name

id "$user" >/dev/null 2>&1 || useradd --create-home --shell /bin/bash "$user"
if ! command -v git >/dev/null; then
  if command -v dnf >/dev/null; then dnf install -y git; else apt-get update && apt-get install -y git; fi
fi
# Root runs a script of the checkout, so it keeps a copy that the tenant cannot change.
if [ ! -e "$here/checkout/Makefile" ]; then
  git init --quiet "$here/checkout"
  git -C "$here/checkout" fetch --quiet --depth 1 "$source" "$revision"
  git -C "$here/checkout" checkout --quiet FETCH_HEAD
fi
bash "$here/checkout/init-host/init-host.root.sh"
if [ ! -d "$folder" ]; then
  mkdir -p "$folder.new"
  cp -R "$here/checkout/." "$here/files/." "$folder.new"
  chown -R "$user:" "$folder.new"
  chmod 700 "$folder.new"
  mv "$folder.new" "$folder"
fi

uid=$(id -u "$user")
loginctl enable-linger "$user"
systemctl start "user@$uid.service"
cat >"/etc/systemd/system/usernetes-$name.service" <<END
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
User=$user
Environment=XDG_RUNTIME_DIR=/run/user/$uid DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/$uid/bus
ExecStart=/bin/bash $folder/u7s up

[Install]
WantedBy=multi-user.target
END
runuser -u "$user" -- env HOME="$(getent passwd "$user" | cut -d: -f6)" XDG_RUNTIME_DIR="/run/user/$uid" DBUS_SESSION_BUS_ADDRESS="unix:path=/run/user/$uid/bus" \
  bash "$folder/init-host/init-host.rootless.sh"
systemctl daemon-reload
systemctl enable --now --no-block "usernetes-$name.service"
