"""Speed and accuracy measurements: `make benchmark`, or `python -m benchmarks.NAME`."""
