# Every target sets up what it needs in .venv. To choose the interpreter: make demo PYTHON=python3.12
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := sh scripts/install.sh
UV := $(BIN)/uv
# The oldest Python that is common, Debian 12's. What installs there installs on newer ones.
RESOLVE := $(UV) pip compile --quiet --no-annotate --all-extras --python-version 3.11.2 --custom-compile-command 'make constraints'

.PHONY: demo run test check docs bench local-model constraints lowest

demo: .venv/.installed
	@printf '%s\n' \
		'What is Apple trading at?' \
		'and over the last 5 years?' \
		'P/E, EV/EBITDA, ROIC and revenue growth of Nvidia, AMD and Intel' \
		'DCF of Microsoft' \
		"Tesla's latest 10-K" \
		'Yield curve' \
		'40 Nike shares in euros' \
		'$$500 a month at 8% for 20 years' \
		| $(BIN)/finagent chat --demo --model none
	@$(BIN)/finagent research NVDA --demo --model none -o .venv/nvda.html </dev/null
	@printf '\nNext: open .venv/nvda.html. `make run` opens the chat on live data, and `$(BIN)/finagent --demo` on the sample market.\n'

run: .venv/.installed
	@$(BIN)/finagent

test: .venv/.developed
	$(BIN)/python -c 'from finagent.language.embeddings import ensure_model; ensure_model()'
	$(BIN)/python -m compileall -q finagent
	$(BIN)/pytest -n auto --maxprocesses 4

check: .venv/.developed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/references.py --check

docs: .venv/.developed
	$(BIN)/python scripts/references.py

bench: .venv/.developed
	$(BIN)/python -m compileall -q finagent
	$(BIN)/python -m benchmarks.speed

local-model: .venv/.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" bash scripts/local-model.sh

# Keeps each pin that still fits. The first pass makes room for `langgraph dev`, and the second drops what only it needs.
constraints: $(UV)
	echo 'langgraph-cli[inmem]>=0.4' | $(RESOLVE) pyproject.toml - -o constraints.txt
	$(RESOLVE) pyproject.toml -o constraints.txt

# The tests, on the lowest versions that pyproject.toml allows. TESTS narrows them.
lowest: $(UV)
	$(UV) venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(UV) pip install --quiet --python .venv/lowest -e '.[dev]'
	$(UV) pip install --quiet --python .venv/lowest --upgrade --resolution lowest-direct \
		-e '.[anthropic,deepseek,google,mcp,postgres]'
	.venv/lowest/bin/python -c 'from finagent.language.embeddings import ensure_model; ensure_model()'
	.venv/lowest/bin/pytest $(or $(TESTS),-n auto --maxprocesses 4)

$(UV): | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

# Debian and Ubuntu keep the part of venv that installs pip in a package of its own. The system's pip can stand in.
$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo 'finagent needs Python 3.11 or newer. Install it, or name it with PYTHON=.' >&2; exit 2; }
	@$(PYTHON) -m venv .venv >/dev/null 2>&1 \
		|| { $(PYTHON) -m venv --without-pip .venv && $(PYTHON) -m pip --python $(BIN)/python install --quiet pip; } \
		|| { echo '$(PYTHON) cannot set up .venv. On Debian or Ubuntu, run: sudo apt install python3-venv' >&2; exit 2; }

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing finagent in .venv, which takes a minute or two the first time.'
	@$(INSTALL) .
	@touch $@

.venv/.developed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing finagent and its test tools in .venv, which takes a few minutes the first time.'
	@$(INSTALL) '.[dev]'
	@touch $@ .venv/.installed
