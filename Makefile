# Needs only make and Python 3.15: each target sets up .venv by itself.
PYTHON ?= python3
NOTEBOOKS ?= $(wildcard notebooks/*.ipynb)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt

.PHONY: reproduce test lint lab notebooks bench pins

# Rerun every experiment into results/paper. ARGS="--jobs 1" passes options on.
reproduce: .venv/has-base
	$(BIN)/workbench run paper --out results/paper --force $(ARGS)

# The tests, the examples in docstrings, and the notebooks against their stored outputs.
IN_PARALLEL := --numprocesses auto --max-worker-restart 0
test: .venv/has-test
	$(BIN)/python -m pytest --doctest-modules workbench
	$(BIN)/python -m pytest $(IN_PARALLEL) --dist loadfile tests
	$(BIN)/python -m pytest $(IN_PARALLEL) --dist loadscope --nbval --nbval-current-env $(NOTEBOOKS)

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: .venv/has-base
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab $(ARGS)

# Store fresh outputs in the notebooks. For one: make notebooks NOTEBOOKS=notebooks/report.ipynb
notebooks: .venv/has-test
	$(BIN)/python -m workbench.batch.refresh $(NOTEBOOKS)

# DATA names the folder of public data, and RELEASED an earlier checkout to time too.
# ARGS and SHORT_LIST_ARGS name the peers that are programs.
VERSUS = $(if $(RELEASED),--released $(RELEASED))
bench: .venv/has-bench
	$(BIN)/python -m benchmarks $(DATA) $(VERSUS) $(ARGS)
	$(BIN)/python -m benchmarks.waits $(DATA) $(VERSUS)
ifdef DATA
	$(BIN)/python -m benchmarks.measuring $(DATA) $(VERSUS)
	$(BIN)/python -m benchmarks.short_lists $(DATA) $(SHORT_LIST_ARGS)
	$(BIN)/python -m benchmarks.reports $(DATA)
	$(if $(RELEASED),$(BIN)/python -m benchmarks.loading $(DATA) $(VERSUS))
	$(BIN)/python -m benchmarks.applying $(DATA)
	$(BIN)/python -m benchmarks.shuffling $(DATA)/retail.dat.gz
endif

# Bring constraints.txt in line with pyproject.toml. ARGS=--upgrade moves every pin to the latest.
pins: | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.12 \
		--no-annotate --custom-compile-command "make pins" --quiet \
		--output-file constraints.txt $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 12) or sys.exit("This Python is too old. Name another: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/has-test: EXTRAS := [cluster,test]
.venv/has-bench: EXTRAS := [cluster,bench]
.venv/has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".$(EXTRAS)"
	@touch $@
