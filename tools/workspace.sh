#!/usr/bin/env bash
# Makes a fresh copy of the demo, with a CLI config that finds only a new build of the provider.
# Usage: workspace.sh VERSION FOLDER
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
rm -rf "$2"
mkdir -p "$2"
cp "$root"/examples/demo/{main.tf,ca.pem} "$2"
"$root/tools/mirror.sh" "$1" "$2/mirror"
printf 'provider_installation {\n  filesystem_mirror {\n    path = "%s"\n  }\n}\n' "$2/mirror" >"$2/cli.tfrc"
