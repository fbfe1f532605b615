# With JMEND_CORPORA set (see PROVENANCE.md), the tests and benchmarks use the outside corpora too.

PYTHON_TOOLS := target/python
FUZZ_TARGETS ?= $(if $(RULE),rule,any_bytes chunking validity damaged events doors responses relayed \
  in_text schemas sources rows slow)
FUZZ_SECONDS ?= $(if $(RULE),60,600)
FUZZ_BUILD := cargo build --quiet --locked --profile fuzz --package jmend-fuzz
FUZZER := target/fuzz/jmend-fuzz
# One selection of packages for every test build, so that they share their dependencies.
TESTED := --workspace --exclude jmend-benches --exclude jmend-bindgen --exclude jmend-wasm --locked

.PHONY: bench-bundles dist chromium lint-rust lint-python lint-js locales test-js build-js playground runtimes bench-js agents bench-serve recipes open-models source-files test test-rust test-python build-tested wheel install-check spark bench-python bench-command test-neon lint docs bench bounds accuracy fuzz fuzzer fuzz-coverage fuzz-replay end-to-end

test: test-rust test-python test-js

test-rust:
	cargo test $(TESTED)

test-python: $(PYTHON_TOOLS)/installed node_modules/.package-lock.json build-tested
	cp $(firstword $(wildcard target/debug/lib_native.dylib) target/debug/lib_native.so) python/jmend/_native.so
	$(PYTHON_TOOLS)/bin/pytest --quiet --numprocesses 2

