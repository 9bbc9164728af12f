#!/bin/bash
# Notes the port that flannel's backend would get, and how many nodes it would find.
echo "$PORT_FLANNEL $(kubectl get nodes -o name | wc -l)" >/run/flannel
