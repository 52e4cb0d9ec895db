# Needs only python3 (3.11 or newer). Everything else goes into .venv on first use.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt

# Many machines have these in their environment for other reasons. A stray MODEL would spend money.
ARCHS = $(filter-out x86_64 amd64 aarch64 arm64,$(ARCH))
typed = $(if $(filter environment,$(origin $(1))),$(warning Ignoring $(1) from the environment. Put it after the word make.),$($(1)))
option = $(if $(2),$(1) "$(2)")
OPTIONS = $(call option,--arch,$(ARCHS)) $(call option,--evalset,$(EVALSET)) \
	$(call option,--model,$(call typed,MODEL)) $(call option,--base-url,$(call typed,BASE_URL)) $(ARGS)

.PHONY: compare gate study test lint local-model test-live bench notebooks constraints

compare: .venv/installed
	@$(BIN)/archlab compare $(OPTIONS)

gate: .venv/installed
	@run="runs/$$(date +%Y%m%d-%H%M%S)-gate-$$$$"; \
	$(BIN)/archlab compare $(OPTIONS) --out "$$run" && echo && $(BIN)/archlab gate "$$run" $(GATE_ARGS)

study: .venv/installed
	@$(BIN)/archlab study $(OPTIONS)

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@# The import rules are checked on a built package, where all the folders are one tree.
	@rm -rf build && $(INSTALL) --no-deps --reinstall --target build/package .
	PYTHONPATH=build/package $(BIN)/lint-imports --no-logo --no-cache
	@rm -rf build

local-model: .venv/installed-dev
	@$(BIN)/python scripts/local_model.py

test-live: .venv/installed-dev
	$(BIN)/python scripts/local_model.py -- $(BIN)/pytest -q -s -m live tests/live

bench: .venv/installed
	$(BIN)/python scripts/bench/run.py $(ARGS)

notebooks: .venv/installed
	@$(INSTALL) --editable ".[notebooks]"
	$(BIN)/jupyter lab --ip 127.0.0.1 notebooks

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate pyproject.toml --output-file constraints.txt

$(BIN)/uv:
	@echo "Setting up .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check uv >&2

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	@$(INSTALL) --editable ".[dev]"
	@touch $@
