"""The choices that a dialog offers. No numerical library is imported, so the plugin loads fast."""

#: The first is the default.
METHODS = ("adaptive", "sightline-density")
#: The share of the highest maximum that sight-line density asks of the others.
DEFAULT_CUTOFF = 0.05
