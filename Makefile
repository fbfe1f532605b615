# With JMEND_CORPORA set (see PROVENANCE.md), the tests and benchmarks use the outside corpora too.

PYTHON_TOOLS := target/python
NODE_TOOLS := target/node
CARGO_FUZZ := target/tools/bin/cargo-fuzz
FUZZ_TARGETS := any_bytes chunking validity damaged
FUZZ_SECONDS ?= 600
# With no sanitizer, cargo-fuzz works on stable Rust.
FUZZ_FLAGS := --sanitizer none --release --debug-assertions --no-trace-compares

.PHONY: test lint docs bench accuracy fuzz fuzz-replay fuzz-seeds

test:
	cargo test --workspace --locked

lint: $(PYTHON_TOOLS)/installed
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --workspace --all-targets --locked -- --deny warnings
	cargo clippy --package jmend --lib --locked -- --deny warnings
	cargo clippy --manifest-path fuzz/Cargo.toml --all-targets --locked -- --deny warnings
	$(PYTHON_TOOLS)/bin/ruff check --no-cache .
	$(PYTHON_TOOLS)/bin/ruff format --no-cache --check benches
	$(PYTHON_TOOLS)/bin/mypy --strict --cache-dir target/mypy benches/rivals

docs:
	cargo run --quiet -- rules --markdown > docs/rules.md

bench:
	cargo bench --features verify --bench speed

accuracy: $(PYTHON_TOOLS)/installed
	$(PYTHON_TOOLS)/bin/pip install --quiet json-repair==0.64.10 jsonmend==0.1.4
	npm install --silent --prefix $(NODE_TOOLS) jsonrepair@3.15.0
	cargo run --release -p jmend-testkit --bin accuracy -- \
	  --rival 'json-repair=$(PYTHON_TOOLS)/bin/python benches/rivals/repair.py json_repair' \
	  --rival 'jsonmend=$(PYTHON_TOOLS)/bin/python benches/rivals/repair.py jsonmend' \
	  --rival 'jsonrepair=NODE_PATH=$(NODE_TOOLS)/node_modules node benches/rivals/repair.cjs' $(ARGS)

fuzz: fuzz-seeds
	for target in $(FUZZ_TARGETS); do \
	  mkdir -p fuzz/corpus/$$target && \
	  $(CARGO_FUZZ) run $(FUZZ_FLAGS) $$target fuzz/corpus/$$target fuzz/corpus/seeds -- \
	    -max_total_time=$(FUZZ_SECONDS) -max_len=512 -timeout=25 || exit 1; \
	done

fuzz-replay: fuzz-seeds
	for target in $(FUZZ_TARGETS); do \
	  $(CARGO_FUZZ) run $(FUZZ_FLAGS) $$target fuzz/corpus/seeds -- -runs=0 || exit 1; \
	done

fuzz-seeds: $(CARGO_FUZZ)
	cargo run --quiet -p jmend-testkit --bin seeds fuzz/corpus/seeds

$(CARGO_FUZZ):
	cargo install --quiet --locked --debug --root target/tools cargo-fuzz@0.13.2

$(PYTHON_TOOLS)/installed:
	python3 -m venv $(PYTHON_TOOLS)
	$(PYTHON_TOOLS)/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0
	touch $@
