PYTHON ?= python3
BIN := .venv/bin
# Adds an extra's packages. Unlike `pip install .[extra]`, it does not compile the kernels again.
install = $(BIN)/pip install --quiet 'edgerec[$(1)]'

.PHONY: run demo test check binary bench

run: .venv/compiled
	$(BIN)/edgerec serve --config config.toml

demo: .venv/compiled
	$(BIN)/edgerec demo

test: .venv/compiled
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4

check: .venv/compiled
	$(call install,dev)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# On simulated traffic, or on CAPTURE, a folder or file of your own; see docs/figures.md.
bench: .venv/compiled
	$(call install,bench)
	$(BIN)/python benchmarks/bench.py $(CAPTURE)

binary: .venv/compiled
	$(call install,binary)
	$(BIN)/pyinstaller --noconfirm --log-level WARN --onefile --name edgerec --specpath build \
		--paths . --paths tui --collect-submodules edgerec.kernels --collect-submodules textual.widgets --collect-data tzdata \
		$(patsubst edgerec/cli/%.py,--hidden-import edgerec.cli.%,$(wildcard edgerec/cli/[a-z]*.py)) \
		--hidden-import crawleruseragents --collect-data crawleruseragents \
		--add-data $(CURDIR)/edgerec/server/widget.js:edgerec/server --add-data $(CURDIR)/edgerec/server/widget.css:edgerec/server \
		--add-data $(CURDIR)/edgerec/server/widget.rank.js:edgerec/server --add-data $(CURDIR)/edgerec/server/desk:edgerec/server/desk \
		$(patsubst %,--add-data $(CURDIR)/edgerec/reports/capture/%:edgerec/reports/capture,page.html charts.html page.css) \
		--add-data $(CURDIR)/tui/edgerec_tui/monitor.tcss:edgerec_tui \
		$(addprefix --exclude-module ,Cython hypothesis mypy pytest setuptools) edgerec/__main__.py

# The next rule compiles the kernels. pip would do it in a temporary folder, which no later build could reuse.
.venv/installed: pyproject.toml
	@$(PYTHON) setup.py --check-tools
	$(PYTHON) -m venv .venv
	EDGEREC_COMPILE=0 $(BIN)/pip install --quiet --editable '.[test]'
	touch $@

# An extension that is left over would hide the source beside it.
.venv/compiled: setup.py $(wildcard edgerec/kernels/*.py edgerec/kernels/*.pxd) | .venv/installed
	@if [ -n "$$(find $^ -newer $@ 2>&1)" ]; then set -e; \
		$(BIN)/python setup.py --check-tools; \
		echo "compiling the kernels"; \
		rm -f edgerec/kernels/*.so; \
		$(BIN)/python setup.py --quiet build_ext --inplace; \
		touch $@; \
	fi
