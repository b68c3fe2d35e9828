# Every target sets up .venv by itself, from Python 3.11 or newer: make reproduce, or make PYTHON=python3.12 reproduce.
PYTHON ?= python3
VENV ?= .venv
OUT ?= out

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: help reproduce quick audit leaderboard results bench docs test lint reference

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 14

reproduce: $(VENV)/.installed ## Run every experiment of both papers with full grids, and write the report
	$(BIN)/imbsvm reproduce --out "$(OUT)/reproduce"

quick: $(VENV)/.installed ## A small run of every experiment and method, with its report
	$(BIN)/imbsvm reproduce --quick --out "$(OUT)/quick"

audit: $(VENV)/.installed ## The papers' methods under nested cross-validation, with wrong labels, and against today's classifiers
	$(BIN)/imbsvm audit --out "$(OUT)/audit" --reuse "$(OUT)/reproduce"

leaderboard: $(VENV)/.installed ## Every shipped method on the 100 KEEL tasks, under nested cross-validation
	$(BIN)/imbsvm compare keel-all --methods all --repeats 1 --out "$(OUT)/leaderboard"

results: reproduce audit leaderboard ## Copy the scores, tables and main figures of all three into results/
	$(PYTHON) scripts/collect_results.py "$(OUT)"

bench: $(VENV)/.installed-bench ## Time the solver and the search beside their peers
	$(BIN)/python scripts/bench.py

docs: $(VENV)/.installed-docs ## Build the manual as a site in out/docs; a broken link is an error
	$(BIN)/mkdocs build

test: lint docs ## Lint, check types, build the manual and run all tests
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/.installed-test ## Run ruff, mypy and import-linter
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/.installed ## Refresh the scores that the regression test compares with
	$(BIN)/python scripts/regression.py --refresh

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("imbsvm needs Python 3.11 or newer: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.installed: pyproject.toml constraints.txt $(VENV)/.created
	$(INSTALL) .
	@touch $@

$(VENV)/.installed-%: pyproject.toml constraints.txt $(VENV)/.created
	$(INSTALL) ".[$*]"
	@touch $@ $(VENV)/.installed
