# `make help` lists the targets. `demo` and `test` need only Rust.

DATA ?= data
PYTHON ?= python3
VENV ?= .venv
# Further arguments for `compare`, `bench` and `robustness`.
ARGS ?=
# `--no-default-features` gives the C library the system's allocator, whose blocks valgrind can see.
CAPI_FLAGS ?=

RELEASE := $(or $(CARGO_TARGET_DIR),target)/release
ALCON := $(RELEASE)/alcon
TOOLS := $(VENV)/.installed

.PHONY: help build demo test level1 level2 level3 compare capi wheel lint test-python test-capi test-report test-real bench robustness

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z].*## / { printf "%-22s %s\n", $$1, $$2 }' Makefile

build: ## Build target/release/alcon
	cargo build --release --locked -p alcon

demo: build ## Find, count, draw and score the samples; pictures go to out/demo
	@mkdir -p out/demo
	$(ALCON) detect data/level3 data/tabletop --draw out/demo
	$(ALCON) detect data/level3 --format json -o out/demo/level3.jsonl
	$(ALCON) score data/level3 out/demo/level3.jsonl
	@echo 'The pictures are in out/demo.'

test: ## Run the Rust tests
	cargo test --locked

level1 level2 level3: level%: build ## Print scores and times; DATA=folder holds the pictures, or a levelN folder of them
	@folder='$(DATA)'; [ ! -d "$$folder/$@" ] || folder="$$folder/$@"; \
	$(ALCON) compare "$$folder" --level $* --variant default

compare: build ## Rank the variants on DATA=folder and its subfolders, and write out/compare.html
	@mkdir -p out; set --; \
	for folder in '$(DATA)' '$(DATA)'/*; do \
	  if ls "$$folder"/*_groundtruth.txt >/dev/null 2>&1; then set -- "$$@" "$$folder"; fi; \
	done; \
	[ $$# -gt 0 ] || set -- '$(DATA)'; \
	$(ALCON) compare "$$@" --report out/compare.html $(ARGS)

capi: ## Build libalcon2009.a, libalcon2009.so and alcon2009.h in target/release
	cargo build --release --locked -p alcon-capi $(CAPI_FLAGS)
	cp crates/capi/include/alcon2009.h $(RELEASE)/

wheel: $(TOOLS) ## Build the Python wheel in out/wheels
	rm -f out/wheels/alcon-*.whl
	$(VENV)/bin/maturin build --release --locked -m crates/python/Cargo.toml -i $(VENV)/bin/python -o out/wheels

lint: $(TOOLS) ## Run rustfmt, clippy, rustdoc, ruff and mypy
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --no-deps --locked
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/ruff check .
	$(VENV)/bin/mypy

test-python: build module ## Test the wheel, the Dask example, the benchmark's parts and agreement with pycocotools
	ALCON=$(abspath $(ALCON)) $(VENV)/bin/python -m pytest
	$(VENV)/bin/python -m bench.agreement --alcon $(ALCON)

test-capi: capi ## Test the C library from a C89 program; CHECKER='valgrind ...' runs it under a checker
	ALCON_LIBRARY=$(abspath $(RELEASE)) ALCON_CHECKER='$(CHECKER)' cargo test --locked --test program -- --ignored c_library

test-report: build $(TOOLS) ## Test the HTML report in Chromium; screenshots go to out/screenshots
	ALCON=$(abspath $(ALCON)) $(VENV)/bin/python -m pytest tests/browser

test-real: build $(TOOLS) ## Hold the scores on outside data to their floors; DATA=folder, with tools/ beside it
	$(VENV)/bin/python -m bench.references --alcon $(ALCON) '$(DATA)'
	$(VENV)/bin/python -m bench.floors --alcon $(ALCON) '$(DATA)'

bench: build capi module ## Time alcon beside its peers; ARGS=--help shows how to give data and a peer
	$(VENV)/bin/python -m bench --alcon $(ALCON) $(ARGS)

robustness: build $(TOOLS) ## Grade turned, mirrored, rescaled, re-exposed and recompressed copies of DATA=folder
	@folder='$(DATA)'; [ ! -d "$$folder/tabletop" ] || folder="$$folder/tabletop"; \
	$(VENV)/bin/python -m bench.robustness --alcon $(ALCON) "$$folder" $(ARGS)

.PHONY: module
module: wheel
	$(VENV)/bin/pip install --quiet --force-reinstall --no-deps out/wheels/alcon-*.whl

$(TOOLS): bench/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	touch $@
