# The parts of Usernetes' compose file that the bundle's variables reach.
services:
  node:
    build: .
    hostname: $NODE_NAME
    networks: {default: {ipv4_address: $NODE_IP}}
    ports: ["$PORT_KUBE_APISERVER:$PORT_KUBE_APISERVER", "$PORT_ETCD:$PORT_ETCD", "$PORT_KUBELET:$PORT_KUBELET", "$PORT_FLANNEL:$PORT_FLANNEL/udp"]
    volumes: [".:/usernetes:ro", "node-var:/var"]
    working_dir: /usernetes
    environment: {KUBECONFIG: /etc/kubernetes/admin.conf}
volumes: {node-var: {}}
networks:
  default: {ipam: {config: [{subnet: $NODE_SUBNET}]}}