test-js: build-js build-tested
	node --test js/tests/*.test.mjs
	npx tsc --ignoreConfig --noEmit --strict --skipLibCheck --module nodenext js/tests/types.ts

build-js: js/dist/cjs/index.js

js/dist/cjs/index.js: node_modules/.package-lock.json Cargo.lock js/build.mjs \
  $(shell find src js/wasm js/src -type f -not -path 'js/src/generated/*')
	node js/build.mjs

# For the playground's tests.
chromium:
	command -v chromium || command -v chromium-browser || command -v google-chrome || \
	  { apt-get update --quiet=2 && apt-get install --quiet=2 --no-install-recommends chromium; }

playground: build-js
	node js/playground/build.mjs dist/playground.html

# Loads the packed package in each runtime that it supports.
runtimes: node_modules/.package-lock.json
	mkdir -p dist
	tests/end-to-end/runtimes dist/$$(npm pack --silent --pack-destination dist)

bench-js: build-js
	node benches/repair.mjs
	node benches/partials.mjs

bench-bundles: build-js
	rm -rf target/bundles && mkdir -p target/bundles && echo '{"private": true}' > target/bundles/package.json
	cd target/bundles && npm install --silent vite@8 ./$$(npm pack --silent --ignore-scripts ../..)
	node benches/bundles.mjs target/bundles

# An outside suite of what open models write. Only its fixtures are read.
open-models: $(PYTHON_TOOLS)/installed
	$(PYTHON_TOOLS)/bin/pip install --quiet --no-deps --upgrade --target target/canitoolcall canitoolcall==0.1.1
	JMEND_CANITOOLCALL=target/canitoolcall/canitoolcall/_data/fixtures cargo test $(TESTED) --test outside open_models

source-files:
	cargo build --release --locked
	python3 benches/source_files.py target/release/jmend $(or $(ARGS),$(HOME)/.cargo/registry/src /usr/include /usr/lib /usr/share)

build-tested:
	cargo build $(TESTED) --lib --bins --examples

# On x86, this needs Rust's standard library for AArch64, aarch64-linux-gnu-gcc and qemu-aarch64.
test-neon:
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu' \
	cargo test --locked --target aarch64-unknown-linux-gnu --package jmend --lib --test promises -- backend promise_1 back_ends

lint: lint-rust lint-python lint-js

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

docs:
	cargo run --quiet -- rules --markdown > docs/rules.md
	cargo run --quiet -- man > docs/jmend.1

bench:
	cargo bench --package jmend-benches --bench speed --bench live -- $(ARGS)

bounds:
	cargo bench --package jmend-benches --bench bounds -- $(ARGS)

bench-command:
	cargo build --release --locked
	python3 benches/command.py target/release/jmend

bench-serve:
	cargo build --release --locked
	python3 benches/serve.py target/release/jmend

wheel: $(PYTHON_TOOLS)/installed
	$(PYTHON_TOOLS)/bin/maturin build --release --locked --out dist
	$(PYTHON_TOOLS)/bin/pip install --quiet --force-reinstall --no-index --find-links dist jmend

bench-python: wheel
	$(PYTHON_TOOLS)/bin/python benches/loads.py
	$(PYTHON_TOOLS)/bin/python benches/partials.py

recipes: test-python
	python3 -m venv target/recipes
	target/recipes/bin/pip install --quiet pytest dspy==3.5.1 mcp==2.4.1
	LITELLM_LOCAL_MODEL_COST_MAP=True no_proxy=127.0.0.1 PYTHONPATH=python/tests \
	  target/recipes/bin/pytest --quiet tests/end-to-end/recipes.py

# Codex and OpenCode through the proxy. Needs Linux: they run in a network with only loopback.
agents: $(PYTHON_TOOLS)/installed build-tested
	npm install --silent --prefix target/agents node@22 @openai/codex@0.177.3 opencode-ai@1.19.5 \
	  @anthropic-ai/claude-code@2.1.358 @qwen-code/qwen-code@0.24.4 @google/gemini-cli@0.72.0
	python3 -m venv target/agents/venv
	target/agents/venv/bin/pip install --quiet openai-agents==0.30.0 smolagents==1.26.0
	PATH="$(CURDIR)/target/agents/node_modules/.bin:$$PATH" PYTHONPATH=python/tests \
	  AGENTS_PYTHON=$(CURDIR)/target/agents/venv/bin/python \
	  unshare --net --map-current-user --keep-caps sh -c \
	  'ip link set lo up && $(PYTHON_TOOLS)/bin/pytest --quiet --capture=no tests/end-to-end/agents.py $(ARGS)'

# Needs Java 17.
spark: wheel
	$(PYTHON_TOOLS)/bin/pip install --quiet 'pyspark[sql]'
	PYSPARK_PYTHON=$(PYTHON_TOOLS)/bin/python $(PYTHON_TOOLS)/bin/python examples/python/spark_column.py

dist: $(PYTHON_TOOLS)/installed
	PATH="$(CURDIR)/$(PYTHON_TOOLS)/bin:$$PATH" release/build native portable

# Installs in each way that the README offers, outside the checkout, and runs its examples.
install-check: dist
	tests/end-to-end/install built from_git

accuracy: $(PYTHON_TOOLS)/installed node_modules/.package-lock.json
	$(PYTHON_TOOLS)/bin/pip install --quiet jsonmend==0.1.4
	cargo run --release -p jmend-testkit --bin accuracy -- \
	  --rival 'json-repair=$(PYTHON_TOOLS)/bin/python benches/rivals/repair.py json_repair' \
	  --rival 'jsonmend=$(PYTHON_TOOLS)/bin/python benches/rivals/repair.py jsonmend' \
	  --rival 'jsonrepair=node benches/rivals/repair.cjs' $(ARGS)

locales: node_modules/.package-lock.json
	node testkit/locales.mjs > target/cldr.tsv
	mv target/cldr.tsv src/verify/locale/cldr.tsv

# `make -j2 fuzz` runs two targets at a time. The one for slow inputs needs valgrind.
fuzz: $(addprefix fuzz-target-,$(FUZZ_TARGETS))

fuzz-target-%: fuzzer
	@FUZZ_RULE=$(RULE) fuzz/run $(FUZZER) $* $(FUZZ_SECONDS)

fuzzer:
	RUSTC_WORKSPACE_WRAPPER=$(CURDIR)/fuzz/instrument $(FUZZ_BUILD)

fuzz-coverage:
	rustup component add llvm-tools
	RUSTC_WORKSPACE_WRAPPER=$(CURDIR)/fuzz/count-lines $(FUZZ_BUILD)
	python3 fuzz/coverage.py $(FUZZER) $(FUZZ_TARGETS)

# Replaying needs no instrumentation, so it uses the ordinary build. The first run only writes the seeds.
fuzz-replay: build-tested
	rm -rf target/fuzz-replay
	for target in $(FUZZ_TARGETS) rule; do \
	  export FUZZ_TARGET=$$target FUZZ_RULE=inner-quote FUZZ_SIZE=2000 work=target/fuzz-replay/$$target; \
	  { FUZZ_FOLDER=$$work target/debug/jmend-fuzz /dev/null && target/debug/jmend-fuzz $$work/seeds/*; } \
	    2> target/replay.log || { tail -n 40 target/replay.log; exit 1; }; \
	done

# Needs micromamba, and downloads llama.cpp and a small model.
end-to-end:
	cargo build --release
	tests/end-to-end/local-model

$(PYTHON_TOOLS)/installed: python/requirements-dev.txt
	python3 -m venv $(PYTHON_TOOLS)
	$(PYTHON_TOOLS)/bin/pip install --quiet --requirement $<
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent --ignore-scripts
