#!/usr/bin/env bash
# Generates the docs from the schema, templates/ and examples/. Usage: docs.sh VERSION FOLDER
# FOLDER is relative to the top of the checkout, and is emptied first.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$root/.tools/docs-work
"$root/tools/install.sh" terraform
"$root/tools/workspace.sh" "$1" "$work"
export TF_CLI_CONFIG_FILE=$work/cli.tfrc CHECKPOINT_DISABLE=1 PATH=$root/.tools/terraform/bin:$PATH
terraform -chdir="$work" init >/dev/null
# tfplugindocs wants the bare provider name, and fails on a type that does not start with it.
# Users write a block of the nesting mode group as they do a single one, so the pages show both alike.
terraform -chdir="$work" providers schema -json |
  jq '.provider_schemas |= {nodeconfig: (.[] | del(.data_source_schemas.usernetes_bundle))} |
    (.. | objects | select(.nesting_mode == "group") | .nesting_mode) = "single"' >"$work/schema.json"
rm -rf "${root:?}/$2"
"$root/tools/quick.sh" go -C "$root/tools" tool tfplugindocs generate --provider-dir "$root" --provider-name nodeconfig \
  --providers-schema "$work/schema.json" --rendered-website-dir "$2" >"$work/log" || { cat "$work/log" && exit 1; }
cd "$root"
go run ./internal/docgen "$2"
