# The smallest network that works, for hosts in one /24 and pods in a /16: CNI's bridge plugin, and a range of pods for each address.
# Every address has its route from the start, so that a new node changes no other.
locals {
  network = { for name, node in local.nodes : name => { file = [
    {
      path = "/etc/cni/net.d/10-bridge.conflist"
      content = jsonencode({
        cniVersion = "1.0.0"
        name       = "pods"
        plugins = [{
          type             = "bridge"
          isDefaultGateway = true
          ipMasq           = true
          hairpinMode      = true
          ipam             = { type = "host-local", subnet = cidrsubnet(local.pod_cidr, 8, split(".", node.address)[3]) }
        }]
      })
    },
    {
      path    = "/etc/pod-routes.sh"
      content = <<-SH
        own=${node.address}
        for n in $(seq 254); do
          [ $n = $${own##*.} ] || echo route replace ${trimsuffix(local.pod_cidr, ".0.0/16")}.$n.0/24 via $${own%.*}.$n
        done | ip -force -batch - || true # an address outside a smaller segment has no route
      SH
    },
    {
      path    = "/etc/systemd/system/kubelet.service.d/routes.conf"
      content = "[Service]\nExecStartPre=/bin/sh /etc/pod-routes.sh\n"
    },
  ] } }
}
