PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --editable

.PHONY: demo test lint gpu

demo: $(VENV)/.installed
	$(BIN)/factsift demo --out demo-output

test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

gpu: $(VENV)/.installed-dev
	$(BIN)/pytest -k cuda
	$(if $(DATA),$(BIN)/python benchmarks/devices.py $(DATA) --parts systems checker)

lint: $(VENV)/.installed-dev node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

node_modules: package.json
	npm install --silent --engine-strict --no-package-lock
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(INSTALL) ".[dev,dask,rdf,s3,spacy,transformers]"
	touch $@ $(VENV)/.installed
