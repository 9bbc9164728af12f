#!/usr/bin/env bash
# Runs a command with the Go that the newest Kubernetes needs, which the go command takes from the module proxy.
# The provider itself builds with the older Go in go.mod.
GOTOOLCHAIN=go1.27.3+auto exec "$@"
