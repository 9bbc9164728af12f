#!/usr/bin/env bash
# Runs a command whose Go code is compiled without optimizing, which takes a third less time.
# It is for the tools of the tests, and never for the provider.
GOFLAGS="${GOFLAGS:-} -trimpath '-gcflags=all=-N -l -dwarf=false' '-ldflags=-s -w'" CGO_ENABLED=0 exec "$@"
