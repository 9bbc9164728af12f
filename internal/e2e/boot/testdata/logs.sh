#!/bin/bash
# Prints, on a node, what may explain a failed test.
set +e
part() {
  echo "==> $1"
  "${@:2}" 2>&1 | cut -c-300
}
part 'failed units' systemctl --failed --no-legend
part cloud-init tail -n 25 /var/log/cloud-init-output.log
part nodeconfig journalctl --quiet --lines=60 --unit='nodeconfig-*'
part containerd journalctl --quiet --lines=15 --unit=containerd
part kubelet journalctl --quiet --lines=15 --unit=kubelet
part k3s journalctl --quiet --lines=25 --unit='k3s*' --unit='rke2*'
part warnings journalctl --quiet --lines=10 --priority=warning
part pods find /var/log/pods -name '*.log' -size +0 -exec tail -v -n 3 {} +
true
