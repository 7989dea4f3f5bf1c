"""The default method: a Bayesian model that learns from the layer. See docs/adaptive.md."""
