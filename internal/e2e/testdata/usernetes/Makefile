# Stands in for a Usernetes checkout: the same targets, variables and defaults, and nothing else.
PORT_KUBE_APISERVER ?= 6443
PORT_ETCD ?= 2379
PORT_KUBELET ?= 10250
PORT_FLANNEL ?= 8472
NODE_IP := $(NODE_SUBNET:.0/24=.100)
passed := HOST_IP NODE_NAME NODE_SUBNET NODE_IP PORT_KUBE_APISERVER PORT_ETCD PORT_KUBELET PORT_FLANNEL
export $(passed)
CONTAINER_ENGINE_TYPE := $(CONTAINER_ENGINE)
COMPOSE := $(if $(filter podman,$(CONTAINER_ENGINE)),podman-compose,engine)
NODE_SHELL := $(COMPOSE) exec $(foreach name,$(passed),-e $(name)=$($(name))) node

.PHONY: check-preflight up down-v kubeconfig kubeadm-init kubeadm-join sync-external-ip install-flannel
up:
	$(COMPOSE) up --build -d
down-v:
	$(COMPOSE) down -v
kubeconfig:
	$(COMPOSE) exec -T node sed s/$(NODE_NAME)/127.0.0.1/ /etc/kubernetes/admin.conf >$@
kubeadm-init:
	$(NODE_SHELL) sh -ec 'envsubst <kubeadm-config.yaml >/tmp/init.yaml; kubeadm init --config /tmp/init.yaml --skip-token-print'
kubeadm-join:
	$(NODE_SHELL) bash join-command
sync-external-ip install-flannel:
	$(NODE_SHELL) bash Makefile.d/$@.sh
