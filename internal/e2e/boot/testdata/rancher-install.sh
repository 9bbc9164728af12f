#!/bin/sh
# Stands in for the installers of k3s and RKE2, whose options and units it has. The lab puts its own variables in front.
# shellcheck disable=SC2154
set -eu
bin=/usr/local/bin
[ -w $bin ] || bin=/opt/bin
mkdir -p $bin
curl --fail --silent --show-error --output "$bin/$program" "https://get.$program.io/binary"
chmod 755 "$bin/$program"
write_unit() {
  name=$1
  shift
  cat >"/etc/systemd/system/$name.service" <<UNIT
[Unit]
Wants=network-online.target
After=network-online.target
[Install]
WantedBy=multi-user.target
[Service]
Type=notify
Environment=STANDIN_SUPERVISOR=$supervisor "STANDIN_KUBELET_ARGS=$kubelet_args"
EnvironmentFile=-/etc/default/%N
EnvironmentFile=-/etc/systemd/system/%N.service.env
KillMode=process
Delegate=yes
TimeoutStartSec=0
Restart=always
RestartSec=5s
ExecStart=$bin/$program $*
UNIT
  systemctl daemon-reload
}
if [ "$program" = rke2 ]; then
  echo "${INSTALL_RKE2_VERSION:-$INSTALL_RKE2_CHANNEL.3+rke2r1}" | tee /etc/standin-version >>/var/log/installs
  write_unit rke2-server server
  write_unit rke2-agent agent
  exit
fi
echo "${INSTALL_K3S_VERSION:-$INSTALL_K3S_CHANNEL.3+k3s1}" | tee /etc/standin-version >>/var/log/installs
service=k3s
[ "$1" = server ] || service=k3s-agent
(umask 077 && env | grep -iE '^(K3S_|(no|http|https)_proxy)' >/etc/systemd/system/$service.service.env) || true
write_unit $service "$@"
[ "${INSTALL_K3S_SKIP_ENABLE:-}" != true ] || exit 0
systemctl enable $service
[ "${INSTALL_K3S_SKIP_START:-}" = true ] || systemctl restart $service
