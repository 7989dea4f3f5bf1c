"""Landmark icons from photos (Chen et al. 2009, sections 4 to 6). Start at `run.make_icons`."""
