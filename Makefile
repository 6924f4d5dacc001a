PYTHON ?= python3
BIN := .venv/bin
PACKAGES := $(patsubst %/pyproject.toml,%,$(wildcard packages/*/pyproject.toml plugins/*/pyproject.toml))
INSTALL := -m pip install --quiet --disable-pip-version-check -c constraints.txt
PIP := $(BIN)/python $(INSTALL)
SHARED ?= ../shared
BASE ?= main
# The client of the Node agent that `watch` is tested on. Version 7 needs Node 22. Without npm, that test is skipped.
NODE_OPENAI := 6.49.0
# The original's clients, which the dashboard is tested against, and the core that they would take any version of.
ORIGINAL_SDK := 0.1.0
ORIGINAL_CLI := 0.1.0
ORIGINAL_CORE := 0.2.5
ORIGINAL := .venv/.node-original-$(ORIGINAL_SDK)-$(ORIGINAL_CLI)-$(ORIGINAL_CORE)
NODE_CLIENT := $(if $(shell command -v npm),.venv/.node-openai-$(NODE_OPENAI) $(ORIGINAL))
# The release tools have an environment of their own, since building needs none of the product's dependencies.
RELEASE := .venv/release/bin
PYTHONS := 3.11 3.12 3.13
# pyenv's shim refuses a version that is installed but not active, so the real folders go before it.
MATRIX_PATH = $(shell for v in $(PYTHONS); do p=$$(pyenv prefix $$v 2>/dev/null) && printf '%s/bin:' "$$p"; done)$(PATH)

.PHONY: demo test lint format matrix dist e2e-release release-check accuracy bench findings-diff train schemas reference e2e-llm e2e-openclaw e2e-agents e2e-hooks e2e-promptfoo

demo: .venv/.product  ## Score the examples
	@$(BIN)/agentscore check examples
	@echo
	@$(BIN)/agentscore check examples/coding-agent.jsonl

test: .venv/.tools $(NODE_CLIENT)  ## Run the test suite
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/.tools  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.tools
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

matrix: .venv/.release $(NODE_CLIENT)  ## Run the test suite on Python 3.11, 3.12 and 3.13
	@for v in $(PYTHONS); do PATH="$(MATRIX_PATH)" python$$v -c '' 2>/dev/null || { \
		echo "Python $$v is missing. Put python$$v on PATH, or run: pyenv install $$v" >&2; exit 1; }; done
	@PATH="$(MATRIX_PATH)" $(RELEASE)/tox run --recreate

dist: .venv/.release  ## Build each package's sdist, its wheel from that, and the plugin's tarball, into dist/
	@command -v npm >/dev/null || { echo "npm is missing. The OpenClaw plugin's tarball needs it." >&2; exit 1; }
	rm -rf dist
	@for package in $(PACKAGES); do $(RELEASE)/python -m build --quiet --no-isolation --outdir dist $$package || exit; done
	npm pack ./plugins/openclaw --pack-destination dist --loglevel=error
	$(RELEASE)/twine check --strict dist/*.whl dist/*.tar.gz

e2e-release: dist  ## Install in each documented way, outside the checkout, and run the product
	$(RELEASE)/pytest -v e2e/release

release-check: e2e-release matrix  ## All that a release must pass, beyond .ci/run

accuracy: .venv/.product  ## Measure on the corpus and the real sessions; fails when a figure falls back. RECORD=1 records them
	$(BIN)/python benchmarks/accuracy.py $(SHARED) $(if $(filter 1,$(RECORD)),--record)

bench: .venv/.product $(ORIGINAL)  ## Race the original, and measure start-up, an audit, the hook and growth; fails when a target is missed
	$(BIN)/python benchmarks/speed.py $(SHARED) .venv/node-original; raced=$$?; \
		$(BIN)/python benchmarks/audit.py $(SHARED) || raced=1; \
		$(BIN)/python benchmarks/stop_hook_speed.py $(SHARED)/logs/claude-code $(SHARED)/wild/audited || raced=1; \
		$(BIN)/python benchmarks/growth.py && exit $$raced

findings-diff: .venv/.product  ## Show how the working tree changes the findings, against $(BASE)
	@$(BIN)/python benchmarks/findings_diff.py --base $(BASE) --labels $(SHARED)/corpus/labels.jsonl \
		$(SHARED)/corpus/sessions $(SHARED)/logs/claude-code

e2e-llm: .venv/.e2e  ## Run the judge and the verifier against a real llama.cpp server; fetches it and a small model
	$(BIN)/pytest -v --capture=no e2e/llm

e2e-openclaw: .venv/.tools  ## Run the plugin in the real OpenClaw, on loopback; fetches it and Node
	$(BIN)/pytest -v --capture=no --exitfirst e2e/openclaw

e2e-agents: .venv/.tools  ## Ask through the real Claude Code and Codex, against a mock on loopback; fetches them
	$(BIN)/pytest -v e2e/agents

e2e-hooks: .venv/.tools  ## Run the stop hook in its four real hosts, against a mock on loopback; fetches them
	$(BIN)/pytest -v e2e/hooks

e2e-promptfoo: .venv/.tools  ## Run the manual's recipe in the real promptfoo, on a scripted agent; fetches it and Node
	$(BIN)/pytest -v e2e/promptfoo

train: .venv/.train  ## Rebuild the engine's role weights and stems from the labelled sentences
	$(BIN)/python training/train.py $(SHARED)

schemas: .venv/.product  ## Rewrite the published JSON Schemas
	$(BIN)/python -m agentscore_core.model.schemas docs/schemas

reference: .venv/.product  ## Rewrite the command reference
	$(BIN)/python -m agentscore_cli.reference > docs/reference.md

.venv/.product: constraints.txt $(addsuffix /pyproject.toml,$(PACKAGES))
	@echo "Setting up .venv ..."
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || $(BIN)/python -m ensurepip >/dev/null
	@$(PIP) $(addprefix -e ,$(PACKAGES))
	@touch $@

# Dependency groups need pip 25.1.
.venv/.tools: .venv/.product pyproject.toml
	@$(PIP) "pip>=25.1"
	@$(PIP) --group dev
	@touch $@

.venv/.node-openai-$(NODE_OPENAI): | .venv/.product
	@npm install --prefix .venv/node --no-save --no-package-lock --ignore-scripts --no-audit --no-fund \
		--loglevel=error openai@$(NODE_OPENAI)
	@touch $@

$(ORIGINAL): | .venv/.product
	@npm install --prefix .venv/node-original --no-save --no-package-lock --ignore-scripts --no-audit --no-fund \
		--loglevel=error @llmagentscore/sdk@$(ORIGINAL_SDK) @llmagentscore/cli@$(ORIGINAL_CLI) \
		@llmagentscore/core@$(ORIGINAL_CORE)
	@touch $@

.venv/.release: constraints.txt pyproject.toml
	@test -x $(RELEASE)/python || $(PYTHON) -m venv .venv/release
	@$(RELEASE)/python $(INSTALL) "pip>=25.1"
	@$(RELEASE)/python $(INSTALL) --group release
	@touch $@

.venv/.train: .venv/.product
	@$(PIP) -e "packages/core[train]"
	@touch $@

.venv/.e2e: .venv/.product pyproject.toml
	@$(PIP) "pip>=25.1"
	@$(PIP) --group e2e
	@touch $@
