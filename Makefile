# Every target does the set-up that it needs, so any of them works in a fresh clone.
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
CHOSEN := not slow
NIGHTLY := tests/platform/test_nightly_job.py
EXPORTS := tests/platform/test_team_tutorial.py tests/workers/drivers/web/test_suites.py
ELSEWHERE := $(addprefix --ignore ,$(NIGHTLY) $(EXPORTS))

.PHONY: help setup demo test test-all test-platform test-rest test-nightly test-exports lint format docs clean

help:
	@echo "make demo    set up, then compare five tools on two apps"
	@echo "make test    set up, then run the tests and the linters"
	@echo "make test-all  the same, with the few slow tests too"
	@echo "make setup   make $(VENV) and find or install a browser"
	@echo "make lint    run only the linters"
	@echo "make format  format the code"
	@echo "make docs    serve the docs"
	@echo "make clean   remove the environment and the caches; stored sweeps are kept"

$(INSTALLED): pyproject.toml requirements.txt scripts/make-environment.sh
	sh scripts/make-environment.sh $(VENV)
	touch $@

setup: $(INSTALLED)
	@sh scripts/get-browser.sh $(BIN)/python
	@sh scripts/system-packages.sh bubblewrap

demo: setup
	$(BIN)/guisweep install experiment=demo
	$(BIN)/guisweep run experiment=demo

# Side by side, as each part often waits: one shares a Ray, one a browser, and one runs whole jobs.
# The exported tests, and then the linters, take the place of a part that has ended.
# PyTorch's threads would spin against the other parts, at several times the cost.
test: export OMP_NUM_THREADS = 1
test: setup
	@sh scripts/system-packages.sh xvfb xdotool php-cli php-pcov
	@$(MAKE) --no-print-directory -k -j3 test-platform test-rest test-nightly test-exports lint

test-all: setup
	@sh scripts/system-packages.sh php-xml php-mbstring php-gd php-intl php-sqlite3 php-mysql \
		mariadb-server-core iproute2 \
		munge slurmctld slurmd slurm-client podman buildah runc netavark aardvark-dns iptables debootstrap
	@$(BIN)/uv pip install -q --python $(BIN)/python -r deploy/requirements-cluster.txt
	@$(MAKE) --no-print-directory test CHOSEN=

test-platform:
	$(BIN)/pytest -q -m "$(CHOSEN)" -p no:cacheprovider tests/platform $(ELSEWHERE)

test-rest:
	@sh scripts/firefox.sh $(BIN)/python
	$(BIN)/pytest -q -m "$(CHOSEN)" --ignore tests/platform $(ELSEWHERE)

test-nightly:
	$(BIN)/pytest -q -m "$(CHOSEN)" -p no:cacheprovider $(NIGHTLY)

test-exports:
	$(BIN)/pytest -q -m "$(CHOSEN)" -p no:cacheprovider $(EXPORTS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --site-dir build/docs

format: $(INSTALLED)
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .

docs: $(INSTALLED)
	$(BIN)/mkdocs serve

clean:
	rm -rf $(VENV) .tools build dist *.egg-info .*_cache .hypothesis
