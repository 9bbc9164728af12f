VERSION := 0.1.0
# The release's settings, so that every build shares one cache.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath $(GOFLAGS)

.PHONY: demo install check test tools lint generate check-generated gates conformance bench fuzz

demo: ## Print an example's user data, and one caught mistake
	@tools/demo.sh $(VERSION)

install: ## Put the provider where Terraform and OpenTofu find it without a registry
	@tools/mirror.sh $(VERSION) "$(HOME)/.terraform.d/plugins"
	@echo 'Installed. Use source = "nodeconfig/nodeconfig". After a reinstall, remove .terraform.lock.hcl and run init again.'

check: ## Run what needs only Go, on any OS
	go vet ./...
	go test $$(go list ./... | grep -v /internal/e2e)

test: tools lint check-generated ## Run everything but the long runs below
	TF_ACC=1 go test -p 1 -count=1 -timeout 60m -v ./...

tools: ## Install the programs that the tests use into .tools
	@tools/install.sh

lint:
	@tools/install.sh lint terraform
	go build ./...
	go vet ./...
	.tools/lint/bin/golangci-lint run --timeout 30m
	git ls-files -z | xargs -0 grep -lE -m1 '^#!/(usr/)?bin/(env )?(ba)?sh$$' | grep -vE '\.(go|md|tmpl|yaml|txt)$$' | xargs .tools/lint/bin/shellcheck
	.tools/terraform/bin/terraform fmt -check -recursive examples

generate: ## Rewrite the kubelet's field table and the docs
	go generate ./...
	@tools/docs.sh $(VERSION) docs

check-generated:
	@cp internal/kubelet/tables/fields.tsv .tools/fields.tsv
	go run ./internal/kubelet/genfields .tools/fields.tsv .tools/names.txt
	@tools/docs.sh $(VERSION) .tools/docs
	diff internal/kubelet/tables/fields.tsv .tools/fields.tsv && diff internal/kubelet/names.go .tools/names.txt && diff -r docs .tools/docs || { echo 'Run make generate.'; exit 1; }

gates: tools ## Rewrite the feature gate table from the real kubelets
	NODECONFIG_PRINT_GATES=1 go test ./internal/e2e -run TestGateTable -count=1 -v >.tools/gates.log
	grep -P '^#|^\w+\t' .tools/gates.log | grep -vP '^ok\s' >internal/kubelet/tables/gates.tsv

conformance: tools ## Compare the provider with four real containerds on 2,000 generated cases, and six kubelets on 5,000
	NODECONFIG_CASES=$(or $(CASES),2000) go test ./internal/e2e/conformance/runtime -count=1 -timeout 120m -v >.tools/conformance.log; \
	  status=$$?; grep -vE '^ *(===|--- PASS)' .tools/conformance.log; exit $$status
	NODECONFIG_CASES=$(or $(CASES),5000) go test ./internal/e2e/conformance -count=1 -timeout 120m -v

bench: ## Time plans beside cloudinit_config, and single nodes
	@tools/install.sh terraform tofu cloudinit-provider
	go test ./internal/e2e -run '^$$' -bench . -benchtime 1x -timeout 60m
	go test ./internal/userdata -run '^$$' -bench .

fuzz: ## Run each fuzzer for FUZZTIME
	for package in ./internal/encode ./internal/userdata; do \
	  for name in $$(go test $$package -list '^Fuzz' | grep ^Fuzz); do \
	    go test $$package -run '^$$' -fuzz "^$$name$$" -fuzzminimizetime 3s -fuzztime $(or $(FUZZTIME),2m) || exit; \
	  done; \
	done
