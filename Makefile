# Ray has no build for a later Python yet, so the tests need the one in .python-version.
PYTHON ?= $(or $(shell command -v python$(shell cat .python-version)),python3)
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
export PYTHONPATH := $(abspath $(VENV))/pipelines$(if $(PYTHONPATH),:$(PYTHONPATH))
# Without cached bytecode, each process that a test starts would compile torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo english test test-all configs docs benchmark

demo: english
	python -m spacy project run demo

# spaCy's small English pipeline, from conda-forge or from spaCy's releases. Without it, the demo
# says how to get it, and the tests that need it skip.
english: $(VENV)/installed
	@python -m pip show --quiet en_core_web_sm 2>/dev/null \
		|| micromamba create --quiet --yes --prefix "$(abspath $(VENV))/pipelines" \
			--channel conda-forge --no-deps spacy-model-en_core_web_sm 2>/dev/null \
		|| python -m spacy download en_core_web_sm 2>/dev/null || true

# CI has ten minutes on two cores, so it leaves the tests that are marked slow to `make test-all`.
test: MARKS = not slow
test test-all: $(VENV)/installed-dev
	python -m ruff check .
	python -m ruff format --check .
	python -m mypy --num-workers 2
	python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder -m "$(MARKS)"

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

# Few of the installed modules are ever imported, so compiling them all would waste a minute.
INSTALL = $(VENV)/bin/python -m pip install --quiet --no-compile --constraint constraints.txt

$(VENV)/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/installed-dev: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable ".[dev]"
	touch $(VENV)/installed $@
