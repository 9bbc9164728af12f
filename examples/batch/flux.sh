#!/bin/bash
# flux: --nodes=2
# Usage: flux batch flux.sh COMMAND...
# Runs COMMAND on the first host, with KUBECONFIG set, while the job's cluster is up.
set -euo pipefail
u7s=${CHECKOUT:-$HOME/usernetes}/u7s

plane=$(bash "$u7s" address)
nodes=$(flux getattr size)
# A job's id is not ASCII, so its decimal form names the project.
job=(--job "$(flux job id --to=dec "$(flux getattr jobid)")" --nodes "$nodes" --control-plane "$plane")
# shellcheck disable=SC2016 # each task has its own rank
task=(bash -c 'exec bash "$0" "$1" --rank "${FLUX_TASK_RANK:-$(flux getattr rank)}" "${@:2}"' "$u7s")

# A task that is killed cannot clean up, so a second command does.
trap 'flux exec -r all "${task[@]}" down "${job[@]}"' EXIT
flux run --nodes="$nodes" --tasks-per-node=1 -o exit-on-error -o exit-timeout=none "${task[@]}" run "${job[@]}" -- "$@"
