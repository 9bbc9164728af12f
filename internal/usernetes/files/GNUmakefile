# make reads this file before Usernetes' Makefile, so every call has the tenant's ports.
include nodeconfig/bundle.env
-include nodeconfig/node.env
export $(shell sed -n 's/=.*//p' nodeconfig/bundle.env $(wildcard nodeconfig/node.env))
include Makefile

# u7s gives its steps no input, and Docker refuses a terminal without one.
ifdef U7S_STEP
NODE_SHELL := $(subst $(COMPOSE) exec,$(COMPOSE) exec -T,$(NODE_SHELL))
endif

ifneq ($(wildcard nodeconfig/build.yaml),)
ifneq ($(CONTAINER_ENGINE_TYPE),podman)
export COMPOSE_FILE := $(COMPOSE_FILE):nodeconfig/build.yaml
endif
endif

# Not a build argument: that makes compose's `build` a map, which podman-compose 1.0 cannot merge with Usernetes' string.
# The build fetches files, so it gets the tenant's CAs first.
up: base-image
.PHONY: base-image nodeconfig-up
base-image:
	@awk -v cas="$(wildcard nodeconfig/cas.crt)" 'NR == FNR { image = $$0; next } /nodeconfig\.crt/ { next } /^ARG BASE_IMAGE(=|$$)/ { $$0 = "ARG BASE_IMAGE=" image } 1; \
	  cas && /^FROM / { print "COPY " cas " /usr/local/share/ca-certificates/nodeconfig.crt\nRUN chmod 644 /usr/local/share/ca-certificates/nodeconfig.crt && update-ca-certificates" }' \
	  nodeconfig/base-image Dockerfile >Dockerfile.new
	@mv Dockerfile.new Dockerfile

ifdef PREBUILT
nodeconfig-up: check-preflight
	$(COMPOSE) up --no-build -d
else
nodeconfig-up: up
endif

# Runs one step of nodeconfig/inside.sh in the node.
nodeconfig-%:
	@$(NODE_SHELL) bash /usernetes/nodeconfig/inside.sh $*
