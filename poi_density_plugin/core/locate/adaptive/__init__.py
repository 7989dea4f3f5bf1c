"""The default method: a Bayesian model that learns its errors from the layer. See docs/adaptive.md."""
