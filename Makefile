# Each target sets up .venv first if it has to.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint notebooks

demo: .venv/ready
	$(BIN)/python examples/demo.py

test: .venv/ready
	$(BIN)/pytest -q -n 2

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: .venv/ready
	mkdir -p out/notebooks
	for lesson in examples/lessons/*.py; do \
		$(BIN)/jupytext --to ipynb -o out/notebooks/$$(basename $$lesson .py).ipynb $$lesson || exit 1; \
	done

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
