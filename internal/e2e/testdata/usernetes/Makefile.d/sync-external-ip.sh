#!/bin/bash
# Gives each Node its host's address, and lifts the taint that waits for that.
set -euo pipefail
kubectl get nodes -o json | jq -r '.items[].metadata | .name + " " + .labels["usernetes/host-ip"]' | while read -r name address; do
  kubectl patch node "$name" --subresource=status --type=merge -p "{\"status\": {\"addresses\": [{\"type\": \"ExternalIP\", \"address\": \"$address\"}]}}"
  kubectl taint node "$name" node.cloudprovider.kubernetes.io/uninitialized- || true
done
