"""Made-up inputs that tests and benchmarks share. They are not shipped."""
