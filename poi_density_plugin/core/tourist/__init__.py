"""Tourist maps from tagged photos (Chen et al. 2009)."""
