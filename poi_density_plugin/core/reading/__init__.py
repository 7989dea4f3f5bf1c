"""Columns as people really keep them, turned into `Observations`."""
