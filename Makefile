# make          run the workflow; pass Snakemake's arguments as ARGS="ablation --dry-run"
# make paper    the same, with the full protocol; ARGS="all replication" also writes docs/results.md
# make test     run the tests
# make lint     check formatting, types and the workflow
# make lock     renew constraints.txt and environment.yml from pyproject.toml, at its floors; needs uv

PYTHON ?= python3
CORES ?= all
VENV_PYTHON := .venv/bin/python
INSTALL := $(VENV_PYTHON) -m pip install --quiet --disable-pip-version-check -c constraints.txt
# The default scheduler would solve an integer programme before each of many short jobs.
SNAKEMAKE := $(VENV_PYTHON) -m snakemake $(ARGS) --cores $(CORES) --scheduler greedy --rerun-incomplete
RESOLVE := uv pip compile pyproject.toml --quiet --universal --python-version 3.14 --resolution lowest-direct --no-header --no-annotate

.PHONY: all paper test lint lock
.NOTPARALLEL:

all: .venv/.installed
	$(SNAKEMAKE)

paper: .venv/.installed
	$(SNAKEMAKE) --configfile config/paper.yaml

test: .venv/.installed-test
	$(VENV_PYTHON) -m pytest --numprocesses auto --dist loadfile $(ARGS)

lint: .venv/.installed-lint
	$(VENV_PYTHON) -m ruff check
	$(VENV_PYTHON) -m ruff format --check
	$(VENV_PYTHON) -m mypy
	$(VENV_PYTHON) -m snakemake --lint

lock:
	$(RESOLVE) --all-extras --upgrade --output-file constraints.txt
	sed '/- pip:/q' environment.yml > environment.new
	$(RESOLVE) --constraint constraints.txt > constraints.new
	sed 's/^/      - /' constraints.new >> environment.new
	mv environment.new environment.yml
	rm constraints.new

$(VENV_PYTHON):
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "um2l needs Python 3.14 or later: try make PYTHON=python3.14")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(VENV_PYTHON)
	$(INSTALL) --editable .
	$(VENV_PYTHON) -m compileall -q um2l
	touch $@

.venv/.installed-%: .venv/.installed
	$(INSTALL) --editable '.[$*]'
	touch $@
