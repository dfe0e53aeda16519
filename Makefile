PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLD_PADDLES := 2.6.2 3.0.0
PADDLE_LITE := $(VENV)-paddle-lite
TRITON := $(VENV)-triton
# Paddle-Lite's only wheel is for Python 3.10. pyenv's shim runs that only if the version is named.
PYTHON_3_10 ?= PYENV_VERSION=3.10 python3.10
HAS_PYTHON_3_10 = $(PYTHON_3_10) -c 'import ensurepip' >/dev/null 2>&1
HAS_MICROMAMBA = command -v micromamba >/dev/null

.PHONY: paddle-lite paddle-lite-if-possible
.PHONY: demo gate test test-long test-gpu lint bench browser bytecode

export OPCHECK_PADDLE_LITE := $(abspath $(PADDLE_LITE))
export OPCHECK_TRITON := $(abspath $(TRITON))

demo: $(VENV)/.installed
	$(BIN)/opcheck run minimum fmin

test: lint browser gate paddle-lite-if-possible $(VENV)-old-runtime/.installed
	OPCHECK_OLD_RUNTIME=$(abspath $(VENV))-old-runtime $(BIN)/pytest -n auto

gate: bytecode
	$(BIN)/opcheck gate --config ci/opcheck.toml
	$(BIN)/opcheck gate --config ci/catalogue/opcheck.toml

test-long: bytecode paddle-lite-if-possible $(OLD_PADDLES:%=$(VENV)-paddle-%/.installed) $(TRITON)/.installed
	OPCHECK_OLD_PADDLES=$(abspath $(VENV))-paddle- $(BIN)/pytest -n auto -m long
	$(BIN)/opcheck gate --no-config

test-gpu:
	@nvidia-smi -L >/dev/null 2>&1 || { echo "make test-gpu needs an NVIDIA GPU, and nvidia-smi finds none"; exit 2; }
	@command -v nvcc >/dev/null || { echo "make test-gpu needs nvcc, which is not on PATH"; exit 2; }
	@$(MAKE) $(VENV)/.installed-test
	@$(BIN)/python -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' \
		|| { echo "make test-gpu needs a CUDA build of torch in $(VENV)"; exit 2; }
	$(BIN)/pytest -m gpu

# The HTML report is tested in Chromium. Without one those tests are skipped, or fail where CI is set.
browser:
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq \
			&& DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null; } \
		|| echo "chromium is not on PATH, and could not be installed"

paddle-lite: $(PADDLE_LITE)/.installed

paddle-lite-if-possible:
	@if [ -n "$$CI" ] || [ -f $(PADDLE_LITE)/.installed ]; then $(MAKE) --no-print-directory paddle-lite; \
	elif [ "$$(uname -sm)" != "Linux x86_64" ]; then echo "skipping Paddle-Lite, which is tested on x86-64 Linux only"; \
	elif $(HAS_PYTHON_3_10) || $(HAS_MICROMAMBA); then $(MAKE) --no-print-directory paddle-lite; \
	else echo "skipping Paddle-Lite, which needs python3.10 or micromamba on PATH"; fi

# `make bench BENCH="start-up judging"` runs only those sections.
bench: bytecode
	@$(BIN)/python -m benchmarks $(BENCH)

# Where PYTHONDONTWRITEBYTECODE is set, each of a thousand commands would compile opcheck again.
bytecode: $(VENV)/.installed-test
	@$(BIN)/python -m compileall -q opcheck reference

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q opcheck
	touch $@

$(VENV)/.installed-test: pyproject.toml Makefile | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	$(BIN)/python -m pip install --quiet --no-deps openvino==2026.5.1  # its only other dependency sends telemetry
	touch $@

$(VENV)-paddle-%/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet paddlepaddle==$* setuptools 'ml_dtypes<0.7'
	touch $@

# It is kept apart, since torch.compile imports Triton wherever it can.
$(TRITON)/.installed: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $(@D) triton==3.9.0
	touch $@

$(VENV)-old-runtime/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet numpy==1.26.4 'ml_dtypes<0.7' onnxruntime==1.20.1 onnx==1.24.0
	touch $@

$(PADDLE_LITE)/.installed:
	rm -rf $(@D)
	@if $(HAS_PYTHON_3_10); then $(PYTHON_3_10) -m venv $(@D); \
	elif $(HAS_MICROMAMBA); then micromamba create -q -y -p $(abspath $(@D)) --override-channels -c conda-forge python=3.10 pip; \
	else echo "Paddle-Lite needs python3.10 or micromamba on PATH"; exit 2; fi
	$(@D)/bin/python -m pip install --quiet paddlelite==2.13rc0 numpy==1.26.4 'ml_dtypes<0.7'
	touch $@
