#!/bin/bash
# install PROGRAM COMMAND SERVICE VERSION runs the makers' installer, which neither enables nor starts anything.
set -euo pipefail
program=$1 command=$2 service=$3 version=$4
PATH=$PATH:/usr/local/bin:/opt/bin:/opt/rke2/bin
# On a node that runs, the installer would drop the arguments and variables of its first call.
! systemctl is-active --quiet "$service" || exit 0
if systemctl cat "$service" >/dev/null 2>&1 && [[ $("$program" --version) = *" $version"[.\ ]* ]]; then exit; fi
prefix=INSTALL_${program^^}
if [[ $version = *+* ]]; then export "${prefix}_VERSION=$version"; else export "${prefix}_CHANNEL=$version"; fi
script=$(mktemp)
trap 'rm -f "$script"' EXIT
curl --fail --silent --show-error --location --retry 5 --output "$script" "https://get.$program.io"
if [ "$program" = k3s ]; then
  [ -w /usr/local/bin ] || mkdir -p /opt/bin
  INSTALL_K3S_SKIP_START=true INSTALL_K3S_SKIP_ENABLE=true sh "$script" "$command"
  # It has copied the proxy's variables there, where they would outlast the configuration's.
  sed -i '/^\(no\|http\|https\)_proxy=/Id' "/etc/systemd/system/$service.service.env"
else
  INSTALL_RKE2_TYPE=$command sh "$script"
fi
systemctl daemon-reload
