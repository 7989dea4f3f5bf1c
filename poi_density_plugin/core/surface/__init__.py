"""Density surfaces: patches of cells, their outlines, and rasters made from them."""
