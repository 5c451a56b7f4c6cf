PYTHON ?= python$(shell cat .python-version)
PEERS_PYTHON ?= python3.12
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: all install test test-slow lint bench

all: install
	.venv/bin/python -m snakemake --cores all
install: .venv/installed
test: install
	.venv/bin/python -m pytest -n 2 --dist loadgroup
test-slow: install
	.venv/bin/python -m pytest -n 2 --dist loadgroup -m slow
lint: install
	.venv/bin/ruff check && .venv/bin/ruff format --check && .venv/bin/python -m mypy
	.venv/bin/snakefmt --check Snakefile workflow && .venv/bin/python -m snakemake --lint
bench: install .venv-peers/installed
	.venv/bin/python -m pip install --quiet --constraint envs/requirements.txt --editable '.[peers]'
	.venv/bin/python -m tests.benchmarks

.venv/installed: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv --clear .venv
	.venv/bin/python -m pip install --quiet --constraint envs/requirements.txt --editable '.[cluster,dev]'
	touch $@
.venv-peers/installed: tests/benchmarks/peers.txt
	$(PEERS_PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	touch $@
