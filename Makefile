# `make demo` and `make test` install what they need into .venv. PYTHON selects the interpreter (3.11 or later).
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/runtime.stamp
	$(BIN)/kb ingest corpus/ --kb demo.kb
	$(BIN)/kb show "（2021）某0101刑初112号" --kb demo.kb
	$(BIN)/kb similar --case "（2021）某0101刑初112号" --top 3 --kb demo.kb

test: .venv/dev.stamp
	$(BIN)/pytest

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/runtime.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[dev]"
	touch $@
