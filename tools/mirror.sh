#!/usr/bin/env bash
# Builds the provider into a filesystem mirror, under the registry that each CLI assumes.
# Usage: mirror.sh VERSION FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
echo "Building the provider. The first build takes a few minutes." >&2
built=''
for host in registry.terraform.io registry.opentofu.org; do
  binary=$2/$host/nodeconfig/nodeconfig/$1/$(go env GOOS)_$(go env GOARCH)/terraform-provider-nodeconfig_v$1$(go env GOEXE)
  mkdir -p "$(dirname "$binary")"
  rm -f "$binary"
  if [ -z "$built" ]; then go build -buildvcs=false -ldflags "-s -w -X main.version=$1" -o "$binary" .; else cp "$built" "$binary"; fi
  built=$binary
done
