# Every target sets up what it needs. POI_DENSITY_SETUP=conda or =system forces a route.
RUN := scripts/run
BENCHMARKS ?= $(filter-out __init__ harness huber_loop real_sets,$(basename $(notdir $(wildcard benchmarks/*.py))))

.PHONY: demo test test-oldest lint benchmark package docs

demo:
	@$(RUN) python -m scripts.demo

test:
	$(RUN) python -m pytest --numprocesses auto --maxprocesses 4

test-oldest:
	POI_DENSITY_SETUP=oldest $(RUN) python -m pytest --numprocesses auto --maxprocesses 4 tests/core

lint:
	$(RUN) python -m ruff check
	$(RUN) python -m ruff format --check
	$(RUN) python -m mypy
	$(RUN) python -m bandit --quiet --recursive poi_density_plugin
	$(RUN) python -m scripts.reference --check

benchmark:
	@for name in $(BENCHMARKS); do $(RUN) python -m benchmarks.$$name || exit 1; done

package:
	$(RUN) python -m scripts.package
	$(RUN) python -m build --wheel

docs:
	$(RUN) python -m scripts.reference
