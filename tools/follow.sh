#!/usr/bin/env bash
# Adds a Kubernetes release to those that are measured, or moves a minor version to another patch. make follow does the rest.
set -euo pipefail
cd "$(dirname "$0")/.."
release=${1#v} table=internal/e2e/oracle/releases.tsv

fail() { echo "$*" >&2 && exit 1; }

[[ $release =~ ^1\.([0-9]+)\.[0-9]+$ ]] || fail "$1 is not a release such as 1.38.0."
minor=${BASH_REMATCH[1]}
newest=$(tail -n 1 $table | cut -d. -f2)
((minor <= newest + 1)) || fail "Follow 1.$((newest + 1)) first: the tables have no gaps."
! grep -q "^1\.$minor\..*conda$" $table || fail "1.$minor comes from conda-forge. Change its version in $table."

# This names the Go that the release needs, if that is newer than this one.
go mod download "k8s.io/kubelet@v0.${release#1.}"

if ((minor > newest)); then
  printf '%s\tsource\n' "$release" >>$table
else
  sed -i "s/^1\.$minor\.[0-9]*/$release/" $table
fi
if ((minor >= newest)); then
  go get k8s.io/{apimachinery,cluster-bootstrap,cri-api,kubelet}@"v0.${release#1.}"
  go mod tidy
fi
