# Stands in for a Usernetes checkout: the same targets, variables and defaults, and nothing else.
PORT_KUBE_APISERVER ?= 6443
PORT_ETCD ?= 2379
PORT_KUBELET ?= 10250
PORT_FLANNEL ?= 8472
NODE_IP := $(NODE_SUBNET:.0/24=.100)
passed := HOST_IP NODE_NAME NODE_SUBNET NODE_IP PORT_KUBE_APISERVER PORT_ETCD PORT_KUBELET PORT_FLANNEL
export $(passed)
NODE_SHELL := engine exec $(foreach name,$(passed),$(name)=$($(name)))

.PHONY: up down-v kubeconfig kubeadm-init kubeadm-join sync-external-ip install-flannel
up down-v:
	engine $@
kubeconfig:
	$(NODE_SHELL) cat /etc/kubernetes/admin.conf >$@
kubeadm-init:
	$(NODE_SHELL) sh -ec 'envsubst <kubeadm-config.yaml >/tmp/init.yaml; kubeadm init --config /tmp/init.yaml --skip-token-print'
kubeadm-join:
	$(NODE_SHELL) bash join-command
sync-external-ip install-flannel:
	$(NODE_SHELL) bash $@.sh
