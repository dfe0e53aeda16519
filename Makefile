PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLD_PADDLES := 2.6.2 3.0.0

.PHONY: demo gate test test-long lint bench browser

demo: $(VENV)/.installed
	$(BIN)/opcheck run minimum fmin

test: lint browser gate
	$(BIN)/pytest -n auto

gate: $(VENV)/.installed-test
	$(BIN)/opcheck gate --config ci/opcheck.toml

test-long: $(VENV)/.installed-test $(OLD_PADDLES:%=$(VENV)-paddle-%/.installed)
	OPCHECK_OLD_PADDLES=$(abspath $(VENV))-paddle- $(BIN)/pytest -m long
	$(BIN)/opcheck gate --no-config

# The HTML report is tested in Chromium. Without one those tests are skipped, or fail where CI is set.
browser:
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq \
			&& DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null; } \
		|| echo "chromium is not on PATH, and could not be installed"

# `make bench BENCH="start-up judging"` runs only those sections.
bench: $(VENV)/.installed-test
	@$(BIN)/python -m compileall -q opcheck
	@$(BIN)/python -m benchmarks $(BENCH)

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q opcheck
	touch $@

$(VENV)/.installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	touch $@

$(VENV)-paddle-%/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet paddlepaddle==$* setuptools 'ml_dtypes<0.7'
	touch $@
