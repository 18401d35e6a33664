GO     ?= go
AGENTS := runner/internal/conn/boot/agents
ARCHES := amd64 arm64
LEVEL  := 9
# The agent is sent to every host, and must stay under 6 MB compressed. So it speaks no HTTP/2, and nothing is inlined in
# the large packages that only wait on programs and the network.
WAITING := net/... crypto/tls crypto/x509 encoding/asn1 gopkg.in/... $(addprefix hoist/runner/internal/,host/web/... host/shadow/... \
	$(addprefix module/,accounts bridge facts network packages puppet scm services system))
AGENT_FLAGS := -buildvcs=false -trimpath -tags nethttpomithttp2,noasm $(WAITING:%=-gcflags=%=-l) -ldflags '-s -w'
SOURCE := ansible-core 2.20
# The packages whose goroutines share the most.
RACY   := $(addprefix ./runner/internal/,run/engine/... run/task/... run/ahead/... run/preview/... host/shadow/... run/launch/... project/vars/... base/lock/... base/once/... puppet/... output/stream/... output/reporter/... output/live/... output/screen/... conn/... protocol/wire/... host/keptfile/...)
E2E     = cd e2e && $(GO) test -timeout 3h -v -run 'TestCases/$(CASES)'

export CGO_ENABLED := 0
# The linter caches findings with absolute paths. In a shared cache, those of a deleted clone come back without their //nolint.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache

.PHONY: build dev agents demo dist bench test test-unit test-e2e record lint clean

## build: write a static bin/hoist with the agents embedded
build: agents
	$(GO) build -tags agents -ldflags '-s -w' -o bin/hoist ./cmd/hoist

## dev: the same but quicker, with an agent for this machine's architecture alone
dev:
	@$(MAKE) --no-print-directory build ARCHES=$$($(GO) env GOHOSTARCH) LEVEL=1

agents: $(ARCHES:%=$(AGENTS)/linux-%.gz)
	@rm -f $(filter-out $^,$(wildcard $(AGENTS)/*.gz))
	@cat $^ | $$(command -v sha256sum || echo shasum -a 256) >$(AGENTS)/id

# Go decides whether an agent has changed. It is compressed again only then, or for another level.
$(AGENTS)/linux-%.gz: FORCE
	@mkdir -p $(AGENTS)
	GOOS=linux GOARCH=$* $(GO) build $(AGENT_FLAGS) -o $(AGENTS)/linux-$* ./cmd/hoist-agent
	@stamp="$(LEVEL) $$($(GO) tool buildid $(AGENTS)/linux-$*)"; \
	if [ ! -e $@ ] || [ "$$stamp" != "$$(cat $@.stamp)" ]; then \
		gzip -n -$(LEVEL) <$(AGENTS)/linux-$* >$@.new && mv $@.new $@ && echo "$$stamp" >$@.stamp; \
	fi

## demo: run the shipped Puppet playbook twice, on three throwaway hosts
demo: dev
	@scripts/install demo
	bin/hoist demo

## dist: write packages, tarballs and their checksums to dist/; VERSION overrides the version, and PLATFORMS narrows them
dist: agents
	@scripts/install dist
	GO='$(GO)' scripts/dist

## bench: time hoist beside ssh, rsync and Ansible; needs root. BENCH takes options and names of workloads
bench: build
	@scripts/install test
	$(GO) build -o bin/bench ./bench
	bin/bench $(BENCH)
	@wc -c $(AGENTS)/*.gz

## test: install what the tests need, and run them all
test: test-unit test-e2e

test-unit:
	@scripts/install test
	$(GO) test -short ./...
	CGO_ENABLED=1 $(GO) test -race $(RACY)

## test-e2e: run the end-to-end cases and testinfra, or the cases that match CASES (cli/ssh, say); needs root
test-e2e: build
	@scripts/install test
	$(E2E) -hoist ../bin/hoist

## record: rewrite the want of the cases whose source is SOURCE, from the real Ansible in the folder ANSIBLE
record:
	@test -n "$(ANSIBLE)" || { echo "usage: make record ANSIBLE=BIN_DIR [SOURCE='$(SOURCE)'] [CASES=FOLDER/NAME]" >&2; exit 2; }
	$(E2E) -ansible '$(abspath $(ANSIBLE))' -record '$(SOURCE)'

## lint: install the linters, and run them
lint: dev
	@scripts/install lint
	PATH="$(CURDIR)/.tools/bin:$$PATH" golangci-lint run
	GOOS=darwin GOARCH=arm64 $(GO) build -o /dev/null ./cmd/hoist
	scripts/lint-python
	bin/hoist playbook -i inventory --syntax-check playbooks/*.yaml

## clean: delete what the build wrote
clean:
	rm -rf bin dist $(AGENTS)

FORCE:
