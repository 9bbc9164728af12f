#!/usr/bin/env bash
# Writes the table of sysctls from Debian's kernels. Each is booted in an emulator, with no network or disk, and tried there.
# Usage: sysctls.sh TABLE
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/.tools
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
busybox=$tools/debian/bin/busybox

# Each of these adds sysctls as it loads, but for the first, which several of them need.
modules=(crc32c_generic br_netfilter nf_conntrack nf_flow_table nf_log_syslog ip_vs ip_vs_lblc ip_vs_lblcr sctp dccp mpls_router rds rds_tcp smc tipc vrf
  xfrm_user sunrpc rpcrdma rdma_ucm iw_cm nfs nfsv4 lockd xfs fuse md_mod scsi_mod binfmt_misc)

go -C "$root" build -o "$work/gensysctls" ./internal/sysctl/gensysctls
for system in "$tools"/boot-kernels/*/; do
  kernel=$(find "$system" -type f -name 'vmlinuz*')
  drivers=$(dirname "$(find "$system" -name modules.order)")
  release=${drivers##*/}
  guest=$work/$release
  mkdir -p "$guest"/{proc,lib/modules}
  (cd "$drivers" && mkdir "$guest/lib/modules/$release" &&
    cp -a --parents kernel/{net,fs,lib,crypto,drivers/{md,infiniband/core,net/vrf.ko*,scsi/scsi_[mc]o[dm]*}} "$guest/lib/modules/$release")
  find "$guest" -name '*.xz' -exec xz -d {} +
  "$busybox" depmod -b "$guest" "$release"
  cp "$busybox" "$work/gensysctls" "$guest"
  cat >"$guest/init" <<END
#!/busybox sh
/busybox mount -t proc proc /proc
for module in ${modules[*]}; do /busybox modprobe \$module; done
/gensysctls probe
/busybox reboot -f
END
  chmod +x "$guest/init"
  (cd "$guest" && find . | "$busybox" cpio -o -H newc) >"$work/initrd"
  timeout 20m "$tools/boot-qemu/bin/qemu-system-x86_64" -accel tcg -m 3072 -nodefaults -display none -no-reboot -serial "file:$work/$release.log" \
    -L "$tools/boot-qemu/root/usr/share/qemu" -L "$tools/boot-qemu/root/usr/share/seabios" \
    -kernel "$kernel" -initrd "$work/initrd" -append 'console=ttyS0 loglevel=0 panic=-1 mitigations=off cryptomgr.notests nodeconfig.probe'
done
"$work/gensysctls" join "$work"/*.log >"$work/table"
cp "$work/table" "$1"
