# With JMEND_CORPORA set (see PROVENANCE.md), the tests and benchmarks use the outside corpora too.

PYTHON_TOOLS := target/python
FUZZ_TARGETS ?= $(if $(RULE),rule,any_bytes chunking validity damaged events doors responses relayed \
  in_text schemas sources rows slow)
FUZZ_SECONDS ?= $(if $(RULE),60,600)
FUZZ_BUILD := cargo build --quiet --locked --profile fuzz --package jmend-fuzz
FUZZER := target/fuzz/jmend-fuzz
# One selection of packages for every test build, so that they share their dependencies.
TESTED := --workspace --exclude jmend-benches --exclude jmend-bindgen --exclude jmend-wasm --locked

.PHONY: help
help:
	@awk -F ':.*## ' '/^## / { print "\n" substr($$0, 4) } /^[a-z-]+:.*## / { printf "  %-15s %s\n", $$1, $$2 }' Makefile

## Testing
.PHONY: test test-rust test-python test-js chromium lint lint-rust lint-python lint-js

test: test-rust test-python test-js ## Run all tests. Without Chromium, those of the playground are skipped

test-rust: ## Test the library, the command and the proxy
	cargo test $(TESTED)

test-python: $(PYTHON_TOOLS)/installed node_modules/.package-lock.json build-tested ## Test the Python package, and the proxy with real SDKs
	cp $(firstword $(wildcard target/debug/lib_native.dylib) target/debug/lib_native.so) python/jmend/_native.so
	$(PYTHON_TOOLS)/bin/pytest --quiet --numprocesses 2

