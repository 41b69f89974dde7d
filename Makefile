PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo lab test quick

demo: $(READY) ## Draw the symmetries of the sample photos in demo/
	$(BIN)/symlearn detect data_samples --out demo
	@echo "The overlays are in demo/"

lab: $(READY) ## Open the course in JupyterLab
	$(BIN)/jupyter lab notebooks/00_tour.ipynb --ServerApp.root_dir=.

test: $(READY) ## Lint, check types, and run every test and notebook
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

quick: $(READY) ## The tests, without the notebooks and the wheel
	$(BIN)/pytest --ignore tests/test_notebooks.py --ignore tests/test_wheel.py

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[all]"
	touch $@
