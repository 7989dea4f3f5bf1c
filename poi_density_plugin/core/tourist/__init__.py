"""Tourist maps from tagged photos (Chen et al. 2009).

Constants that are marked as fitted were set while the clustering was developed on Dresden's photos
and on simulated cities.
"""
