#!/bin/bash
# Does those things to a host that a bundle has to keep from one in use.
set -eu
echo "init-host $CONTAINER_ENGINE" >>/var/log/calls
mkdir -p /etc/sysctl.d
: >/etc/sysctl.d/99-usernetes.conf
sysctl --system
systemctl disable --now docker || true
