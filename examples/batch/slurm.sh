#!/bin/bash
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
# Usage: sbatch slurm.sh COMMAND...
# Runs COMMAND on the first host, with KUBECONFIG set, while the job's cluster is up.
set -euo pipefail
u7s=${CHECKOUT:-$HOME/usernetes}/u7s

# Slurm starts this script on the job's first host, which is rank 0.
plane=$(bash "$u7s" address)
job=(--job "$SLURM_JOB_ID" --nodes "$SLURM_JOB_NUM_NODES" --control-plane "$plane")
# shellcheck disable=SC2016 # each task has its own rank
task=(bash -c 'exec bash "$0" "$1" --rank "$SLURM_PROCID" "${@:2}"' "$u7s")

# A task that is killed cannot clean up, so a second step does.
trap 'srun "${task[@]}" down "${job[@]}"' EXIT
srun --kill-on-bad-exit "${task[@]}" run "${job[@]}" -- "$@"
