"""Landmark layers, and the printed tourist map."""
