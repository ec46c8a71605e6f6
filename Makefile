# Every target sets up what it needs in .venv. To choose the interpreter: make demo PYTHON=python3.12
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo run test check docs bench local-model constraints

demo: .venv/.installed
	@printf '%s\n' \
		'What is Apple trading at?' \
		'and over the last 5 years?' \
		'Compare Shell, Toyota and Reliance' \
		'How is the Indian market?' \
		'100 pounds in yen' \
		'$$500 a month at 8% for 20 years' \
		'If I had put $$10,000 in Nvidia in 2020' \
		| $(BIN)/finagent chat --demo --model none
	@printf '\nNext: `make run` opens the chat on live data, and `$(BIN)/finagent --demo` on the sample market.\n'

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
	$(BIN)/python benchmarks/speed.py

local-model: .venv/.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" bash scripts/local-model.sh

constraints: .venv/.developed
	{ echo '# The versions that are tested. `make constraints` writes this file from .venv.'; \
		$(BIN)/python -m pip freeze --exclude-editable; } > constraints.txt

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo 'finagent needs Python 3.11 or newer. Install it, or name it with PYTHON=.' >&2; exit 2; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing finagent in .venv, which takes a minute or two the first time.'
	@$(INSTALL) -e .
	@touch $@

.venv/.developed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing finagent and its test tools in .venv, which takes a few minutes the first time.'
	@$(INSTALL) -e '.[dev]'
	@touch $@ .venv/.installed
