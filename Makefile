PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: all install test lint bench

all: install
	.venv/bin/python -m snakemake --cores all
install: .venv/installed
test: install
	.venv/bin/python -m pytest -n 2 --dist loadgroup
lint: install
	.venv/bin/ruff check && .venv/bin/ruff format --check && .venv/bin/python -m mypy
bench: install
	.venv/bin/python -m pip install --quiet --constraint envs/requirements.txt --editable '.[peers]'
	.venv/bin/python -m tests.benchmarks

.venv/installed: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint envs/requirements.txt --editable '.[cluster,dev]'
	touch $@
