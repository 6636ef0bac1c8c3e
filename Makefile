PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install -q --no-compile
# pip would compile on one core, and the libraries' own tests too. A file that does not compile is never imported.
COMPILE := $(BIN)/python -m compileall -qq -j0 -x /tests/ .venv/lib reportgen || true

.PHONY: demo test lint docs lock

demo: .venv/installed
	$(BIN)/reportgen run configs/ldeaths.yaml

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The config reference, the schema and the README's pictures. These need Poppler's pdftoppm.
docs: .venv/installed
	$(BIN)/python -m reportgen.config.reference docs
	$(BIN)/reportgen run configs/simulated-traps.yaml --quiet
	pdftoppm -f 1 -l 1 -r 80 -png -singlefile output/simulated-traps/report.pdf docs/page-one
	$(BIN)/reportgen run configs/simulated-district.yaml --quiet
	pdftoppm -f 1 -l 1 -r 80 -png -singlefile output/simulated-district/report.pdf docs/bulletin

lock:
	uv pip compile --universal --python-version 3.11 --all-extras --no-header --no-annotate pyproject.toml -o constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -c constraints.txt -e .
	$(COMPILE)
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -c constraints.txt -e '.[dev]'
	$(COMPILE)
	touch .venv/installed $@
