#!/bin/bash
# Makes a Slurm cluster of two nodes on one host. The second has a network of its own, and so its own ports.
set -euo pipefail
ip netns add b
ip link add to-b type veth peer name to-a netns b
ip address add 198.51.100.1/24 dev to-b
ip link set to-b up
nsenter --net=/run/netns/b sh -ec 'ip link set lo up; ip address add 198.51.100.2/24 dev to-a; ip link set to-a up; ip route add default via 198.51.100.1'
cat >/etc/slurm/slurm.conf <<END
ClusterName=lab
SlurmctldHost=$(hostname)(198.51.100.1)
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd-%n
SlurmdPidFile=/run/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=a NodeAddr=198.51.100.1 CPUs=4
NodeName=b NodeAddr=198.51.100.2 CPUs=4
PartitionName=all Nodes=ALL Default=YES
END
systemctl start munge slurmctld
systemd-run --quiet --unit=slurmd-a slurmd -D -N a
systemd-run --quiet --unit=slurmd-b nsenter --net=/run/netns/b slurmd -D -N b
