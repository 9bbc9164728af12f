# make reads this file before Usernetes' Makefile, so every call has the tenant's ports.
include nodeconfig/bundle.env
-include nodeconfig/node.env
export $(shell sed -n 's/=.*//p' nodeconfig/bundle.env $(wildcard nodeconfig/node.env))
include Makefile

# Runs one step of nodeconfig/inside.sh in the node.
nodeconfig-%:
	@$(NODE_SHELL) bash /usernetes/nodeconfig/inside.sh $*
