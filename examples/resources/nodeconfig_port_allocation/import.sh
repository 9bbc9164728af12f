#!/bin/sh
# Each tenant's api_server, etcd, kubelet and flannel ports. The JSON of a ports output works too.
terraform import nodeconfig_port_allocation.site 'alice=20443,20379,20250,20472;bob=20444,20380,20251,20473'
