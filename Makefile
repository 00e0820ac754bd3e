# Ray has no build for a later Python yet, so the tests need the one in .python-version.
PYTHON ?= $(or $(shell command -v python$(shell cat .python-version)),python3)
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test configs docs benchmark

demo: $(VENV)/installed
	python -m spacy project run demo

test: $(VENV)/installed-dev
	python -m ruff check .
	python -m ruff format --check .
	python -m mypy
	python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# CORPUS is a converted corpus with entity types. OpenNRE gets only the packages it imports.
CORPUS ?= assets/sample/train.jsonl
benchmark: $(VENV)/installed-dev
	python -m pip install --quiet six nltk scikit-learn
	python -m pip install --quiet --no-deps open-nre
	python -m benchmarks.speed $(CORPUS)

configs: $(VENV)/installed
	for preset in $$(python -c "from spacy_relex.presets import PRESETS; print(*PRESETS)"); do \
		python -m spacy_relex init-config configs/$$preset.cfg --preset $$preset --force; \
	done

docs: $(VENV)/installed
	python scripts/api_docs.py

INSTALL = $(VENV)/bin/python -m pip install --quiet --constraint constraints.txt

$(VENV)/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/installed-dev: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable ".[dev]"
	touch $(VENV)/installed $@
