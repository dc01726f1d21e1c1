PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run test quick lint bench constraints

run: $(VENV)/.app
	$(BIN)/cutoff serve $(ARGS)

test: $(VENV)/.dev
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
	  $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

# All but the tests that start a browser, a server or an office suite.
quick:
	$(MAKE) test ARGS="--ignore tests/browser --ignore-glob '*/test_everywhere.py' \
	  --ignore tests/cutoff_app/test_listening.py -k 'not spark' $(ARGS)"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ARGS)

# Moves constraints.txt to the newest versions that the requirements allow. Run the tests afterwards.
# soupsieve, which only JupyterLab uses, stays free: its tested version refuses Python before 3.11.5.
constraints:
	fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && $(PYTHON) -m venv "$$fresh" && \
	  "$$fresh/bin/python" -m pip install --quiet --editable '.[dev,spark]' && \
	  "$$fresh/bin/python" -m pip freeze --exclude-editable --exclude soupsieve >"$$fresh/versions" && \
	  { head -n 1 constraints.txt; cat "$$fresh/versions"; } >"$$fresh/new" && \
	  cp "$$fresh/new" constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Cutoff needs Python 3.11 or later. Try: make run PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: EXTRAS :=
$(VENV)/.dev: EXTRAS := [dev]
$(VENV)/.bench: EXTRAS := [dev,bench]
$(VENV)/.app $(VENV)/.dev $(VENV)/.bench: pyproject.toml requirements.txt constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.$(EXTRAS)'
	@touch $@
