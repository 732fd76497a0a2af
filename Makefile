PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: demo test test-production soak lint bench check-install

demo: .venv/installed
	$(BIN)/goldboard demo --port $(PORT)

# Three at a time even on two cores, since the tests of faults mostly wait.
test: .venv/installed-for-tests
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder -rs

# The site's tests again, on a PostgreSQL and a Redis that last for this run.
# The slow walk for leaks runs in two of its eight modes, which differ in rules and not in the database.
test-production: .venv/installed-for-tests
	$(BIN)/python -m tests.support.servers $(BIN)/pytest -n 2 --dist worksteal -rs tests/site \
		-k 'not test_no_route_shows or [hidden] or labels]'

soak: .venv/installed-for-tests
	GOLDBOARD_SOAK=1 $(BIN)/pytest -rs tests/system/test_faults.py

lint: .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-for-tests
	$(BIN)/pip install --quiet --constraint requirements.txt --constraint tests/requirements.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks

# Installs the wheel in a new environment outside the checkout, and runs the demo from it.
check-install: .venv/installed-for-tests
	$(BIN)/python -m tests.installation

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml requirements.txt tests/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --constraint tests/requirements.txt \
		--editable ".[production,pdf,dev]"
	touch $@ .venv/installed
