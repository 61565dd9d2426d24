# Each target sets up what it needs in .venv. PYTHON is any Python from 3.11 on.
PYTHON ?= python3
MAPS ?= paper
BIN := .venv/bin
# Tests and notebooks start Python many times, and each start would compile the libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: reproduce lab test lint notebooks bench

reproduce: .venv/has-core
	$(BIN)/fringelab reproduce $(ARGS)

lab: .venv/has-lab
	$(BIN)/jupyter lab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks $(ARGS)

test: .venv/has-test
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: .venv/has-lab
	$(BIN)/python notebooks/execute.py --maps "$(MAPS)" $(ARGS)

bench: .venv/has-bench
	$(BIN)/python -m benchmarks $(ARGS)

EXTRAS_lab := [lab]
EXTRAS_test := [lab,dask,test]
EXTRAS_bench := [bench]

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable ".$(EXTRAS_$*)"
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Set PYTHON to Python 3.11 or later")'
	$(PYTHON) -m venv .venv
