PYTHON ?= python3
CAPTURE ?= ../shared/data/g1
BIN := .venv/bin

.PHONY: run demo test check binary bench

run: .venv/installed
	$(BIN)/edgerec serve --config config.toml

demo: .venv/installed
	$(BIN)/edgerec demo

test: .venv/installed
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4

check: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# CAPTURE is a folder or file of page views; see docs/figures.md.
bench: .venv/installed
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/python benchmarks/bench.py $(CAPTURE)

binary: .venv/installed
	$(BIN)/pip install --quiet --editable '.[binary]'
	$(BIN)/pyinstaller --noconfirm --log-level WARN --onefile --name edgerec --specpath build \
		--paths . --paths tui --collect-submodules textual.widgets --collect-data tzdata \
		--add-data $(CURDIR)/edgerec/server/widget.js:edgerec/server --add-data $(CURDIR)/tui/edgerec_tui/monitor.tcss:edgerec_tui \
		$(addprefix --exclude-module ,hypothesis matplotlib mypy pytest setuptools) edgerec/__main__.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@
