# Each target sets up .venv first if it has to.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint notebooks site

demo: .venv/ready
	$(BIN)/python examples/demo.py

test: .venv/ready
	$(BIN)/pytest -q -n 2

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

site: .venv/ready
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . out/site

notebooks: .venv/ready
	mkdir -p out/notebooks/solutions
	for name in $$(cd examples/lessons && ls *.py solutions/*.py); do \
		$(BIN)/jupytext --to ipynb --set-kernel python3 -o out/notebooks/$${name%.py}.ipynb \
			examples/lessons/$$name || exit 1; \
	done

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
