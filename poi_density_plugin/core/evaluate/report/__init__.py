"""Comparisons and tunings as HTML."""
