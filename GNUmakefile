VERSION := 0.3.0
# The release's settings, so that every build shares one cache.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath $(GOFLAGS)
# The compiler, the linter and the CLIs trade memory for time. The benchmarks keep the defaults.
test tools lint: export GOGC := 400
test tools lint: export GOMEMLIMIT := 5GiB

.PHONY: demo install check test boot tools lint generate check-generated follow sysctls conformance bench fuzz

demo: ## Print an example's user data, and one caught mistake
	@tools/demo.sh $(VERSION)

install: ## Put the provider where Terraform and OpenTofu find it without a registry
	@tools/mirror.sh $(VERSION) "$(HOME)/.terraform.d/plugins"
	@echo 'Installed. Use source = "nodeconfig/nodeconfig". After a reinstall, remove .terraform.lock.hcl and run init again.'

check: ## Run what needs only Go, on any OS
	go vet ./...
	go test -short $$(go list ./... | grep -v /internal/e2e)

test: tools lint check-generated ## Run everything but the long runs below
	go test -vet=off -count=1 -timeout 60m -v $$(go list ./... | grep -v /internal/e2e)
	TF_ACC=1 go test -vet=off -p 1 -count=1 -timeout 60m -v ./internal/e2e/...

# QEMU=1 adds an emulated worker, SECOND_PLANE=1 a second control plane, LONG=1 the slow scenarios,
# and PODMAN=1 tenants under real podman on an emulated host. RUN picks tests by name.
boot: ## Boot real nodes from the provider's output, as root
	@[ "$$(id -u)" = 0 ] || { echo 'make boot needs root, to make disk images, cgroups and containers.' >&2; exit 1; }
	@tools/install.sh tofu helper-provider cloudinit-provider k3s ignition kubernetes-1.33 kubernetes-1.34 boot-host boot-node boot-etcd boot-packages $(if $(QEMU)$(PODMAN),boot-qemu) $(if $(PODMAN),boot-podman)
	NODECONFIG_BOOT=1 NODECONFIG_BOOT_QEMU=$(QEMU) NODECONFIG_BOOT_SECOND_PLANE=$(SECOND_PLANE) NODECONFIG_BOOT_LONG=$(LONG) NODECONFIG_BOOT_PODMAN=$(PODMAN) \
	  go test ./internal/e2e/boot -count=1 -parallel $(if $(QEMU)$(PODMAN),1,3) -timeout 180m -v -run '$(value RUN)'

tools: ## Install the programs that the tests use into .tools
	@tools/install.sh

lint:
	@tools/install.sh lint terraform
	go build ./...
	go vet ./...
	.tools/lint/bin/golangci-lint run --timeout 30m
	for module in karpenter k3s; do \
	  (cd internal/e2e/$$module && GOTOOLCHAIN=auto "$(CURDIR)/tools/quick.sh" "$(CURDIR)/.tools/lint/bin/golangci-lint" run --timeout 30m) || exit; \
	done
	git ls-files -z | xargs -0 grep -lE -m1 '^#!/(usr/)?bin/(env )?(ba)?sh$$' | grep -vE '\.(go|md|tmpl|yaml|txt)$$' | xargs .tools/lint/bin/shellcheck
	.tools/terraform/bin/terraform fmt -check -recursive examples

genfields = tools/later-go.sh go run -modfile=internal/kubelet/genfields/kubelet.mod ./internal/kubelet/genfields

generate: ## Rewrite the kubelet's field table and the docs
	$(genfields) internal/kubelet/tables/fields.tsv internal/kubelet/names.go
	@tools/docs.sh $(VERSION) docs

check-generated:
	@cp internal/kubelet/tables/fields.tsv .tools/fields.tsv
	$(genfields) .tools/fields.tsv .tools/names.txt
	@tools/docs.sh $(VERSION) .tools/docs
	diff internal/kubelet/tables/fields.tsv .tools/fields.tsv && diff internal/kubelet/names.go .tools/names.txt && diff -r docs .tools/docs || { echo 'Run make generate.'; exit 1; }

# What the real programs say is written to a folder that the sandbox may write, and copied to its place from there.
record = rm -rf .tools/record && install -d -m 777 .tools/record && \
  NODECONFIG_BUILT=1 NODECONFIG_RECORD=.tools/record go test -p 1 -count=1 -timeout 120m $(1); \
  status=$$?; cp -R .tools/record/. . && exit $$status

follow: ## Take the tables and recorded verdicts from the real programs, with a new RELEASE such as 1.39.0
	$(if $(RELEASE),tools/follow.sh $(RELEASE))
	@tools/install.sh --all
	$(call record,./internal/e2e/measure)
	$(MAKE) generate
	$(call record,./internal/e2e/conformance ./internal/e2e/conformance/kubeadm)
	$(MAKE) check

sysctls: ## Take the table of sysctls from Debian's kernels, as root
	@tools/install.sh debian boot-qemu boot-kernels
	tools/sysctls.sh internal/sysctl/table.tsv

# $(1) is a package, and $(2) its number of cases unless CASES gives another. A fault leaves the others to run.
compare = NODECONFIG_BUILT=1 NODECONFIG_CASES=$(or $(CASES),$(2)) go test $(1) -count=1 -timeout 120m -v >.tools/conformance.log || status=1; \
  grep -vE '^ *(===|--- PASS)' .tools/conformance.log

conformance: ## Compare the provider with every real containerd, kubeadm and kubelet on generated cases
	@tools/install.sh --all
	NODECONFIG_BUILT=1 go test -p 1 -count=1 -timeout 60m ./internal/e2e/measure ./internal/e2e -run 'Measured|OfEveryVersion|Upgrade'
	status=0; \
	$(call compare,./internal/e2e/conformance/reading,2000); \
	$(call compare,./internal/e2e/conformance/runtime -skip Talos,2000); \
	$(call compare,-p 1 ./internal/e2e/conformance ./internal/e2e/conformance/runtime -run Talos,1000); \
	$(call compare,./internal/e2e/conformance/kubeadm,1000); \
	$(call compare,./internal/e2e/conformance -run Rancher,2000); \
	$(call compare,./internal/e2e/conformance -skip 'Rancher|Talos',10000); \
	exit $$status

bench: ## Time plans beside cloudinit_config, and single nodes
	@tools/install.sh terraform tofu cloudinit-provider
	go test ./internal/e2e -run '^$$' -bench . -benchtime 1x -timeout 60m
	go test -p 1 ./internal/userdata ./internal/provider -run '^$$' -bench .

fuzz: ## Run each fuzzer for FUZZTIME
	for package in ./internal/encode ./internal/userdata; do \
	  for name in $$(go test $$package -list '^Fuzz' | grep ^Fuzz); do \
	    go test $$package -run '^$$' -fuzz "^$$name$$" -fuzzminimizetime 3s -fuzztime $(or $(FUZZTIME),2m) || exit; \
	  done; \
	done
