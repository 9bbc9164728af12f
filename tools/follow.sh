#!/usr/bin/env bash
# Adds a Kubernetes release to those that are measured, or moves a minor version to another patch. make follow does the rest.
set -euo pipefail
cd "$(dirname "$0")/.."
release=${1#v} table=internal/e2e/oracle/releases.tsv

fail() { echo "$*" >&2 && exit 1; }

[[ $release =~ ^1\.([0-9]+)\.[0-9]+(-rc\.[0-9]+)?$ ]] || fail "$1 is not a release such as 1.39.0 or 1.39.0-rc.1."
minor=${BASH_REMATCH[1]}
newest=$(tail -n 1 $table | cut -d. -f2)
((minor <= newest + 1)) || fail "Follow 1.$((newest + 1)) first: the tables have no gaps."
! grep -q "^1\.$minor\..*conda$" $table || fail "1.$minor comes from conda-forge. Change its version in $table."

# A release that cannot be had stops the command before anything has changed.
tools/later-go.sh go list -m "k8s.io/kubernetes@v$release" >/dev/null

if ((minor > newest)); then
  printf '%s\tsource\n' "$release" >>$table
else
  sed -i "s/^1\.$minor\.[^[:space:]]*/$release/" $table
fi
# The fields come from the latest k8s.io/kubelet of the minor version, which may be out while the programs are still a candidate.
if ((minor >= newest)); then
  tools/later-go.sh go get -modfile=internal/kubelet/genfields/kubelet.mod "k8s.io/kubelet/config/v1beta1@v0.$minor"
fi
