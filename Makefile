PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test configs benchmark

demo: $(VENV)/installed
	python -m spacy project run demo

test: $(VENV)/installed
	python -m ruff check .
	python -m ruff format --check .
	python -m mypy
	python -m pytest

configs: $(VENV)/installed
	for preset in $$(python -c "from spacy_relex.presets import PRESETS; print(*PRESETS)"); do \
		python -m spacy_relex init-config configs/$$preset.cfg --preset $$preset --force; \
	done

$(VENV)/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