test-js: build-js build-tested ## Test the JavaScript package and the playground
	node --test js/tests/*.test.mjs
	npx tsc --ignoreConfig --noEmit --strict --skipLibCheck --module nodenext js/tests/types.ts

chromium: ## Install Debian's Chromium, if there is no such browser
	command -v chromium || command -v chromium-browser || command -v google-chrome || \
	  { apt-get update --quiet=2 && apt-get install --quiet=2 --no-install-recommends chromium; }

lint: lint-rust lint-python lint-js ## Run every formatter, linter and type checker

lint-rust:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --features jmend-wasm/full --locked -- --deny warnings
	cargo clippy --package jmend --lib --locked -- --deny warnings

lint-python: $(PYTHON_TOOLS)/installed
	$(PYTHON_TOOLS)/bin/ruff check --no-cache .
	$(PYTHON_TOOLS)/bin/ruff format --no-cache --check .
	$(PYTHON_TOOLS)/bin/mypy python/jmend benches examples/python fuzz/coverage.py

lint-js: build-js
	npx biome ci --error-on-warnings
	npx tsc --project js

## Slower tests
.PHONY: open-models source-files agents recipes runtimes spark end-to-end test-neon install-check

open-models: $(PYTHON_TOOLS)/installed ## Read an outside suite of open models' calls. Only its fixtures are used
	$(PYTHON_TOOLS)/bin/pip install --quiet --no-deps --upgrade --target target/canitoolcall canitoolcall==0.1.1
	JMEND_CANITOOLCALL=target/canitoolcall/canitoolcall/_data/fixtures cargo test $(TESTED) --test outside open_models

source-files: ## Count the real source files that the gate refuses
	cargo build --release --locked
	python3 benches/source_files.py target/release/jmend $(or $(ARGS),$(HOME)/.cargo/registry/src /usr/include /usr/lib /usr/share)

# Needs Linux: they run in a network with only loopback.
agents: $(PYTHON_TOOLS)/installed build-tested ## Run seven agents directly and through the proxy
	npm install --silent --prefix target/agents node@22 @openai/codex@0.177.3 opencode-ai@1.19.5 \
	  @anthropic-ai/claude-code@2.1.358 @qwen-code/qwen-code@0.24.4 @google/gemini-cli@0.72.0
	python3 -m venv target/agents/venv
	target/agents/venv/bin/pip install --quiet openai-agents==0.30.0 smolagents==1.26.0
	PATH="$(CURDIR)/target/agents/node_modules/.bin:$$PATH" PYTHONPATH=python/tests \
	  AGENTS_PYTHON=$(CURDIR)/target/agents/venv/bin/python \
	  unshare --net --map-current-user --keep-caps sh -c \
	  'ip link set lo up && $(PYTHON_TOOLS)/bin/pytest --quiet --capture=no tests/end-to-end/agents.py $(ARGS)'

recipes: test-python ## Run the recipes for DSPy and MCP
	python3 -m venv target/recipes
	target/recipes/bin/pip install --quiet pytest dspy==3.5.1 mcp==2.4.1
	LITELLM_LOCAL_MODEL_COST_MAP=True no_proxy=127.0.0.1 PYTHONPATH=python/tests \
	  target/recipes/bin/pytest --quiet tests/end-to-end/recipes.py

runtimes: node_modules/.package-lock.json ## Load the npm package in each runtime that it supports
	mkdir -p dist
	tests/end-to-end/runtimes dist/$$(npm pack --silent --pack-destination dist)

spark: wheel ## Run the example for Spark. Needs Java 17
	$(PYTHON_TOOLS)/bin/pip install --quiet 'pyspark[sql]'
	PYSPARK_PYTHON=$(PYTHON_TOOLS)/bin/python $(PYTHON_TOOLS)/bin/python examples/python/spark_column.py

end-to-end: ## Download llama.cpp and a small model, and gate it. Needs micromamba
	cargo build --release
	tests/end-to-end/local-model

# On x86, this needs Rust's standard library for AArch64, aarch64-linux-gnu-gcc and qemu-aarch64.
test-neon: ## Test the NEON back end under emulation
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu' \
	cargo test --locked --target aarch64-unknown-linux-gnu --package jmend --lib --test promises -- backend promise_1 back_ends

install-check: dist ## Install in each of the README's ways, and run its examples
	tests/end-to-end/install built from_source

## Fuzzing
.PHONY: fuzz fuzzer fuzz-coverage fuzz-replay

# `make -j2 fuzz` runs two targets at a time. The one for slow inputs needs valgrind.
fuzz: $(addprefix fuzz-target-,$(FUZZ_TARGETS)) ## Run each target for 10 minutes, or RULE=inner-quote for one

fuzz-target-%: fuzzer
	@FUZZ_RULE=$(RULE) fuzz/run $(FUZZER) $* $(FUZZ_SECONDS)

fuzzer:
	RUSTC_WORKSPACE_WRAPPER=$(CURDIR)/fuzz/instrument $(FUZZ_BUILD)

fuzz-coverage: ## List the rules and the lines that the fuzzers reached
	rustup component add llvm-tools
	RUSTC_WORKSPACE_WRAPPER=$(CURDIR)/fuzz/count-lines $(FUZZ_BUILD)
	python3 fuzz/coverage.py $(FUZZER) $(FUZZ_TARGETS)

# Replaying needs no instrumentation, so it uses the ordinary build. The first run only writes the seeds.
fuzz-replay: build-tested ## Run each target on its seeds
	rm -rf target/fuzz-replay && mkdir target/fuzz-replay && touch target/fuzz-replay/empty
	for target in $(FUZZ_TARGETS) rule; do \
	  export FUZZ_TARGET=$$target FUZZ_RULE=inner-quote FUZZ_SIZE=2000 work=target/fuzz-replay/$$target; \
	  { FUZZ_FOLDER=$$work target/debug/jmend-fuzz target/fuzz-replay/empty && \
	    target/debug/jmend-fuzz $$work/seeds/*; } \
	    2> target/replay.log || { tail -n 40 target/replay.log; exit 1; }; \
	done

## Measuring
.PHONY: accuracy bench bounds bench-command bench-serve bench-python bench-js bench-bundles

accuracy: $(PYTHON_TOOLS)/installed node_modules/.package-lock.json ## Count right values, beside three rivals
	$(PYTHON_TOOLS)/bin/pip install --quiet jsonmend==0.1.4
	cargo run --release -p jmend-testkit --bin accuracy -- \
	  --rival 'json-repair=$(PYTHON_TOOLS)/bin/python benches/rivals/repair.py json_repair' \
	  --rival 'jsonmend=$(PYTHON_TOOLS)/bin/python benches/rivals/repair.py jsonmend' \
	  --rival 'jsonrepair=node benches/rivals/repair.cjs' $(ARGS)

bench: ## Time the library against its rivals
	cargo bench --package jmend-benches --bench speed --bench live -- $(ARGS)

# By default glibc keeps the memory of a small run for the next, so only a large one would pay for its pages.
bounds: ## Time inputs that are built to be slow
	MALLOC_MMAP_THRESHOLD_=131072 cargo bench --package jmend-benches --bench bounds -- $(ARGS)

bench-command: ## Time the command, batches and scores
	cargo build --release --locked
	python3 benches/command.py target/release/jmend

bench-serve: ## Time the proxy
	cargo build --release --locked
	python3 benches/serve.py target/release/jmend

bench-python: wheel ## Time the Python package
	$(PYTHON_TOOLS)/bin/python benches/loads.py
	$(PYTHON_TOOLS)/bin/python benches/partials.py

bench-js: build-js ## Time the JavaScript package
	node benches/repair.mjs
	node benches/partials.mjs

bench-bundles: build-js ## Show what each import adds to a Vite build
	rm -rf target/bundles && mkdir -p target/bundles && echo '{"private": true}' > target/bundles/package.json
	cd target/bundles && npm install --silent vite@8 ./$$(npm pack --silent --ignore-scripts ../..)
	node benches/bundles.mjs target/bundles

## Building
.PHONY: build-js playground wheel dist docs locales build-tested

build-js: js/dist/cjs/index.js ## Build the JavaScript package

js/dist/cjs/index.js: node_modules/.package-lock.json Cargo.lock js/build.mjs \
  $(shell find src js/wasm js/src -type f -not -path 'js/src/generated/*')
	node js/build.mjs

playground: build-js ## Write dist/playground.html
	node js/playground/build.mjs dist/playground.html

wheel: $(PYTHON_TOOLS)/installed ## Build the wheel, and install it among the tests' tools
	$(PYTHON_TOOLS)/bin/maturin build --release --locked --out dist
	$(PYTHON_TOOLS)/bin/pip install --quiet --force-reinstall --no-index --find-links dist jmend

dist: $(PYTHON_TOOLS)/installed ## Build all that a release has into dist/
	PATH="$(CURDIR)/$(PYTHON_TOOLS)/bin:$$PATH" release/build native portable

docs: ## Write the page of rules and the man page again
	cargo run --quiet -- rules --markdown > docs/rules.md
	cargo run --quiet -- man > docs/jmend.1

locales: node_modules/.package-lock.json ## Write the table of locales again from CLDR
	node testkit/locales.mjs > target/cldr.tsv
	mv target/cldr.tsv src/verify/locale/cldr.tsv

build-tested:
	cargo build $(TESTED) --lib --bins --examples

$(PYTHON_TOOLS)/installed: python/requirements-dev.txt
	python3 -m venv $(PYTHON_TOOLS)
	$(PYTHON_TOOLS)/bin/pip install --quiet --requirement $<
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent --ignore-scripts
