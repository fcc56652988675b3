PYTHON ?= python3
# Further extras to install, as in: make test EXTRAS=dev,reader
EXTRAS ?= dev
LOWEST ?= .venv-lowest

comma := ,
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := .venv/$(SCRIPTS)
LOWEST_BIN := $(LOWEST)/$(SCRIPTS)
READY := .venv/ready-$(subst $(comma),-,$(EXTRAS))

.PHONY: run test test-lowest check bench samples screenshots bundle setup

run: setup
	$(BIN)/aaf --demo

test: setup
	$(BIN)/pytest $(TESTS)

# Every dependency at the lowest version that pyproject.toml allows, in an environment of its own.
# Old libraries use what newer ones have deprecated, which is no fault of ours.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST_BIN)/python scripts/lowest_versions.py > $(LOWEST)/lowest.txt
	$(LOWEST_BIN)/python -m pip install --quiet -c $(LOWEST)/lowest.txt -e ".[$(EXTRAS)]"
	@sh scripts/system_libraries.sh
	$(LOWEST_BIN)/pytest -W ignore::DeprecationWarning $(TESTS)

check: $(READY) node_modules/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint resources/study/page

bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

samples: $(READY)
	$(BIN)/python scripts/make_samples.py

screenshots: $(READY)
	$(BIN)/python scripts/make_screenshots.py

bundle: $(READY)
	$(BIN)/python -m pip install --quiet -e ".[bundle]"
	$(BIN)/pyinstaller --noconfirm --log-level WARN packaging/aaf.spec

setup: $(READY)
	@sh scripts/system_libraries.sh

node_modules/.ready: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	@touch $@

.venv/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or later is needed: try make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv

$(READY): pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -e ".[$(EXTRAS)]"
	@touch $@
