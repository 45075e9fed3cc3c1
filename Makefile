PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
CATALOGS := $(patsubst %.po,%.mo,$(wildcard config/locale/*/LC_MESSAGES/*.po))

.PHONY: install demo test test-slow lint messages soak bench

install: .venv/installed $(CATALOGS)

demo: install
	$(BIN)/python manage.py demo --port $(PORT)

test: install .venv/installed-dev
	$(BIN)/pytest -n logical --maxprocesses 8 --dist worksteal $(ARGS)

lint: install .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These start a private Postgres and Redis, so they need those programs.
test-slow: install .venv/installed-dev
	$(BIN)/pytest tests/browser tests/processes $(ARGS)

soak: install .venv/installed-dev
	$(BIN)/python -m tests.soak $(ARGS)

bench: install .venv/installed-dev
	@$(BIN)/python -m tests.benchmarks.$(or $(OF),table)

# Collects new texts for translation. This needs GNU gettext.
messages: install
	for domain in django djangojs; do \
		$(BIN)/python manage.py makemessages -l zh_Hans -d $$domain --no-location --no-obsolete --no-wrap -i tests; \
	done
	$(BIN)/python -m config.locale.customers

.venv/installed: requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@

%.mo: %.po | .venv/installed
	$(BIN)/pybabel --quiet compile -i $< -o $@
