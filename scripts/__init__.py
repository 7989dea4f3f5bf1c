"""Development commands. Run them with `scripts/run python -m scripts.NAME`."""
