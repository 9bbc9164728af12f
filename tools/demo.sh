#!/usr/bin/env bash
# Prints the user data of examples/demo, and then one caught mistake. It needs no cloud account.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if ! cli=$(command -v terraform || command -v tofu); then
  if command -v micromamba >/dev/null; then
    "$root/tools/install.sh" tofu
    cli=$root/.tools/tofu/bin/tofu
  else
    cli=$root/.tools/hc-install/terraform
    mkdir -p "$(dirname "$cli")"
    [ -x "$cli" ] || go -C "$root/tools" tool hc-install install -version 1.15.5 -path "$(dirname "$cli")" terraform
  fi
fi

"$root/tools/workspace.sh" "$1" "$root/.tools/demo"
cd "$root/.tools/demo"
export TF_CLI_CONFIG_FILE=$PWD/cli.tfrc CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1
# The CLIs colour their output even into a pipe.
[ -t 1 ] || export TF_CLI_ARGS=-no-color
"$cli" init >/dev/null
"$cli" apply -auto-approve >/dev/null
printf '\n== The user data of examples/demo/main.tf\n\n'
"$cli" output -raw user_data
printf '\n== The same node with a label that would keep its kubelet from starting\n'
if { "$cli" plan -var 'labels={"node-role.kubernetes.io/gpu"="true"}' >/dev/null; } 2>&1; then
  echo "The plan should have failed." >&2
  exit 1
fi
