"""From arrays to layers and rasters, without harm to what was there."""
